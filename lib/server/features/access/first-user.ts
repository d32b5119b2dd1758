import { storeOf } from "@/db/store";
import { ensureDefaultWorkspace } from "@/lib/server/core/workspaces";
import { operator } from "@/lib/server/platform/caller";
import { issueLink } from "./links";
import { hasUsers } from "./roster";

/** While nobody has an account: a one-time link whose holder becomes the admin of `default`. */
export async function firstUserLink(): Promise<string | undefined> {
  if (await hasUsers()) return undefined;
  const workspace = await ensureDefaultWorkspace();
  return await issueLink(storeOf(workspace), operator(workspace), null);
}
