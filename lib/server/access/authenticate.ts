import { sql } from "@/db/client";
import type { Authority } from "@/lib/domain/permissions";
import { Refusal } from "../errors";
import type { KeyCaller, PersonCaller, Workspace } from "./caller";
import { hashOfSecret } from "./secrets";

interface Row extends Workspace {
  credentialId: string;
  userId: string | null;
  email: string;
  holds: Authority[];
  scopes: string[];
  groups: string[];
}

const unauthorized = (message: string): Refusal => new Refusal(401, "unauthorized", message);

/** Finds who holds a key or a personal token. Nothing is cached, so a revocation holds at once on every node. */
export async function authenticate(bearer: string | undefined): Promise<KeyCaller | PersonCaller> {
  if (!bearer) {
    throw unauthorized("Send `Authorization: Bearer KEY`. `deedbook key create` makes a key.");
  }
  const [row] = await sql()<Row[]>`
    select c.id as credential_id, c.user_id, c.scopes, u.email, m.groups,
           c.abilities || m.roles || m.grants as holds, w.id, w.name, w.log_id, w.sample
    from credentials c
    join workspaces w on w.id = c.workspace_id
    left join members m on m.workspace_id = c.workspace_id and m.user_id = c.user_id
    left join users u on u.id = c.user_id
    where c.hash = ${hashOfSecret(bearer)} and c.revoked_at is null and m.disabled_at is null`;
  if (!row) throw unauthorized("This key or token is unknown or was revoked. Ask an admin for a new one.");

  const { credentialId, userId, email, holds, scopes, groups, ...workspace } = row;
  return userId
    ? { kind: "person", workspace, id: userId, email, holds, groups }
    : { kind: "key", workspace, id: credentialId, holds, scopes };
}
