import { sql } from "@/db/client";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { operator, type PersonCaller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { checked, Email, label } from "@/lib/server/platform/input";
import { findLink } from "./links";
import { ensureUser, saveMember } from "./members";
import { hashPassword, isPassword } from "./passwords";
import { withinRateLimit } from "./rate-limit";
import { hashOfSecret } from "./secrets";

async function provePassword(email: string, password: string, address: string): Promise<string> {
  return await withinRateLimit(email, address, async () => {
    const [user] = await sql()<{ id: string; passwordHash: string | null }[]>`
      select id, password_hash from users where email = ${email}`;
    if (!(await isPassword(password, user?.passwordHash)) || !user) {
      throw new Refusal(401, "wrong_password", "That e-mail address and password do not match.");
    }
    return user.id;
  });
}

/** Returns the user's id. `address` is the client's network address, for the rate limit. */
export async function signInWithPassword(email: string, password: string, address: string): Promise<string> {
  const id = await provePassword(checked(Email, email), password, address);
  const [member] = await sql()`select from members where user_id = ${id} and joined and disabled_at is null limit 1`;
  if (!member) throw new Refusal(403, "no_workspace", "This account has no access to any workspace. Ask an admin.");
  return id;
}

const spentLink = (): Refusal =>
  new Refusal(401, "link_spent", "This link was already used or has expired. Ask an admin for a new one.");

/** Spends a one-time link, and returns the user's id. */
export async function signInWithLink(
  input: { link: string; password: string; email?: string; name?: string },
  address: string,
): Promise<string> {
  const link = await findLink(input.link);
  if (!link) throw spentLink();
  const email = link.user?.email ?? checked(Email, input.email);
  const name = checked(label("your name").optional(), input.name || undefined);
  const hash = link.setsPassword ? await hashPassword(input.password) : undefined;
  if (!hash) await provePassword(email, input.password, address);

  const system = operator(link.workspace, "system");
  return await change(system, async (book) => {
    // The row lock orders this against a link to the same account from another workspace.
    await book.tx`select from users where email = ${email} for update`;
    if ((await findLink(input.link, book.tx))?.setsPassword !== link.setsPassword) throw spentLink();
    await book.tx`delete from sign_in_links where hash = ${hashOfSecret(input.link)} or user_id is null`;

    const id = await ensureUser(book.tx, email);
    if (!link.user) await saveMember(book, system, id, { roles: ["admin"], grants: [], groups: [] });
    await book.tx`update members set joined = true where workspace_id = ${link.workspace.id} and user_id = ${id}`;
    if (hash) {
      const from = link.byOperator ? null : link.workspace.id;
      await book.tx`update users set password_hash = ${hash}, password_from = ${from} where id = ${id}`;
      await book.tx`delete from sessions where user_id = ${id}`;
    }
    if (name) await book.tx`update users set name = ${name} where id = ${id}`;
    const data = { change: hash ? "password_set" : "joined", user_id: id } as const;
    book.append(staffEvent(system, "member.changed", { data }));
    return id;
  });
}

/** Signs the person out everywhere, this browser included. */
export async function changePassword(
  caller: PersonCaller,
  { current, next }: { current: string; next: string },
  address: string,
): Promise<void> {
  const hash = await hashPassword(next);
  await provePassword(caller.email, current, address);
  await change(caller, async (book) => {
    await book.tx`update users set password_hash = ${hash} where id = ${caller.id}`;
    await book.tx`delete from sessions where user_id = ${caller.id}`;
    const data = { change: "password_set", user_id: caller.id } as const;
    book.append(staffEvent(caller, "member.changed", { data }));
  });
}
