import { and, eq, gt, gte, isNotNull, isNull, lt, ne, or, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { members, type Proof, secondFactors, sessions, users } from "@/db/schema/access";
import { settings } from "@/db/schema/settings";
import { WORKSPACE, workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, installStore, type Store } from "@/db/store";
import type { PersonCaller } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { endSessions } from "./accounts";
import { hasAccess } from "./columns";
import { isRequirement } from "./factor-policy";
import { newBearerSecret } from "./secrets";

export const SESSION_SECONDS = 7 * 24 * 3600;

/** Groups are read only at sign-in, so these sessions are short. */
const COMPANY_SESSION_SECONDS = 12 * 3600;

/** Decided by the public address, not the request, so that it holds behind a proxy that ends TLS. */
export const isSecure = (): boolean => config().publicUrl.startsWith("https:");

export const sessionCookieName = (): string => `${isSecure() ? "__Host-" : ""}deedbook.session`;

export async function startSession(
  userId: string,
  proof: Proof = "password",
  store: Store = installStore(),
): Promise<string> {
  const id = newBearerSecret("ses");
  const seconds = proof === "company" ? COMPANY_SESSION_SECONDS : SESSION_SECONDS;
  await endSessions(store, userId, lt(sessions.expiresAt, sql`now()`));
  await store.insert(sessions).values({ id, userId, proof, expiresAt: sql`now() + make_interval(secs => ${seconds})` });
  return id;
}

export async function endSession(id: string): Promise<void> {
  await installStore().delete(sessions).where(eq(sessions.id, id));
}

export interface SignedIn {
  id: string;
  userId: string;
  email: string;
  name: string | null;
  hasPassword: boolean;
  /** The person in each workspace that they can open, real workspaces first. */
  callers: PersonCaller[];
  /** The person in each workspace that stays closed until they have a second factor. These serve only to set one up. */
  awaitingFactor: PersonCaller[];
}

const install = installStore();

const membershipsOf = compiled((given: Given<{ id: string }>) =>
  query
    .select({
      ...WORKSPACE,
      userId: users.id,
      email: users.email,
      userName: users.name,
      hasPassword: sql<boolean>`${isNotNull(users.passwordHash)}`,
      roles: members.roles,
      grants: members.grants,
      groups: members.groups,
      isClosed: sql<boolean>`${and(eq(sessions.proof, "password"), isNotNull(settings.name))}`,
    })
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .leftJoin(secondFactors, eq(secondFactors.userId, sessions.userId))
    .innerJoin(everyWorkspace(members), and(eq(members.userId, sessions.userId), hasAccess))
    .innerJoin(workspaces, eq(workspaces.id, members.workspaceId))
    .leftJoin(everyWorkspace(settings), and(eq(settings.workspaceId, members.workspaceId), isRequirement))
    .where(
      and(
        eq(sessions.id, given.id),
        gt(sessions.expiresAt, sql`now()`),
        or(isNull(members.restoredAt), gte(sessions.startedAt, members.restoredAt)),
        or(isNull(secondFactors.userId), ne(sessions.proof, "password")),
      ),
    )
    .orderBy(workspaces.sample, workspaces.id),
);

/** Read afresh for each request, so that a change of role or a disabling holds at once on every node. */
export async function readSession(id: string): Promise<SignedIn | undefined> {
  const rows = await membershipsOf(install, { id });
  if (!rows[0]) return undefined;
  const { userId, email, userName: name, hasPassword } = rows[0];
  const session: SignedIn = { id, userId, email, name, hasPassword, callers: [], awaitingFactor: [] };
  for (const { roles, grants, groups, isClosed, id, name, logId, sample } of rows) {
    const workspace = { id, name, logId, sample };
    const caller: PersonCaller = { kind: "person", workspace, id: userId, email, holds: [...roles, ...grants], groups };
    (isClosed ? session.awaitingFactor : session.callers).push(caller);
  }
  return session;
}
