import type { Action } from "@/lib/domain/action";
import { isMail } from "@/lib/domain/notifications/channels";
import type { NoticeType } from "@/lib/domain/notifications/notice";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { listMembers, type Member } from "../access/roster";
import type { Destination } from "./store";

/** Those who could decide: not the person on whose behalf it runs, nor one who has already approved it. */
function deciders(workspace: Workspace, members: Member[], { onBehalfKeys, permission }: Action): Member[] {
  const { search } = keysOf(workspace);
  return members.filter(
    ({ id, email, roles }) =>
      roles.includes("approver") &&
      !permission.approvers.includes(id) &&
      ![id, email].some((name) => onBehalfKeys.includes(search(name))),
  );
}

function concerned(workspace: Workspace, members: Member[], type: NoticeType, action: Action | undefined): Member[] {
  const admins = members.filter(({ roles }) => roles.includes("admin"));
  if (!action || !type.startsWith("approval.")) return admins;
  const approvers = deciders(workspace, members, action);
  if (type === "approval.escalated") return [...approvers, ...admins];
  const group = approvers.filter(({ groups }) => groups.some((name) => name === action.permission.group));
  return [group, approvers, admins].find((people) => people.length > 0) ?? [];
}

/** Tells who gets each notice: addresses for e-mail, and a single null for a channel that has none. */
export type Recipients = (type: NoticeType, action?: Action) => (string | null)[];

export async function recipientsOf(workspace: Workspace, { channel, recipients }: Destination): Promise<Recipients> {
  if (!isMail(channel)) return () => [null];
  if (recipients.length > 0) return () => recipients;
  const members = (await listMembers(operator(workspace, "system"))).filter(({ status }) => status !== "disabled");
  return (type, action) => [...new Set(concerned(workspace, members, type, action).map(({ email }) => email))];
}
