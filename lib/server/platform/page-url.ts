import { inWorkspace } from "@/lib/workspace-path";
import type { Workspace } from "./caller";
import { config } from "./config";

/** A page's whole address, for a link that leaves the server: in a notification, a file, a reply or a terminal. */
export const pageUrl = (workspace: Pick<Workspace, "name">, path: string): string =>
  config().publicUrl + inWorkspace(workspace.name, path);
