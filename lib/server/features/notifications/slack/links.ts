import { and, eq, exists, gt, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { users } from "@/db/schema/access";
import { slackLinks } from "@/db/schema/slack";
import { type Store, storeOf } from "@/db/store";
import { LINK_CODE_MINUTES } from "@/lib/domain/notifications/slack-manifest";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, can, type PersonCaller, type Workspace } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { hashOfLongCode, newLongCode } from "../../access/codes";
import { memberById } from "../../access/roster";
import { connectedApp, findApp } from "./app";

// A person takes a code from Deedbook and types it into Slack, with their own e-mail address. No address that can be
// clicked links anyone, and a code that someone else hands them does not fit their address.

export interface SlackUser {
  id: string;
  name: string;
}

export interface Link {
  userId: string;
  email: string;
  slackUserId: string | null;
  slackName: string | null;
  since: Date;
}

export function linksIn(store: Store, which?: SQL): Promise<Link[]> {
  const { userId, slackUserId, slackName, since } = slackLinks;
  return store
    .select({ userId, email: users.email, slackUserId, slackName, since })
    .from(slackLinks)
    .innerJoin(users, eq(users.id, userId))
    .where(and(isNotNull(slackUserId), which))
    .orderBy(users.email);
}

export interface OwnLink {
  teamName: string;
  link?: Link;
}

/** Undefined for someone who has no link, and no use for one. */
export async function ownLink(caller: PersonCaller): Promise<OwnLink | undefined> {
  const store = storeOf(caller.workspace);
  const [app, [link]] = await Promise.all([findApp(store), linksIn(store, eq(slackLinks.userId, caller.id))]);
  return app && (link || can(caller, "approvals:decide")) ? { teamName: app.teamName, link } : undefined;
}

/** Gives a code that works once, and ends any earlier one. */
export async function beginLink(caller: PersonCaller): Promise<string> {
  authorize(caller, "approvals:decide");
  const code = newLongCode();
  const pending = { codeHash: hashOfLongCode(code), since: sql`now()` };
  await change(caller, async ({ store }) => {
    await connectedApp(store);
    const stored = await store
      .insert(slackLinks)
      .values({ userId: caller.id, ...pending })
      .onConflictDoUpdate({
        target: [slackLinks.workspaceId, slackLinks.userId],
        set: pending,
        setWhere: isNull(slackLinks.slackUserId),
      })
      .returning({ userId: slackLinks.userId });
    if (stored.length === 0) throw new Refusal(409, "already_linked", "Your account is linked already.");
  });
  return code;
}

async function asPerson(store: Store, workspace: Workspace, userId: string): Promise<PersonCaller | undefined> {
  const member = await memberById(store, userId);
  if (member?.status !== "active") return undefined;
  const { id, email, roles, grants, groups } = member;
  return { kind: "person", workspace, id, email, holds: [...roles, ...grants], groups, via: "slack" };
}

/** The member whom a Slack user is linked to, with the roles and groups that they have now. */
export async function linkedPerson(workspace: Workspace, slackUserId: string): Promise<PersonCaller | undefined> {
  const store = storeOf(workspace);
  const [link] = await linksIn(store, eq(slackLinks.slackUserId, slackUserId));
  return link && (await asPerson(store, workspace, link.userId));
}

/** Spends a code, and resolves to the address of the account that the Slack user is then linked to. */
export async function finishLink(
  system: Caller,
  user: SlackUser,
  typed: { email: string; code: string },
): Promise<string> {
  const email = typed.email.trim().toLowerCase();
  await change(system, async (book) => {
    const { store } = book;
    const [present] = await linksIn(store, eq(slackLinks.slackUserId, user.id));
    if (present?.email === email) return;
    if (present) throw new Refusal(409, "already_linked", `You are linked to ${present.email}. Unlink that first.`);
    const owner = query
      .select({ id: users.id })
      .from(users)
      .where(and(eq(users.id, slackLinks.userId), eq(users.email, email)));
    const isFresh = gt(slackLinks.since, sql`now() - make_interval(mins => ${LINK_CODE_MINUTES})`);
    const [link] = await store
      .update(slackLinks)
      .set({ codeHash: null, slackUserId: user.id, slackName: user.name, since: sql`now()` })
      .where(and(eq(slackLinks.codeHash, hashOfLongCode(typed.code)), isFresh, exists(owner)))
      .returning({ userId: slackLinks.userId });
    const person = link && (await asPerson(store, system.workspace, link.userId));
    if (!person)
      throw new Refusal(401, "wrong_code", "That code was not made for this address, or is used or expired.");
    const data = { change: "slack_linked", user_id: person.id, slack_user_id: user.id } as const;
    book.append(staffEvent(person, "member.changed", { data }));
  });
  return email;
}

/** Anyone may end their own link, and an admin anyone's. */
export async function unlink(caller: Caller, userId: string): Promise<void> {
  if (userId !== caller.id) authorize(caller, "workspace:manage");
  await change(caller, async (book) => {
    const [link] = await book.store.delete(slackLinks).where(eq(slackLinks.userId, userId)).returning();
    if (!link?.slackUserId) {
      throw userId === caller.id
        ? new Refusal(409, "not_linked", "Your account is not linked.")
        : notFound("link to Slack");
    }
    const data = { change: "slack_unlinked", user_id: userId, slack_user_id: link.slackUserId } as const;
    book.append(staffEvent(caller, "member.changed", { data }));
  });
}
