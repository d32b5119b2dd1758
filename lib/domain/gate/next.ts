import { LIMITS, type Next } from "@/sdk/src/contract";
import { type Action, isInDoubt, isRead, isRunning } from "../action";
import { addMs, type Draft, hasPassed, isAhead, type Time } from "../envelope";
import { gateEvent } from "./events";

/** An attempt was ruled out only because of its key, and the destination will have dropped that key by `time`. */
export const keyLapsedBy = (action: Action, time: Time): boolean =>
  action.attempts.some((attempt) => isInDoubt(attempt) && hasPassed(attempt.safeUntil, time));

export const backoffUntil = (action: Action): Time | undefined => action.attempts.at(-1)?.retryAt;

/** What the executor should do now. */
export function nextStep(action: Action, now: Time): Next {
  const retryOrWait = isAhead(backoffUntil(action), now) ? "wait" : "retry";
  const unlessKeyLapsed = (step: Next): Next =>
    keyLapsedBy(action, addMs(now, LIMITS.defaultLeaseMs)) ? "check_status" : step;
  switch (action.state) {
    case "completed":
    case "reconciled":
      return "done";
    case "started":
      return "wait";
    case "pending":
    case "unknown":
      if (isRead(action)) return retryOrWait;
      return action.lastCheck?.status === "unavailable" ? "review" : "check_status";
    case "awaiting_approval":
      return "await_approval";
    case "failed":
      if (action.stopped) return "stop";
      return unlessKeyLapsed(retryOrWait);
    case "approved":
    case "proposed":
      return unlessKeyLapsed("begin");
    default:
      return "stop";
  }
}

/** An approval's deadline matters only while the action could still begin under it. */
function approvalDeadline(action: Action): Time | undefined {
  const retriable = action.state === "failed" || (isRead(action) && ["unknown", "pending"].includes(action.state));
  const couldBegin = action.state === "approved" || (retriable && !action.stopped);
  return couldBegin || action.state === "awaiting_approval" ? action.permission.expiresAt : undefined;
}

/** When the clock alone will next change a gated action. */
export function dueAt(action: Action): Time | undefined {
  if (!action.gated) return undefined;
  const leases = action.attempts.filter(isRunning).flatMap((attempt) => attempt.leaseUntil ?? []);
  return leases.sort()[0] ?? approvalDeadline(action);
}

/** The events that passed deadlines call for. Every command applies them first, so none depends on a sweep. */
export function lapses(action: Action, now: Time): Draft[] {
  if (!action.gated) return [];
  const drafts: Draft[] = action.attempts
    .filter((attempt) => isRunning(attempt) && !isAhead(attempt.leaseUntil, now))
    .map(({ key }) =>
      gateEvent(action, "tool.attempt.finished", { attempt_key: key, result: "timeout_unknown", lease_ran_out: true }),
    );
  const deadline = approvalDeadline(action);
  if (deadline && deadline <= now) drafts.push(gateEvent(action, "approval.expired", { expires_at: deadline }));
  return drafts;
}
