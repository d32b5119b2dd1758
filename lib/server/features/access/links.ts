import { and, eq, exists, gt, isNotNull, lt, ne, not, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { members, secondFactors, signInLinks, users } from "@/db/schema/access";
import { WORKSPACE, workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, installStore, type Store } from "@/db/store";
import { change } from "@/lib/server/core/write/change";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { Refusal } from "@/lib/server/platform/errors";
import { note } from "./accounts";
import { activeMember, hasUsers } from "./roster";
import { hashOfSecret, newBearerSecret } from "./secrets";

export const LINK_DAYS = 7;

export interface SignInLink {
  workspace: Workspace;
  /** Null on the link that makes the install's first user. */
  user: { id: string; email: string; name: string | null } | null;
  byOperator: boolean;
  /** False when it only invites: its holder must prove the account with the password that it already has. */
  setsPassword: boolean;
  /** A link stands in for a password, and never for a second factor. */
  needsCode: boolean;
}

/** Stores a one-time link and returns its address. A person's earlier links to this workspace stop working. */
export async function issueLink(store: Store, caller: Caller, userId: string | null): Promise<string> {
  const secret = newBearerSecret("dbl");
  await store
    .delete(signInLinks)
    .where(or(lt(signInLinks.expiresAt, sql`now()`), userId === null ? undefined : eq(signInLinks.userId, userId)));
  await store.insert(signInLinks).values({
    hash: hashOfSecret(secret),
    userId,
    byOperator: caller.kind === "operator",
    madeBy: caller.id,
    expiresAt: sql`now() + make_interval(days => ${LINK_DAYS})`,
  });
  return new URL(`/welcome/${secret}`, config().publicUrl).href;
}

/** An admin's link must not hand them an account that reaches beyond their workspace. */
function reachesElsewhere(userId: SQLWrapper | string, workspaceId: SQLWrapper | number): SQL<boolean> {
  const companyAccount = query
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.id, userId), isNotNull(users.ssoSubject)));
  const otherWorkspaces = query
    .select({ id: workspaces.id })
    .from(everyWorkspace(members))
    .innerJoin(workspaces, eq(workspaces.id, members.workspaceId))
    .where(
      and(eq(members.userId, userId), eq(members.joined, true), ne(workspaces.id, workspaceId), not(workspaces.sample)),
    );
  return sql`(${exists(companyAccount)} or ${exists(otherWorkspaces)})`;
}

const setsPassword = (): SQL<boolean> =>
  sql`(${signInLinks.byOperator} or not ${reachesElsewhere(signInLinks.userId, signInLinks.workspaceId)})`;

/** What a link would do if it were used now. Undefined if it is unknown, used or expired. */
export async function findLink(secret: string, store: Store = installStore()): Promise<SignInLink | undefined> {
  const [link] = await store
    .select({
      workspace: WORKSPACE,
      user: { id: users.id, email: users.email, name: users.name },
      byOperator: signInLinks.byOperator,
      setsPassword: setsPassword(),
      needsCode: sql<boolean>`${isNotNull(secondFactors.userId)}`,
    })
    .from(everyWorkspace(signInLinks))
    .innerJoin(workspaces, eq(workspaces.id, signInLinks.workspaceId))
    .leftJoin(users, eq(users.id, signInLinks.userId))
    .leftJoin(secondFactors, eq(secondFactors.userId, signInLinks.userId))
    .where(and(eq(signInLinks.hash, hashOfSecret(secret)), gt(signInLinks.expiresAt, sql`now()`)));
  return link && (link.user || !(await hasUsers(store))) ? link : undefined;
}

/** Ends every link that could replace this person's password. One that only invites is no way in, and stays. */
export async function endPasswordLinks(store: Store, userId: string): Promise<void> {
  await store.delete(everyWorkspace(signInLinks)).where(and(eq(signInLinks.userId, userId), setsPassword()));
}

/** A fresh link for a member who lost their invitation or their password. */
export async function createSignInLink(caller: Caller, email: string): Promise<string> {
  authorize(caller, "workspace:manage");
  return await change(caller, async (book) => {
    const { id, status } = await activeMember(book.store, email);
    const [shared] = await book.store
      .select({ id: users.id })
      .from(users)
      .where(and(eq(users.id, id), reachesElsewhere(id, caller.workspace.id)));
    if (caller.kind !== "operator" && status === "active" && shared) {
      const message = `This account is also used outside this workspace, so only the operator can reset its password, with \`deedbook user link\`.`;
      throw new Refusal(403, "shared_account", message);
    }
    note(book, caller, id, "link_made");
    return await issueLink(book.store, caller, id);
  });
}
