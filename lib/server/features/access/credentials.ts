import { and, desc, eq, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import { credentials, users } from "@/db/schema/access";
import { storeOf } from "@/db/store";
import type { Ability } from "@/lib/domain/permissions";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { checked, label } from "@/lib/server/platform/input";
import { newId } from "@/lib/server/platform/keys";
import { lockAccount } from "./accounts";
import { requiresSecondFactor } from "./factor-policy";
import { KeyRights } from "./rights";
import { activeMember } from "./roster";
import { hashOfSecret, newBearerSecret } from "./secrets";

export interface Credential {
  id: string;
  name: string | null;
  hint: string;
  /** Whose token it is. Null for an agent's key. */
  email: string | null;
  abilities: Ability[];
  scopes: string[];
  agentId: string | null;
  createdAt: Date;
  revokedAt: Date | null;
}

type Kind = "key" | "token";

const Name = label("the name").optional();

const named = (name: string | undefined) => (name ? { data: { name } } : undefined);

async function issue(
  book: Book,
  kind: Kind,
  terms: { name?: string; userId?: string; abilities?: Ability[]; scopes?: string[]; agentId?: string },
): Promise<{ id: string; secret: string }> {
  const id = newId(kind);
  const secret = newBearerSecret(kind === "key" ? "dbk" : "dbt");
  await book.store
    .insert(credentials)
    .values({ id, hash: hashOfSecret(secret), hint: secret.slice(-4), abilities: [], scopes: [], ...terms });
  return { id, secret };
}

/** The secret is returned this once. */
export async function createKey(
  caller: Caller,
  input: { can: readonly string[]; scopes?: readonly string[]; agent?: string; name?: string },
): Promise<{ id: string; key: string }> {
  authorize(caller, "workspace:manage");
  const rights = checked(KeyRights, input);
  const name = checked(Name, input.name);
  return await change(caller, async (book) => {
    const { id, secret } = await issue(book, "key", {
      name,
      abilities: rights.can,
      scopes: rights.scopes,
      agentId: rights.agent,
    });
    book.append(staffEvent(caller, "key.created", { data: { id, ...rights } }, named(name)));
    return { id, key: secret };
  });
}

/** A token acts as its person, so only they or the operator can make one. An admin could otherwise approve as them. */
export async function createToken(
  caller: Caller,
  input: { email: string; name?: string },
): Promise<{ id: string; token: string }> {
  const name = checked(Name, input.name);
  return await change(caller, async (book) => {
    const { id: userId, email, protection } = await activeMember(book.store, input.email);
    if (caller.kind !== "operator" && caller.id !== userId) {
      throw new Refusal(403, "forbidden", "You can make a token only for yourself.");
    }
    if (protection === "none" && (await requiresSecondFactor(book.store))) {
      const message = `This workspace requires a second factor, and ${email} has none. Set one up under Settings, Account first.`;
      throw new Refusal(403, "second_factor_needed", message);
    }
    await lockAccount(book.store, userId);
    const { id, secret } = await issue(book, "token", { name, userId });
    book.append(staffEvent(caller, "token.created", { data: { id, user_id: userId } }, named(name)));
    return { id, token: secret };
  });
}

/** Admins reach every credential of the workspace, and others only their own tokens. */
const within = (caller: Caller, kind: Kind): SQL | undefined =>
  and(
    kind === "key" ? isNull(credentials.userId) : isNotNull(credentials.userId),
    can(caller, "workspace:manage") ? undefined : eq(credentials.userId, caller.id),
  );

export async function listCredentials(caller: Caller, kind: Kind): Promise<Credential[]> {
  if (kind === "key") authorize(caller, "workspace:manage");
  const { id, name, hint, abilities, scopes, agentId, createdAt, revokedAt } = credentials;
  return await storeOf(caller.workspace)
    .select({ id, name, hint, email: users.email, abilities, scopes, agentId, createdAt, revokedAt })
    .from(credentials)
    .leftJoin(users, eq(users.id, credentials.userId))
    .where(within(caller, kind))
    .orderBy(isNotNull(revokedAt), desc(createdAt));
}

/** Takes the id, or the secret itself, which is what one has after a leak. */
export async function revokeCredential(caller: Caller, kind: Kind, idOrSecret: string): Promise<string> {
  if (kind === "key") authorize(caller, "workspace:manage");
  const given = checked(label(`the ${kind}'s id`), idOrSecret);
  return await change(caller, async (book) => {
    const [found] = await book.store
      .select({ id: credentials.id, revokedAt: credentials.revokedAt })
      .from(credentials)
      .where(and(within(caller, kind), or(eq(credentials.id, given), eq(credentials.hash, hashOfSecret(given)))));
    if (!found) throw notFound(kind);
    if (!found.revokedAt) {
      await book.store.update(credentials).set({ revokedAt: sql`now()` }).where(eq(credentials.id, found.id));
      book.append(staffEvent(caller, `${kind}.revoked`, { data: { id: found.id } }));
    }
    return found.id;
  });
}
