import { and, eq, isNull } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { compiled, type Given, query } from "@/db/queries";
import { credentials, members, users } from "@/db/schema/access";
import { WORKSPACE, workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, installStore } from "@/db/store";
import type { Caller, KeyCaller, PersonCaller } from "@/lib/server/platform/caller";
import { unauthorized, unknownOrRevoked } from "@/lib/server/platform/errors";
import { hashOfSecret } from "./secrets";

const install = installStore();

const findHolder = compiled((given: Given<{ hash: string }>) =>
  query
    .select({
      ...WORKSPACE,
      keyId: credentials.id,
      abilities: credentials.abilities,
      scopes: credentials.scopes,
      agentId: credentials.agentId,
      userId: credentials.userId,
      email: users.email,
      roles: members.roles,
      grants: members.grants,
      groups: members.groups,
    })
    .from(everyWorkspace(credentials))
    .innerJoin(workspaces, eq(workspaces.id, credentials.workspaceId))
    .leftJoin(
      everyWorkspace(members),
      and(eq(members.workspaceId, credentials.workspaceId), eq(members.userId, credentials.userId)),
    )
    .leftJoin(users, eq(users.id, credentials.userId))
    .where(and(eq(credentials.hash, given.hash), isNull(credentials.revokedAt), isNull(members.disabledAt))),
);

/** By the hash of the secret. Nothing about a key changes, except that it is revoked. */
const seenKeys = new LRUCache<string, KeyCaller>({ max: 10_000 });

/** Finds who holds a key or a personal token. It asks the database, so a revocation holds at once on every node. */
export async function authenticate(bearer: string | undefined): Promise<KeyCaller | PersonCaller> {
  if (!bearer) {
    throw unauthorized("Send `Authorization: Bearer KEY`. `deedbook key create` makes a key.");
  }
  const hash = hashOfSecret(bearer);
  const [row] = await findHolder(install, { hash });
  if (!row) {
    seenKeys.delete(hash);
    throw unknownOrRevoked();
  }

  const { keyId, abilities, scopes, agentId, userId, email, roles, grants, groups, ...workspace } = row;
  if (userId === null) {
    const caller: KeyCaller = {
      kind: "key",
      workspace,
      id: keyId,
      holds: abilities,
      scopes,
      agentId: agentId ?? undefined,
    };
    seenKeys.set(hash, caller);
    return caller;
  }
  if (!email || !roles || !grants || !groups) throw unknownOrRevoked();
  return { kind: "person", workspace, id: userId, email, holds: [...roles, ...grants], groups };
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
