import type { Approver } from "@/lib/domain/approvers";
import { approverOf } from "@/lib/server/core/gate/people";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { listMembers } from "./roster";

export async function approversOf(workspace: Workspace): Promise<Approver[]> {
  const members = await listMembers(operator(workspace, "system"));
  return members
    .filter(({ roles, status }) => roles.includes("approver") && status !== "disabled")
    .map((member) => approverOf({ ...member, workspace }));
}
