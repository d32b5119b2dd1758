import { sql } from "@/db/client";
import type { Authority } from "@/lib/domain/permissions";
import type { PersonCaller, Workspace } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { newBearerSecret } from "./secrets";

export const SESSION_SECONDS = 7 * 24 * 3600;

/** Decided by the public address, not the request, so that it holds behind a proxy that ends TLS. */
export const isSecure = (): boolean => config().publicUrl.startsWith("https:");

export const sessionCookieName = (): string => `${isSecure() ? "__Host-" : ""}deedbook.session`;

export async function startSession(userId: string, seconds = SESSION_SECONDS): Promise<string> {
  const id = newBearerSecret("ses");
  await sql()`delete from sessions where user_id = ${userId} and expires_at < now()`;
  await sql()`insert into sessions values (${id}, ${userId}, now() + make_interval(secs => ${seconds}))`;
  return id;
}

export async function endSession(id: string): Promise<void> {
  await sql()`delete from sessions where id = ${id}`;
}

export interface SignedIn {
  name: string | null;
  hasPassword: boolean;
  /** The person in each workspace that they can open, real workspaces first. */
  callers: PersonCaller[];
}

interface Row extends Workspace {
  userId: string;
  email: string;
  userName: string | null;
  hasPassword: boolean;
  holds: Authority[];
  groups: string[];
}

/** Read afresh for each request, so that a change of role or a disabling holds at once on every node. */
export async function readSession(id: string): Promise<SignedIn | undefined> {
  const rows = await sql()<Row[]>`
    select s.user_id, u.email, u.name as user_name, u.password_hash is not null as has_password,
           m.roles || m.grants as holds, m.groups, w.id, w.name, w.log_id, w.sample
    from sessions s
    join users u on u.id = s.user_id
    join members m on m.user_id = s.user_id and m.joined and m.disabled_at is null
    join workspaces w on w.id = m.workspace_id
    where s.id = ${id} and s.expires_at > now()
    order by w.sample, w.id`;
  const callers = rows.map(({ userId, email, holds, groups, id, name, logId, sample }): PersonCaller => {
    return { kind: "person", workspace: { id, name, logId, sample }, id: userId, email, holds, groups };
  });
  return rows[0] && { name: rows[0].userName, hasPassword: rows[0].hasPassword, callers };
}
