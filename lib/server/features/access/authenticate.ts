import { LRUCache } from "lru-cache";
import { sql } from "@/db/client";
import type { Authority } from "@/lib/domain/permissions";
import type { Caller, KeyCaller, PersonCaller, Workspace } from "@/lib/server/platform/caller";
import { unauthorized, unknownOrRevoked } from "@/lib/server/platform/errors";
import { hashOfSecret } from "./secrets";

interface Row extends Workspace {
  credentialId: string;
  userId: string | null;
  email: string;
  holds: Authority[];
  scopes: string[];
  groups: string[];
}

/** By the hash of the secret. Nothing about a key changes, except that it is revoked. */
const seenKeys = new LRUCache<string, KeyCaller>({ max: 10_000 });

/** Finds who holds a key or a personal token. It asks the database, so a revocation holds at once on every node. */
export async function authenticate(bearer: string | undefined): Promise<KeyCaller | PersonCaller> {
  if (!bearer) {
    throw unauthorized("Send `Authorization: Bearer KEY`. `deedbook key create` makes a key.");
  }
  const hash = hashOfSecret(bearer);
  const [row] = await sql()<Row[]>`
    select c.id as credential_id, c.user_id, c.scopes, u.email, m.groups,
           c.abilities || m.roles || m.grants as holds, w.id, w.name, w.log_id, w.sample
    from credentials c
    join workspaces w on w.id = c.workspace_id
    left join members m on m.workspace_id = c.workspace_id and m.user_id = c.user_id
    left join users u on u.id = c.user_id
    where c.hash = ${hash} and c.revoked_at is null and m.disabled_at is null`;
  if (!row) {
    seenKeys.delete(hash);
    throw unknownOrRevoked();
  }

  const { credentialId, userId, email, holds, scopes, groups, ...workspace } = row;
  if (userId) return { kind: "person", workspace, id: userId, email, holds, groups };
  const caller: KeyCaller = { kind: "key", workspace, id: credentialId, holds, scopes };
  seenKeys.set(hash, caller);
  return caller;
}

/**
 * Saves a round trip for `work` that cannot succeed unless its transaction finds the key valid, as the gate's cannot.
 * A key that was seen before is taken on trust until then. If `work` fails first, a revoked key is told only that.
 */
export async function authenticatingOnCommit<T>(
  bearer: string | undefined,
  work: (caller: Caller) => Promise<T>,
): Promise<T> {
  const seen = bearer && seenKeys.get(hashOfSecret(bearer));
  if (!seen) return work(await authenticate(bearer));
  try {
    return await work(seen);
  } catch (error) {
    await authenticate(bearer);
    throw error;
  }
}
