import { sql } from "@/db/client";
import { ensureDefaultWorkspace } from "../workspaces";
import { operator } from "./caller";
import { issueLink } from "./links";

export async function hasUsers(): Promise<boolean> {
  const rows = await sql()`select from users limit 1`;
  return rows.length > 0;
}

/** While nobody has an account: a one-time link whose holder becomes the admin of `default`. */
export async function firstUserLink(): Promise<string | undefined> {
  if (await hasUsers()) return undefined;
  return await issueLink(sql(), operator(await ensureDefaultWorkspace()), null);
}
