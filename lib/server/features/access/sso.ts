import { and, eq, isNull } from "drizzle-orm";
import { members, secondFactors, users } from "@/db/schema/access";
import { everyWorkspace, installStore, inTransaction } from "@/db/store";
import { listWorkspaces } from "@/lib/server/core/workspaces";
import { change } from "@/lib/server/core/write/change";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { checked, Email, label } from "@/lib/server/platform/input";
import { endSessions, ensureUser, lockAccount, note } from "./accounts";
import { markJoined, saveMember, shutOut } from "./members";
import { type Access, isSameAccess, mergeAccess } from "./rights";
import { workspacesOf } from "./roster";
import { startSession } from "./sessions";
import { type Entry, replacePassword } from "./sign-in";
import type { SsoSettings } from "./sso-settings";

/** What the sign-in page says for each way in which company sign-in can be refused. */
export const SSO_REFUSALS = {
  unverified_email: "Your identity provider gave no verified e-mail address for you. Ask whoever runs it.",
  other_subject: "Your e-mail address belongs to another company account here. Ask the operator.",
  no_group: "You signed in, but none of your groups has access to Deedbook. Ask an admin.",
  groups_withheld:
    "Your identity provider left out your groups, as Entra does past 200. Ask whoever runs it to send only the groups that are assigned to Deedbook.",
};

const refusal = (code: keyof typeof SSO_REFUSALS): Refusal => new Refusal(403, code, SSO_REFUSALS[code]);

type Claims = Record<string, unknown>;

/** Ties a subject to the account with its e-mail address, the first time that it is seen. */
async function linkAccount(subject: string, email: string, name: string | undefined): Promise<string> {
  return await inTransaction(undefined, async (store) => {
    const account = await lockAccount(store, await ensureUser(store, email, name));
    const { id, ssoSubject, passwordFrom } = account;
    if (ssoSubject !== null && ssoSubject !== subject) throw refusal("other_subject");
    await store
      .update(users)
      .set({ ssoSubject: subject, name: account.name ?? name })
      .where(eq(users.id, id));
    await endSessions(store, id);
    // A password set through an admin's link may be known to that admin, and must not open what the groups now give.
    if (passwordFrom !== null) {
      await replacePassword(store, account, { passwordHash: null, passwordFrom: null });
      await store.delete(secondFactors).where(eq(secondFactors.userId, id));
    }
    return id;
  });
}

/** Makes one membership follow the provider's groups. One that an admin made or disabled is left as it is. */
async function followGroups(workspace: Workspace, userId: string, access: Access): Promise<void> {
  const system = operator(workspace, "system");
  await change(system, async (book) => {
    const [member] = await book.store.select().from(members).where(eq(members.userId, userId));
    const active = member && !member.disabledAt;
    if (member && !member.fromSso) {
      if (!active || member.joined) return;
      await markJoined(book.store, userId);
      note(book, system, userId, "joined");
    } else if (access.roles.length === 0) {
      if (active) await shutOut(book, system, userId, { byProvider: true });
    } else if (!active || !isSameAccess(access, member)) {
      await saveMember(book, system, userId, access, { joined: true, fromSso: true });
    }
  });
}

/** A provider names a claim in `_claim_names` when it has the values and did not send them (OIDC Core, 5.6.2). */
const withholds = (claims: Claims, name: string): boolean =>
  claims[name] === undefined && Object.hasOwn(Object(claims._claim_names), name);

async function dependsOnGroups(userId: string): Promise<boolean> {
  const given = await installStore()
    .select({ userId: members.userId })
    .from(everyWorkspace(members))
    .where(and(eq(members.userId, userId), eq(members.fromSso, true), isNull(members.disabledAt)));
  return given.length > 0;
}

/** Turns the verified claims of an OpenID provider into a user, their memberships and a session. */
export async function signInWithSso(settings: SsoSettings, claims: Claims): Promise<Entry> {
  const subject = `${settings.issuer} ${claims.sub}`;
  const groups = [claims[settings.groupsClaim]].flat();
  const rules = settings.mapping.filter(({ group }) => groups.includes(group));

  const [known] = await installStore().select().from(users).where(eq(users.ssoSubject, subject));
  if (!known && !(claims.email && (claims.email_verified === true || settings.trustEmail))) {
    throw refusal("unverified_email");
  }
  const email = known?.email ?? checked(Email, claims.email);
  const present = await workspacesOf(email);
  // Groups that are unknown are not groups that were left: nothing is taken away, and nothing that they gave opens.
  if (
    withholds(claims, settings.groupsClaim) &&
    (present.length === 0 || (known && (await dependsOnGroups(known.id))))
  ) {
    throw refusal("groups_withheld");
  }
  if (rules.length === 0 && present.length === 0) throw refusal("no_group");
  const userId = known?.id ?? (await linkAccount(subject, email, label("a name").safeParse(claims.name).data));

  // Gains come first, so that someone who moves between workspaces is never without one, which would close the account.
  const accessIn = ({ name }: Workspace): Access => mergeAccess(rules.filter(({ workspace }) => workspace === name));
  const given = (await listWorkspaces()).filter((workspace) => accessIn(workspace).roles.length > 0);
  const others = present.filter((workspace) => accessIn(workspace).roles.length === 0);
  for (const workspace of [...given, ...others]) await followGroups(workspace, userId, accessIn(workspace));
  if ((await workspacesOf(email)).length === 0) throw refusal("no_group");
  return { userId, sessionId: await startSession(userId, "company") };
}
