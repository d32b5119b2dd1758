import type { Sql } from "@/db/client";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { Access, type AccessInput, accessBeyond, checked, Email, label, namesIn } from "@/lib/server/platform/input";
import { newId } from "@/lib/server/platform/keys";
import { issueLink } from "./links";
import { activeMember, findMember, type Member } from "./roster";

export async function ensureUser(tx: Sql, email: string, name?: string): Promise<string> {
  const [user] = await tx<[{ id: string }]>`
    insert into users (id, email, name) values (${newId("usr")}, ${email}, ${name ?? null})
    on conflict (email) do update set email = excluded.email
    returning id`;
  return user.id;
}

/** Adds, changes or restores a member, and logs it. */
export async function saveMember(
  book: Book,
  caller: Caller,
  userId: string,
  { roles, grants, groups }: Access,
  { joined = false, fromSso = false } = {},
): Promise<void> {
  const [{ added }] = await book.tx<[{ added: boolean }]>`
    insert into members as m (workspace_id, user_id, roles, grants, groups, joined, from_sso)
    values (${caller.workspace.id}, ${userId}, ${roles}::text[], ${grants}::text[], ${groups}::text[], ${joined}, ${fromSso})
    on conflict (workspace_id, user_id) do update
    set roles = excluded.roles, grants = excluded.grants, groups = excluded.groups,
        joined = m.joined or excluded.joined, from_sso = excluded.from_sso, disabled_at = null
    returning xmax = 0 as added`;
  const data = { change: added ? "added" : "access_set", user_id: userId, roles, grants, groups } as const;
  book.append(staffEvent(caller, "member.changed", { data }));
}

/** Adds a person, or restores a disabled one, and gives the one-time link to pass on to them. */
export async function addUser(
  caller: Caller,
  input: AccessInput & { email: string; name?: string },
): Promise<{ id: string; email: string; signInUrl: string }> {
  authorize(caller, "workspace:manage");
  const email = checked(Email, input.email);
  const name = checked(label("the name").optional(), input.name);
  const access = checked(Access, input);
  return await change(caller, async (book) => {
    const existing = await findMember(book.tx, caller.workspace, email);
    if (existing && existing.status !== "disabled" && caller.kind !== "operator") {
      throw new Refusal(409, "already_member", `${email} is already a member. Change their access instead.`);
    }
    const id = await ensureUser(book.tx, email, name);
    // Another workspace's admin may have chosen this account's password, so it must accept with the link.
    const [doubtful] = await book.tx`select from users where id = ${id} and password_from <> ${caller.workspace.id}`;
    await saveMember(book, caller, id, access, { joined: caller.kind === "operator" && !doubtful });
    return { id, email, signInUrl: await issueLink(book.tx, caller, id) };
  });
}

/** Makes an existing user a member at once, with no invitation. For the server's own use, as in the sample workspace. */
export async function addMember(
  caller: Caller & { kind: "operator" },
  userId: string,
  input: AccessInput,
): Promise<void> {
  const access = checked(Access, input);
  await change(caller, (book) => saveMember(book, caller, userId, access, { joined: true }));
}

async function keepAnAdmin(tx: Sql, caller: Caller, leaving: Member): Promise<void> {
  if (caller.kind === "operator" || !leaving.roles.includes("admin")) return;
  const [other] = await tx`
    select from members
    where workspace_id = ${caller.workspace.id} and user_id <> ${leaving.id}
      and 'admin' = any(roles) and joined and disabled_at is null`;
  if (!other) throw new Refusal(409, "last_admin", "This is the workspace's only admin. Make another admin first.");
}

export async function setAccess(caller: Caller, email: string, input: AccessInput): Promise<void> {
  authorize(caller, "workspace:manage");
  const access = checked(Access, input);
  await change(caller, async (book) => {
    const member = await activeMember(book.tx, caller.workspace, email);
    if (member.fromSso) {
      throw new Refusal(
        409,
        "set_by_provider",
        "Their groups at your identity provider set their access. Change it there.",
      );
    }
    if (member.id === caller.id && namesIn(accessBeyond(access, member)).length > 0) {
      throw new Refusal(403, "second_person_needed", "Another admin must confirm access that you give yourself.");
    }
    if (!access.roles.includes("admin")) await keepAnAdmin(book.tx, caller, member);
    await saveMember(book, caller, member.id, access);
  });
}

/** Ends a person's access to this workspace: their sessions, tokens and links stop working in it at once. */
export async function shutOut(book: Book, caller: Caller, userId: string, { byProvider = false } = {}): Promise<void> {
  const theirs = () => book.tx`workspace_id = ${caller.workspace.id} and user_id = ${userId}`;
  // The identity provider may undo its own removal at a later sign-in, but never an admin's.
  await book.tx`update members set disabled_at = now(), from_sso = ${byProvider} where ${theirs()}`;
  await book.tx`update credentials set revoked_at = now() where ${theirs()} and revoked_at is null`;
  await book.tx`delete from sign_in_links where ${theirs()}`;
  book.append(staffEvent(caller, "member.changed", { data: { change: "disabled", user_id: userId } }));
}

export async function disableMember(caller: Caller, email: string): Promise<void> {
  authorize(caller, "workspace:manage");
  await change(caller, async (book) => {
    const member = await findMember(book.tx, caller.workspace, email);
    if (!member) throw notFound("member");
    if (member.status === "disabled" && !member.fromSso) return;
    await keepAnAdmin(book.tx, caller, member);
    await shutOut(book, caller, member.id);
  });
}
