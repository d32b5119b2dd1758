import { type Sql, sql } from "@/db/client";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { Refusal } from "@/lib/server/platform/errors";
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
}

/** Stores a one-time link and returns its address. A person's earlier links to this workspace stop working. */
export async function issueLink(tx: Sql, caller: Caller, userId: string | null): Promise<string> {
  const secret = newBearerSecret("dbl");
  await tx`
    delete from sign_in_links
    where expires_at < now() or (workspace_id = ${caller.workspace.id} and user_id = ${userId})`;
  await tx`
    insert into sign_in_links (hash, workspace_id, user_id, by_operator, expires_at)
    values (${hashOfSecret(secret)}, ${caller.workspace.id}, ${userId}, ${caller.kind === "operator"},
            now() + make_interval(days => ${LINK_DAYS}))`;
  return new URL(`/welcome/${secret}`, config().publicUrl).href;
}

/** An admin's link must not hand them an account that reaches beyond their workspace. */
async function reachesElsewhere(db: Sql, userId: string, workspace: Workspace): Promise<boolean> {
  const [row] = await db`
    select from users u
    where u.id = ${userId} and (u.sso_subject is not null or exists (
      select from members m join workspaces w on w.id = m.workspace_id
      where m.user_id = u.id and m.joined and w.id <> ${workspace.id} and not w.sample))`;
  return row !== undefined;
}

/** What a link would do if it were used now. Undefined if it is unknown, used or expired. */
export async function findLink(secret: string, db: Sql = sql()): Promise<SignInLink | undefined> {
  const [row] = await db<(Workspace & Pick<SignInLink, "user" | "byOperator">)[]>`
    select w.id, w.name, w.log_id, w.sample, l.by_operator,
           (select json_build_object('id', id, 'email', email, 'name', name) from users where id = l.user_id) as user
    from sign_in_links l join workspaces w on w.id = l.workspace_id
    where l.hash = ${hashOfSecret(secret)} and l.expires_at > now()`;
  if (!row || (!row.user && (await hasUsers(db)))) return undefined;
  const { user, byOperator, ...workspace } = row;
  const setsPassword = !user || byOperator || !(await reachesElsewhere(db, user.id, workspace));
  return { workspace, user, byOperator, setsPassword };
}

/** A fresh link for a member who lost their invitation or their password. */
export async function createSignInLink(caller: Caller, email: string): Promise<string> {
  authorize(caller, "workspace:manage");
  return await change(caller, async (book) => {
    const { id, status } = await activeMember(book.tx, caller.workspace, email);
    if (caller.kind !== "operator" && status === "active" && (await reachesElsewhere(book.tx, id, caller.workspace))) {
      const message = `This account is also used outside this workspace, so only the operator can reset its password, with \`deedbook user link\`.`;
      throw new Refusal(403, "shared_account", message);
    }
    book.append(staffEvent(caller, "member.changed", { data: { change: "link_made", user_id: id } }));
    return await issueLink(book.tx, caller, id);
  });
}
