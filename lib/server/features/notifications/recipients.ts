import type { Action } from "@/lib/domain/action";
import { type Approver, lacksApprovers, mayApprove } from "@/lib/domain/approvers";
import { isMail } from "@/lib/domain/notifications/channels";
import type { NoticeType } from "@/lib/domain/notifications/notice";
import { approverOf } from "@/lib/server/core/gate/people";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { listMembers, type Member } from "../access/roster";
import type { Destination } from "./store";

function concerned(workspace: Workspace, members: Member[], type: NoticeType, action: Action | undefined): Member[] {
  const admins = members.filter(({ roles }) => roles.includes("admin"));
  const approvers = members.filter(({ roles }) => roles.includes("approver"));
  if (type.startsWith("pause.")) return [...approvers, ...admins];
  if (!action || !type.startsWith("approval.")) return admins;
  const escalated = type === "approval.escalated";
  const now = (escalated && action.permission.escalation?.at) || currentTime();
  const asApprover = (member: Member): Approver => approverOf({ ...member, workspace });
  const able = approvers.filter((member) => mayApprove(action, asApprover(member), now));
  const isStuck = able.length === 0 || lacksApprovers(action, approvers.map(asApprover), now);
  return escalated || isStuck ? [...able, ...admins] : able;
}

/** Tells who gets each notice: addresses for e-mail, and a single null for a channel that has none. */
export type Recipients = (type: NoticeType, action?: Action) => (string | null)[];

export async function recipientsOf(workspace: Workspace, { channel, recipients }: Destination): Promise<Recipients> {
  if (!isMail(channel)) return () => [null];
  if (recipients.length > 0) return () => recipients;
  const members = (await listMembers(operator(workspace, "system"))).filter(({ status }) => status !== "disabled");
  return (type, action) => [...new Set(concerned(workspace, members, type, action).map(({ email }) => email))];
}
