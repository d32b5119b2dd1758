import { sql } from "@/db/client";
import { ensureDefaultWorkspace } from "@/lib/server/core/workspaces";
import { operator } from "@/lib/server/platform/caller";
import { issueLink } from "./links";
import { hasUsers } from "./roster";

/** While nobody has an account: a one-time link whose holder becomes the admin of `default`. */
export async function firstUserLink(): Promise<string | undefined> {
  if (await hasUsers()) return undefined;
  return await issueLink(sql(), operator(await ensureDefaultWorkspace()), null);
}
