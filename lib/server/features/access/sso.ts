import { sql } from "@/db/client";
import { listWorkspaces } from "@/lib/server/core/workspaces";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { type Access, accessBeyond, checked, Email, label, mergeAccess, namesIn } from "@/lib/server/platform/input";
import { ensureUser, saveMember, shutOut } from "./members";
import { workspacesOf } from "./roster";
import type { SsoSettings } from "./sso-settings";

/** Groups are read only at sign-in, so these sessions are short. */
export const SSO_SESSION_SECONDS = 12 * 3600;

/** What the sign-in page says for each way in which company sign-in can be refused. */
export const SSO_REFUSALS = {
  unverified_email: "Your identity provider gave no verified e-mail address for you. Ask whoever runs it.",
  other_subject: "Your e-mail address belongs to another company account here. Ask the operator.",
  no_group: "You signed in, but none of your groups has access to Deedbook. Ask an admin.",
};

const refusal = (code: keyof typeof SSO_REFUSALS): Refusal => new Refusal(403, code, SSO_REFUSALS[code]);

type Claims = Record<string, unknown>;

/** Ties a subject to the account with its e-mail address, the first time that it is seen. */
async function linkAccount(subject: string, email: string, name: string | undefined): Promise<string> {
  return await sql().begin(async (tx) => {
    const id = await ensureUser(tx, email, name);
    // A password set through an admin's link may be known to that admin, and must not open what the groups now give.
    const linked = await tx`
      update users set sso_subject = ${subject}, name = coalesce(name, ${name ?? null}), password_from = null,
        password_hash = case when password_from is null then password_hash end
      where id = ${id} and coalesce(sso_subject, ${subject}) = ${subject}`;
    if (linked.count === 0) throw refusal("other_subject");
    await tx`delete from sessions where user_id = ${id}`;
    return id;
  });
}

/** Makes one membership follow the provider's groups. One that an admin made or disabled is left as it is. */
async function followGroups(workspace: Workspace, userId: string, access: Access): Promise<void> {
  const system = operator(workspace, "system");
  await change(system, async (book) => {
    const theirs = () => book.tx`workspace_id = ${workspace.id} and user_id = ${userId}`;
    const [member] = await book.tx<(Access & { joined: boolean; fromSso: boolean; disabledAt: Date | null })[]>`
      select roles, grants, groups, joined, from_sso, disabled_at from members where ${theirs()}`;
    const active = member && !member.disabledAt;
    if (member && !member.fromSso) {
      if (!active || member.joined) return;
      await book.tx`update members set joined = true where ${theirs()}`;
      book.append(staffEvent(system, "member.changed", { data: { change: "joined", user_id: userId } }));
    } else if (access.roles.length === 0) {
      if (active) await shutOut(book, system, userId, { byProvider: true });
    } else if (
      !active ||
      namesIn(mergeAccess([accessBeyond(access, member), accessBeyond(member, access)])).length > 0
    ) {
      await saveMember(book, system, userId, access, { joined: true, fromSso: true });
    }
  });
}

/** Turns the verified claims of an OpenID provider into a user, whose id it returns, and their memberships. */
export async function signInWithSso(settings: SsoSettings, claims: Claims): Promise<string> {
  const subject = `${settings.issuer} ${claims.sub}`;
  const groups = [claims[settings.groupsClaim]].flat();
  const rules = settings.mapping.filter(({ group }) => groups.includes(group));

  const [known] = await sql()<
    { id: string; email: string }[]
  >`select id, email from users where sso_subject = ${subject}`;
  if (!known && !(claims.email && (claims.email_verified === true || settings.trustEmail))) {
    throw refusal("unverified_email");
  }
  const email = known?.email ?? checked(Email, claims.email);
  const present = await workspacesOf(email);
  if (rules.length === 0 && present.length === 0) throw refusal("no_group");
  const id = known?.id ?? (await linkAccount(subject, email, label("a name").safeParse(claims.name).data));

  for (const workspace of await listWorkspaces()) {
    const given = rules.filter((rule) => rule.workspace === workspace.name);
    if (given.length > 0 || present.some((one) => one.id === workspace.id)) {
      await followGroups(workspace, id, mergeAccess(given));
    }
  }
  if ((await workspacesOf(email)).length === 0) throw refusal("no_group");
  return id;
}
