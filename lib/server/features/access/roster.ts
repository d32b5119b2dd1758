import { type Sql, sql } from "@/db/client";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { type Access, checked, Email } from "@/lib/server/platform/input";

export interface Member extends Access {
  /** The user's id. */
  id: string;
  email: string;
  name: string | null;
  status: "active" | "invited" | "disabled";
  fromSso: boolean;
}

const selectMembers = (db: Sql, workspace: Workspace) => db`
  select u.id, u.email, u.name, m.roles, m.grants, m.groups, m.from_sso,
         case when m.disabled_at is not null then 'disabled'
              when m.joined and coalesce(u.password_hash, u.sso_subject) is not null then 'active'
              else 'invited' end as status
  from members m join users u on u.id = m.user_id
  where m.workspace_id = ${workspace.id}`;

export async function listMembers(caller: Caller): Promise<Member[]> {
  authorize(caller, "workspace:manage");
  return await sql()<Member[]>`${selectMembers(sql(), caller.workspace)} order by m.disabled_at is not null, u.email`;
}

export async function findMember(db: Sql, workspace: Workspace, email: string): Promise<Member | undefined> {
  const [member] = await db<Member[]>`${selectMembers(db, workspace)} and u.email = ${checked(Email, email)}`;
  return member;
}

export async function activeMember(db: Sql, workspace: Workspace, email: string): Promise<Member> {
  const member = await findMember(db, workspace, email);
  if (!member) throw notFound("member");
  if (member.status === "disabled") {
    throw new Refusal(409, "member_disabled", `${member.email} is disabled here. Add them again to restore access.`);
  }
  return member;
}

/** What to call the staff that envelopes name by id: members, past or present, agents' keys and the operator. */
export async function staffNames(
  workspace: Workspace,
  ids: Iterable<string | null | undefined>,
): Promise<Map<string, string>> {
  const names = new Map([
    ["command", "The operator"],
    ["system", "Deedbook"],
  ]);
  const wanted = [...new Set(ids)].filter((id): id is string => Boolean(id));
  if (wanted.length === 0) return names;
  const rows = await sql()<{ id: string; name: string }[]>`
    select u.id, coalesce(u.name, u.email) as name
    from members m join users u on u.id = m.user_id
    where m.workspace_id = ${workspace.id} and m.user_id = any(${wanted}::text[])
    union all
    select id, coalesce(name, id) from credentials
    where workspace_id = ${workspace.id} and id = any(${wanted}::text[])`;
  for (const { id, name } of rows) names.set(id, name);
  return names;
}

/** Every workspace in which a person is not disabled. For the operator and for signing in: it crosses workspaces. */
export async function workspacesOf(email: string): Promise<Workspace[]> {
  return await sql()<Workspace[]>`
    select w.id, w.name, w.log_id, w.sample
    from users u join members m on m.user_id = u.id join workspaces w on w.id = m.workspace_id
    where u.email = ${checked(Email, email)} and m.disabled_at is null
    order by w.id`;
}

/** Whether anyone has been given a real workspace. The sample's fictional staff do not count. */
export async function hasUsers(db: Sql = sql()): Promise<boolean> {
  const rows = await db`select from members m join workspaces w on w.id = m.workspace_id where not w.sample limit 1`;
  return rows.length > 0;
}
