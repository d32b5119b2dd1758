import type { Action, Permission } from "./action";
import { addMs, hasPassed, type Key, type LogEvent, msBetween, type Time } from "./envelope";

/** One person's yes. */
export interface Approval {
  by: string;
  /** The groups that it stands for. Undefined for one that was given before groups bound, which stands for all. */
  groups?: string[];
  /** The limits and pauses that were on their card as holding the action. */
  lifts: string[];
}

/** Who must agree. */
export interface Terms {
  approvers: number;
  groups: readonly string[];
}

export interface Approver {
  id: string;
  /** The digests of their id and e-mail address, to compare with `on_behalf_of`. */
  identityKeys: readonly Key[];
  groups: readonly string[];
}

export const groupsOf = ({ approver_groups, approver_group }: LogEvent<"policy.decided">): string[] =>
  approver_groups ?? (approver_group === undefined ? [] : [approver_group]);

/** Who must agree to a request, before anyone has. */
export const termsIn = (
  request: LogEvent<"policy.decided">,
): Pick<Permission, "groups" | "escalation" | "needed" | "approvals" | "heldBy"> => ({
  groups: groupsOf(request),
  escalation: request.escalation,
  needed: request.approvers ?? 1,
  approvals: [],
  heldBy: request.held_by ?? [],
});

/** The groups that none of these approvals stands for. */
const missingGroups = (groups: readonly string[], approvals: readonly Approval[]): string[] =>
  groups.filter((group) => !approvals.some((approval) => approval.groups?.includes(group) ?? true));

export const meets = (approvals: readonly Approval[], { approvers, groups }: Terms): boolean =>
  approvals.length >= approvers && missingGroups(groups, approvals).length === 0;

/** A request with two groups needs two people, unless one is in both. */
export const stillNeeded = ({ needed, groups, approvals }: Permission): number =>
  Math.max(needed - approvals.length, missingGroups(groups, approvals).length, 0);

/** A request escalates after its tool's `escalate_after_s`, or else halfway to its deadline. */
export const escalatesAt = (asked: Time, expiresAt: Time, afterS: number | undefined): Time =>
  addMs(asked, afterS ? afterS * 1000 : msBetween(asked, expiresAt) / 2);

/** Which of the request's groups a person stands for. Once it has escalated, the group above stands for all. */
export function standsFor({ groups, escalation }: Permission, memberOf: readonly string[], now: Time): string[] {
  const isAbove = escalation && hasPassed(escalation.at, now) && memberOf.includes(escalation.to);
  return groups.filter((group) => isAbove || memberOf.includes(group));
}

/** The groups whose approval the request can still use. Empty if any approver's will do. */
export function wantedGroups({ needed, groups, approvals }: Permission): string[] {
  return approvals.length < needed ? groups : missingGroups(groups, approvals);
}

export function standsForWanted(permission: Permission, approver: Approver, now: Time): boolean {
  const theirs = standsFor(permission, approver.groups, now);
  return permission.groups.length === 0 || wantedGroups(permission).some((group) => theirs.includes(group));
}

export const hasApproved = ({ approvals }: Permission, id: string): boolean => approvals.some(({ by }) => by === id);

/** Whether this person's approval would bring a waiting request nearer to its end. Any approver may deny. */
export function mayApprove({ permission, onBehalfKeys }: Action, approver: Approver, now: Time): boolean {
  const isOwn = onBehalfKeys.some((key) => approver.identityKeys.includes(key));
  return !isOwn && !hasApproved(permission, approver.id) && standsForWanted(permission, approver, now);
}

/** The groups for which the request waits in vain, since none of the workspace's approvers could approve for them. */
export function unstaffedGroups(action: Action, approvers: readonly Approver[], now: Time): string[] {
  const { permission } = action;
  const able = approvers.filter((approver) => mayApprove(action, approver, now));
  if (able.length === 0) return wantedGroups(permission);
  const staffed = able.flatMap(({ groups }) => standsFor(permission, groups, now));
  return missingGroups(permission.groups, permission.approvals).filter((group) => !staffed.includes(group));
}

/** How many more approvers the workspace would need, for the request to get all of its approvals. */
export function approversShort(action: Action, approvers: readonly Approver[], now: Time): number {
  const { needed, approvals, escalation } = action.permission;
  // The group above will help out in time, so it counts already.
  const then = escalation && !hasPassed(escalation.at, now) ? escalation.at : now;
  return Math.max(needed - approvals.length - approvers.filter((one) => mayApprove(action, one, then)).length, 0);
}

/** Whether the request waits in vain unless an admin adds an approver. */
export const lacksApprovers = (action: Action, approvers: readonly Approver[], now: Time): boolean =>
  approversShort(action, approvers, now) > 0 || unstaffedGroups(action, approvers, now).length > 0;
