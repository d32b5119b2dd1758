import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { excluded } from "@/db/queries";
import { credentials, members, sessions, users } from "@/db/schema/access";
import { slackLinks } from "@/db/schema/slack";
import { WORKSPACE, workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, installStore, type Store } from "@/db/store";
import type { MemberNote } from "@/lib/domain/events/staff";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import type { Caller, Workspace } from "@/lib/server/platform/caller";
import { newId } from "@/lib/server/platform/keys";
import { hasAccess } from "./columns";

// An account belongs to the install, so what is here crosses workspaces.

export type Account = typeof users.$inferSelect;

export async function ensureUser(store: Store, email: string, name?: string): Promise<string> {
  const [user] = await store
    .insert(users)
    .values({ id: newId("usr"), email, name })
    .onConflictDoUpdate({ target: users.email, set: { email: excluded(users.email) } })
    .returning({ id: users.id });
  if (!user) throw new Error("The user was not stored.");
  return user.id;
}

/** Orders this transaction against all others that change the account, whichever workspace's lock they hold. */
export async function lockAccount(store: Store, userId: string): Promise<Account> {
  const [account] = await store.select().from(users).where(eq(users.id, userId)).for("no key update");
  if (!account) throw new Error(`There is no user ${userId}.`);
  return account;
}

/** The workspaces that a person has joined and still belongs to, real ones first. */
export function joinedWorkspaces(store: Store, userId: string): Promise<Workspace[]> {
  return store
    .select(WORKSPACE)
    .from(everyWorkspace(members))
    .innerJoin(workspaces, eq(workspaces.id, members.workspaceId))
    .where(and(eq(members.userId, userId), hasAccess))
    .orderBy(workspaces.sample, workspaces.id);
}

export async function endSessions(store: Store, userId: string, which?: SQL): Promise<void> {
  await store.delete(sessions).where(and(eq(sessions.userId, userId), which));
}

export async function revokeTokensEverywhere(store: Store, userId: string, which?: SQL): Promise<void> {
  await store
    .update(everyWorkspace(credentials))
    .set({ revokedAt: sql`now()` })
    .where(and(eq(credentials.userId, userId), isNull(credentials.revokedAt), which));
}

/** A link lets a Slack user decide as this person, so it ends with whatever else could have been won in their name. */
export async function unlinkSlackEverywhere(store: Store, userId: string): Promise<void> {
  await store.delete(everyWorkspace(slackLinks)).where(eq(slackLinks.userId, userId));
}

export function note(book: Book, caller: Caller, userId: string, what: MemberNote): void {
  book.append(staffEvent(caller, "member.changed", { data: { change: what, user_id: userId } }));
}

/** Tells the logs of a person's other workspaces what the caller has done to their account. */
export async function noteElsewhere(caller: Caller, userId: string, what: MemberNote): Promise<void> {
  for (const workspace of await joinedWorkspaces(installStore(), userId)) {
    if (workspace.id === caller.workspace.id) continue;
    const there = { ...caller, workspace };
    await change(there, (book) => note(book, there, userId, what));
  }
}

/** Changes an account under its lock, and logs that in each of the person's workspaces. */
export async function changeAccount<T>(
  caller: Caller,
  userId: string,
  what: MemberNote,
  work: (store: Store, account: Account) => Promise<T>,
): Promise<T> {
  const result = await change(caller, async (book) => {
    const done = await work(book.store, await lockAccount(book.store, userId));
    note(book, caller, userId, what);
    return done;
  });
  await noteElsewhere(caller, userId, what);
  return result;
}
