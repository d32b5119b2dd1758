import { sql } from "@/db/client";
import type { Ability } from "@/lib/domain/permissions";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { checked, KeyRights, label } from "@/lib/server/platform/input";
import { newId } from "@/lib/server/platform/keys";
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
  createdAt: Date;
  revokedAt: Date | null;
}

const Name = label("the name").optional();

async function issue(
  caller: Caller,
  kind: "key" | "token",
  {
    name,
    userId,
    abilities = [],
    scopes = [],
  }: { name?: string; userId?: string; abilities?: string[]; scopes?: string[] },
): Promise<{ id: string; secret: string }> {
  const id = newId(kind);
  const secret = newBearerSecret(kind === "key" ? "dbk" : "dbt");
  await change(caller, async (book) => {
    await book.tx`
      insert into credentials (id, workspace_id, hash, hint, name, user_id, abilities, scopes)
      values (${id}, ${caller.workspace.id}, ${hashOfSecret(secret)}, ${secret.slice(-4)}, ${name ?? null},
              ${userId ?? null}, ${abilities}::text[], ${scopes}::text[])`;
    const detail = name ? { data: { name } } : undefined;
    book.append(
      userId
        ? staffEvent(caller, "token.created", { data: { id, user_id: userId } }, detail)
        : staffEvent(caller, "key.created", { data: { id, can: abilities, scopes } }, detail),
    );
  });
  return { id, secret };
}

/** The secret is returned this once. */
export async function createKey(
  caller: Caller,
  input: { can: readonly string[]; scopes?: readonly string[]; name?: string },
): Promise<{ id: string; key: string }> {
  authorize(caller, "workspace:manage");
  const rights = checked(KeyRights, input);
  const name = checked(Name, input.name);
  const { id, secret } = await issue(caller, "key", { name, abilities: rights.can, scopes: rights.scopes });
  return { id, key: secret };
}

/** A token acts as its person, so only they or the operator can make one. An admin could otherwise approve as them. */
export async function createToken(
  caller: Caller,
  input: { email: string; name?: string },
): Promise<{ id: string; token: string }> {
  const member = await activeMember(sql(), caller.workspace, input.email);
  if (caller.kind !== "operator" && caller.id !== member.id) {
    throw new Refusal(403, "forbidden", "You can make a token only for yourself.");
  }
  const { id, secret } = await issue(caller, "token", { name: checked(Name, input.name), userId: member.id });
  return { id, token: secret };
}

/** Admins reach every credential of the workspace, and others only their own tokens. */
const within = (caller: Caller, kind: "key" | "token") => sql()`
  c.workspace_id = ${caller.workspace.id} and (c.user_id is null) = ${kind === "key"}
  and (${can(caller, "workspace:manage")} or c.user_id = ${caller.id})`;

export async function listCredentials(caller: Caller, kind: "key" | "token"): Promise<Credential[]> {
  if (kind === "key") authorize(caller, "workspace:manage");
  return await sql()<Credential[]>`
    select c.id, c.name, c.hint, u.email, c.abilities, c.scopes, c.created_at, c.revoked_at
    from credentials c left join users u on u.id = c.user_id
    where ${within(caller, kind)}
    order by c.revoked_at is not null, c.created_at desc`;
}

/** Takes the id, or the secret itself, which is what one has after a leak. */
export async function revokeCredential(caller: Caller, kind: "key" | "token", idOrSecret: string): Promise<string> {
  if (kind === "key") authorize(caller, "workspace:manage");
  const given = checked(label(`the ${kind}'s id`), idOrSecret);
  return await change(caller, async (book) => {
    const [found] = await book.tx<{ id: string; revokedAt: Date | null }[]>`
      select c.id, c.revoked_at from credentials c
      where ${within(caller, kind)} and (c.id = ${given} or c.hash = ${hashOfSecret(given)})`;
    if (!found) throw notFound(kind);
    if (!found.revokedAt) {
      await book.tx`update credentials set revoked_at = now() where id = ${found.id}`;
      book.append(staffEvent(caller, `${kind}.revoked`, { data: { id: found.id } }));
    }
    return found.id;
  });
}
