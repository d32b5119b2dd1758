import { and, eq, inArray, isNull, ne, or, sql } from "drizzle-orm";
import { excluded, query } from "@/db/queries";
import { credentials, members, signInLinks, users } from "@/db/schema/access";
import { slackLinks } from "@/db/schema/slack";
import { workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, type Store } from "@/db/store";
import { listed } from "@/lib/domain/words";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { checked, Email, label } from "@/lib/server/platform/input";
import { refuseIfMoved } from "@/lib/server/platform/versions";
import {
  endSessions,
  ensureUser,
  joinedWorkspaces,
  lockAccount,
  note,
  revokeTokensEverywhere,
  unlinkSlackEverywhere,
} from "./accounts";
import { issueLink } from "./links";
import { Access, type AccessInput, exceeds, isSameAccess, namesIn } from "./rights";
import { activeMember, findMember, hasAdminBesides, type Member, memberById } from "./roster";

const changedBy = (caller: Caller) => ({ changedBy: caller.id, changedAt: sql`now()` });

/** Adds, changes or restores a member, and logs it. */
export async function saveMember(
  book: Book,
  caller: Caller,
  userId: string,
  { roles, grants, groups }: Access,
  { joined = false, fromSso = false } = {},
): Promise<void> {
  const before = await memberById(book.store, userId);
  const terms = { roles, grants, groups, fromSso, ...changedBy(caller) };
  // A sample is given again to someone who is already signed in. Closing it had ended all their earlier sessions.
  const restoredAt = book.workspace.sample && caller.id === "system" ? null : sql`now()`;
  const restored = before?.status === "disabled" && { disabledAt: null, restoredAt };
  await book.store
    .insert(members)
    .values({ userId, joined, ...terms })
    .onConflictDoUpdate({
      target: [members.workspaceId, members.userId],
      set: { ...terms, ...restored, joined: sql`${members.joined} or ${excluded(members.joined)}` },
    });
  // An admin may have kept a link that they made for someone else.
  if (!roles.includes("admin")) await book.store.delete(signInLinks).where(eq(signInLinks.madeBy, userId));
  const data = { change: before ? "access_set" : "added", user_id: userId, roles, grants, groups } as const;
  book.append(staffEvent(caller, "member.changed", { data }));
}

export async function markJoined(store: Store, userId: string): Promise<void> {
  await store.update(members).set({ joined: true }).where(eq(members.userId, userId));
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
    const existing = await findMember(book.store, email);
    if (existing && existing.status !== "disabled" && caller.kind !== "operator") {
      throw new Refusal(409, "already_member", `${email} is already a member. Change their access instead.`);
    }
    const id = await ensureUser(book.store, email, name);
    // Another workspace's admin may have chosen this account's password, so it must accept with the link.
    const [doubtful] = await book.store
      .select({ id: users.id })
      .from(users)
      .where(and(eq(users.id, id), ne(users.passwordFrom, caller.workspace.id)));
    await saveMember(book, caller, id, access, { joined: caller.kind === "operator" && !doubtful });
    return { id, email, signInUrl: await issueLink(book.store, caller, id) };
  });
}

/**
 * Makes sure that an existing user is a member with this access, with no invitation. For the server's own use, as in
 * the sample workspace.
 */
export async function addMember(
  caller: Caller & { kind: "operator" },
  userId: string,
  input: AccessInput,
): Promise<void> {
  const access = checked(Access, input);
  await change(caller, async (book) => {
    const member = await memberById(book.store, userId);
    if (member?.status === "active" && isSameAccess(member, access)) return;
    await saveMember(book, caller, userId, access, { joined: true });
  });
}

async function keepAnAdmin(book: Book, caller: Caller, leaving: Member): Promise<void> {
  if (caller.kind === "operator" || !leaving.roles.includes("admin")) return;
  if (await hasAdminBesides(book.store, leaving.id)) return;
  const message =
    "This is the workspace's only admin who has signed in. Make another admin first, and let them sign in.";
  throw new Refusal(409, "last_admin", message);
}

/** The member whom an admin's form is about to change, if they are still as that form showed them. */
export async function editableMember(book: Book, email: string, basedOn?: string): Promise<Member> {
  const seen = await findMember(book.store, email);
  if (!seen) throw notFound("member");
  await refuseIfMoved(basedOn, seen.version, () => ({
    what:
      seen.status === "disabled" ? `${seen.email} is now disabled.` : `${seen.email} now has ${listed(namesIn(seen))}.`,
    by: seen.changedBy,
    at: seen.changedAt,
  }));
  const member = await activeMember(book.store, email);
  if (!member.fromSso) return member;
  throw new Refusal(
    409,
    "set_by_provider",
    "Their groups at your identity provider set their access. Change it there.",
  );
}

export async function applyAccess(book: Book, caller: Caller, member: Member, access: Access): Promise<void> {
  if (member.id === caller.id && exceeds(access, member)) {
    throw new Refusal(403, "second_person_needed", "Another admin must confirm access that you give yourself.");
  }
  if (!access.roles.includes("admin")) await keepAnAdmin(book, caller, member);
  await saveMember(book, caller, member.id, access);
}

/** A sample is lent to someone who belongs to a real workspace. With the last of those, the account is closed. */
async function closeAccountIfIdle(store: Store, caller: Caller, userId: string): Promise<void> {
  await lockAccount(store, userId);
  if ((await joinedWorkspaces(store, userId)).some(({ sample }) => !sample)) return;
  const samples = query.select({ id: workspaces.id }).from(workspaces).where(eq(workspaces.sample, true));
  await store
    .update(everyWorkspace(members))
    .set({ disabledAt: sql`now()`, ...changedBy(caller) })
    .where(and(eq(members.userId, userId), isNull(members.disabledAt), inArray(members.workspaceId, samples)));
  await store
    .delete(everyWorkspace(signInLinks))
    .where(and(linksOf(userId), inArray(signInLinks.workspaceId, samples)));
  await revokeTokensEverywhere(store, userId, inArray(credentials.workspaceId, samples));
  await unlinkSlackEverywhere(store, userId);
  await endSessions(store, userId);
}

const linksOf = (userId: string) => or(eq(signInLinks.userId, userId), eq(signInLinks.madeBy, userId));

/** Ends a person's access to this workspace: their sessions, tokens, links and requests stop working in it at once. */
export async function shutOut(book: Book, caller: Caller, userId: string, { byProvider = false } = {}): Promise<void> {
  const { store, workspace } = book;
  const [member] = await store
    .update(members)
    // The identity provider may undo its own removal at a later sign-in, but never an admin's.
    .set({ disabledAt: sql`now()`, fromSso: byProvider, ...changedBy(caller) })
    .where(eq(members.userId, userId))
    .returning({ joined: members.joined });
  await store
    .update(credentials)
    .set({ revokedAt: sql`now()` })
    .where(and(eq(credentials.userId, userId), isNull(credentials.revokedAt)));
  await store.delete(signInLinks).where(linksOf(userId));
  await store.delete(slackLinks).where(eq(slackLinks.userId, userId));
  if (member?.joined && !workspace.sample) await closeAccountIfIdle(store, caller, userId);
  note(book, caller, userId, "disabled");
}

export async function disableMember(caller: Caller, email: string): Promise<void> {
  authorize(caller, "workspace:manage");
  await change(caller, async (book) => {
    const member = await findMember(book.store, email);
    if (!member) throw notFound("member");
    if (member.status === "disabled" && !member.fromSso) return;
    await keepAnAdmin(book, caller, member);
    await shutOut(book, caller, member.id);
  });
}
