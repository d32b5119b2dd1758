import { and, arrayContains, asc, eq, exists, gt, isNotNull, isNull, ne, or, type SQL, sql } from "drizzle-orm";
import { anyOf, query } from "@/db/queries";
import { credentials, members, secondFactors, signInLinks, users } from "@/db/schema/access";
import { WORKSPACE, workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, installStore, type Store, storeOf } from "@/db/store";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { checked, Email } from "@/lib/server/platform/input";
import { versionOf } from "@/lib/server/platform/versions";
import { hasAccess } from "./columns";
import type { Access } from "./rights";

export interface Member extends Access {
  /** The user's id. */
  id: string;
  email: string;
  name: string | null;
  /** `expired` was invited, and has no link left that works. */
  status: "active" | "invited" | "expired" | "disabled";
  fromSso: boolean;
  /** What stands between a stranger and their account, besides any password. `company` has no password at all. */
  protection: "second_factor" | "company" | "none";
  version: string;
  changedBy: string | null;
  changedAt: Date | null;
}

const hasSignedIn = or(isNotNull(users.passwordHash), isNotNull(users.ssoSubject));

async function readMembers(store: Store, which?: SQL): Promise<Member[]> {
  const liveLinks = query
    .select({ hash: signInLinks.hash })
    .from(signInLinks)
    .where(and(eq(signInLinks.userId, members.userId), gt(signInLinks.expiresAt, sql`now()`)));
  const rows = await store
    .select({
      id: users.id,
      email: users.email,
      name: users.name,
      roles: members.roles,
      grants: members.grants,
      groups: members.groups,
      fromSso: members.fromSso,
      changedBy: members.changedBy,
      changedAt: members.changedAt,
      status: sql<Member["status"]>`case
        when ${isNotNull(members.disabledAt)} then 'disabled'
        when ${and(hasAccess, hasSignedIn)} then 'active'
        when ${exists(liveLinks)} then 'invited'
        else 'expired' end`,
      protection: sql<Member["protection"]>`case
        when ${isNotNull(secondFactors.userId)} then 'second_factor'
        when ${and(isNotNull(users.ssoSubject), isNull(users.passwordHash))} then 'company'
        else 'none' end`,
    })
    .from(members)
    .innerJoin(users, eq(users.id, members.userId))
    .leftJoin(secondFactors, eq(secondFactors.userId, members.userId))
    .where(which)
    .orderBy(isNotNull(members.disabledAt), users.email);
  return rows.map((row) => ({
    ...row,
    version: versionOf([row.roles, row.grants, row.groups, row.fromSso, row.status === "disabled"]),
  }));
}

export async function listMembers(caller: Caller): Promise<Member[]> {
  authorize(caller, "workspace:manage");
  return await readMembers(storeOf(caller.workspace));
}

export async function findMember(store: Store, email: string): Promise<Member | undefined> {
  return (await readMembers(store, eq(users.email, checked(Email, email))))[0];
}

export async function memberById(store: Store, userId: string): Promise<Member | undefined> {
  return (await readMembers(store, eq(members.userId, userId)))[0];
}

export async function activeMember(store: Store, email: string): Promise<Member> {
  const member = await findMember(store, email);
  if (!member) throw notFound("member");
  if (member.status === "disabled") {
    throw new Refusal(409, "member_disabled", `${member.email} is disabled here. Add them again to restore access.`);
  }
  return member;
}

/** One who was only invited does not count: their link may never be used. */
export async function hasAdminBesides(store: Store, userId: string): Promise<boolean> {
  const isAdmin = arrayContains(members.roles, ["admin"]);
  return (await readMembers(store, and(isAdmin, hasAccess, hasSignedIn, ne(members.userId, userId)))).length > 0;
}

/** Every workspace in which a person is not disabled. For the operator and for signing in: it crosses workspaces. */
export async function workspacesOf(email: string): Promise<Workspace[]> {
  return await installStore()
    .select(WORKSPACE)
    .from(users)
    .innerJoin(everyWorkspace(members), eq(members.userId, users.id))
    .innerJoin(workspaces, eq(workspaces.id, members.workspaceId))
    .where(and(eq(users.email, checked(Email, email)), isNull(members.disabledAt)))
    .orderBy(workspaces.id);
}

/** Whether anyone has been given a real workspace. The sample's fictional staff do not count. */
export async function hasUsers(store: Store = installStore()): Promise<boolean> {
  const rows = await store
    .select({ id: members.userId })
    .from(everyWorkspace(members))
    .innerJoin(workspaces, eq(workspaces.id, members.workspaceId))
    .where(eq(workspaces.sample, false))
    .limit(1);
  return rows.length > 0;
}

export interface StaffEntry {
  id: string;
  email: string;
  name: string | null;
}

/** Everyone who is or was a member, so that a reader can tell whom an envelope's `by` names. */
export function staffDirectory(workspace: Workspace): Promise<StaffEntry[]> {
  return storeOf(workspace)
    .select({ id: users.id, email: users.email, name: users.name })
    .from(members)
    .innerJoin(users, eq(users.id, members.userId))
    .orderBy(asc(users.email));
}

const BUILT_IN: [id: string, name: string][] = [
  ["command", "The operator"],
  ["system", "Deedbook"],
];

const folded = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}]/gu, "");

/**
 * What to call the staff that envelopes name by id: members, past or present, agents' keys and the operator. People
 * choose their own names, so one that could be another's is followed by its address. With `exact`, every name is.
 */
export async function staffNames(
  workspace: Workspace,
  ids: Iterable<string | null | undefined>,
  { exact = false } = {},
): Promise<Map<string, string>> {
  const names = new Map(BUILT_IN);
  const wanted = new Set([...ids].filter((id): id is string => Boolean(id)));
  if (wanted.size === 0) return names;
  const [people, keys] = await Promise.all([
    staffDirectory(workspace),
    storeOf(workspace)
      .select({ id: credentials.id, name: credentials.name, hint: credentials.hint })
      .from(credentials)
      .where(anyOf(credentials.id, [...wanted])),
  ]);
  const bearers = new Map<string, number>();
  for (const name of [...names.values(), ...people.flatMap(({ name }) => name ?? [])]) {
    bearers.set(folded(name), (bearers.get(folded(name)) ?? 0) + 1);
  }
  const isPlain = (name: string): boolean => !exact && bearers.get(folded(name)) === 1 && !folded(name).includes("@");
  for (const { id, name, email } of people) {
    if (wanted.has(id)) names.set(id, name === null ? email : isPlain(name) ? name : `${name} (${email})`);
  }
  for (const { id, name, hint } of keys) names.set(id, name === null ? id : exact ? `${name} (…${hint})` : name);
  return names;
}
