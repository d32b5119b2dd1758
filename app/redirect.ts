import { redirect as redirectTo } from "next/navigation";
import { inWorkspace } from "@/lib/workspace-path";

/** Sends the browser to a path in the caller's workspace. */
export function redirect(caller: { workspace: { name: string } }, path: string, type?: "push" | "replace"): never {
  redirectTo(inWorkspace(caller.workspace.name, path), type);
}
