import { type Action, startOf } from "./action";
import { stillNeeded, termsIn } from "./approvers";
import { type ActionEnvelope, type Envelope, msBetween, timeOf } from "./envelope";

/** A report that gives no time says nothing of how long a person took. */
function endWait(action: Action, decision: ActionEnvelope): void {
  const { status, since } = action.permission;
  const isTimed = decision.source !== "reported" || decision.occurred_at !== undefined;
  if (status === "awaiting" && since && isTimed) action.waitedMs ??= Math.max(0, msBetween(since, timeOf(decision)));
}

function deny(action: Action, event: Envelope<"approval.denied" | "policy.decided">): void {
  const at = timeOf(event);
  const { permission } = action;
  const byPerson = event.event_type === "approval.denied";
  if (byPerson) endWait(action, event);
  action.denial ??= { at, byPerson };
  action.decidedAt ??= at;
  permission.status = "denied";
  permission.since = at;
  permission.needsPerson ||= byPerson;
  if (byPerson) return;
  permission.rule = event.policy_rule;
  permission.cause = event.cause;
}

function askOrAllow(action: Action, event: Envelope<"policy.decided">): void {
  const asks = event.decision === "approval_required";
  action.denial = undefined;
  if (!asks) action.decidedAt ??= timeOf(event);
  action.permission = {
    status: asks ? "awaiting" : "approved",
    since: timeOf(event),
    needsPerson: asks || action.permission.needsPerson,
    rule: event.policy_rule,
    cause: event.cause,
    expiresAt: event.expires_at,
    ...termsIn(event),
    relatedKeys: event.related_keys ?? [],
  };
}

function grant(action: Action, event: Envelope<"approval.granted">): void {
  const { permission } = action;
  const approval = { by: event.approver?.id ?? "", groups: event.groups, lifts: event.lifts ?? [] };
  if (!permission.approvals.some(({ by }) => by === approval.by)) permission.approvals.push(approval);
  permission.needsPerson = true;
  permission.rule ??= event.policy_rule;
  if (event.source === "person") action.shownTwinKeys.push(...(event.related_keys ?? []));
  else if (event.expires_at || permission.status !== "awaiting") permission.expiresAt = event.expires_at;
  if (stillNeeded(permission) > 0) return;
  endWait(action, event);
  action.denial = undefined;
  action.decidedAt ??= timeOf(event);
  permission.status = "approved";
  permission.since = timeOf(event);
}

function expire(action: Action, event: Envelope<"approval.expired">): void {
  const { permission } = action;
  if (permission.status === "denied" || permission.status === "invalidated") return;
  const used = action.attempts.some((attempt) => startOf(attempt) >= (permission.since ?? ""));
  action.approvalUnused = permission.status === "approved" && !used;
  permission.status = "expired";
  if (!permission.expiresAt || timeOf(event) < permission.expiresAt) permission.expiresAt = timeOf(event);
}

/** Applies one event to the question "may it run?". */
export function evolvePermission(action: Action, event: ActionEnvelope): void {
  // Where the proposal alone could not tell what the rules make of it, the gate's first decision does.
  if (event.event_type === "policy.decided" && event.source === "gate") action.verdict ??= event.decision;
  // On a gated action a report can only deny, and a denial is final.
  const unheard = action.gated && (event.source === "reported" || action.permission.status === "denied");
  if (
    event.event_type === "approval.denied" ||
    (event.event_type === "policy.decided" && event.decision === "denied")
  ) {
    deny(action, event);
    return;
  }
  if (unheard) return;
  const { permission } = action;
  switch (event.event_type) {
    case "policy.decided":
      askOrAllow(action, event);
      break;
    case "approval.granted":
      grant(action, event);
      break;
    case "approval.withdrawn":
      permission.approvals = permission.approvals.filter(({ by }) => by !== event.by);
      permission.status = "awaiting";
      action.shownTwinKeys = permission.approvals.length > 0 ? action.shownTwinKeys : [];
      break;
    case "approval.expired":
      expire(action, event);
      break;
    case "approval.invalidated":
      permission.status = "invalidated";
      action.successorKey ??= event.successor_key;
      break;
    case "action.judged":
      if (event.as_of < (action.judgement?.as_of ?? 0)) break;
      Object.assign(action, { judgement: event, verdict: event.verdict, alertRule: event.alert_rule });
      break;
    case "action.reopened":
      action.stopped = false;
      break;
    case "tool.attempt.finished":
      if (event.decision !== "approved") break;
      action.decidedAt ??= action.at;
      if (permission.status === "undecided" || permission.status === "awaiting") permission.status = "approved";
      break;
    case "action.proposed":
    case "action.classified":
    case "action.resolved":
    case "tool.attempt.refused":
    case "tool.attempt.started":
    case "status.checked":
    case "effect.confirmed":
    case "effect.reversed":
    case "effect.retracted":
    case "receipt.issued":
      break;
    default:
      event satisfies never;
  }
}

/** The server's hash and a client's own are different things, so each is compared only with its like. */
export const HASH_FIELDS = ["input_hash", "reported_hash"] as const;
type Hashes = Pick<ActionEnvelope, (typeof HASH_FIELDS)[number]>;

export interface HashCheck {
  proposed?: Hashes;
  approved?: Hashes;
}

/** Notes when something other than what was approved is executed or refused. Runs after `evolvePermission`. */
export function trackHashes(action: Action, event: ActionEnvelope, seen: HashCheck): void {
  if (action.gated && event.source === "reported") return;
  switch (event.event_type) {
    case "action.proposed":
      seen.proposed = event;
      break;
    case "policy.decided":
    case "approval.granted":
      if (action.permission.status !== "approved") break;
      seen.approved = {
        input_hash: event.input_hash ?? seen.proposed?.input_hash,
        reported_hash: event.reported_hash ?? seen.proposed?.reported_hash,
      };
      break;
    case "tool.attempt.started":
    case "tool.attempt.finished":
    case "tool.attempt.refused": {
      const saysApproved = event.event_type === "tool.attempt.finished" && event.decision === "approved";
      const approved = seen.approved ?? (saysApproved ? seen.proposed : undefined);
      action.hashMismatch ||= HASH_FIELDS.some(
        (field) => approved?.[field] !== undefined && event[field] !== undefined && approved[field] !== event[field],
      );
      break;
    }
  }
}
