import { type Action, isRead } from "../action";
import { addMs, type Cause, type Draft, hasPassed, msBetween, type Time } from "../envelope";
import { foldAction } from "../fold";
import type { Policy } from "../policy";
import { liveTwins, sidesteps } from "../twins";
import { gateEvent, type Ruling, type World } from "./events";

/** A prepared `action.proposed` event, with the policy in force for its input. */
export interface Proposal {
  draft: Draft<"action.proposed">;
  policy: Policy;
}

const REASONS: Record<Cause, (policy: Policy) => string> = {
  rule: ({ rule }) => `The rule "${rule}" matched.`,
  review_mode: ({ decision }) =>
    ({
      approved: "No rule holds this call back.",
      approval_required: "This tool needs a person's approval unless a rule allows the call.",
      denied: "This tool runs only when a rule allows the call, and none does.",
    })[decision],
  rule_failed: ({ rule }) => `The rule "${rule}" could not be evaluated on this input.`,
  uncatalogued: () => "This tool is not in the catalogue.",
  out_of_scope: () => "The agent does not hold the scope that this tool needs.",
  paused: () => "This tool is paused.",
  twin: () => "An action just like it is running, has an unknown outcome, or has already taken effect.",
  similar_to_denied: () => "A similar action was just denied in this conversation.",
  predecessor: () => "It follows a request that needed a person.",
};

export const reasonFor = (policy: Policy): string => REASONS[policy.cause](policy);

export const asProposed = (draft: Draft<"action.proposed">, now: Time): Action =>
  foldAction([{ ...draft.event, seq: Number.MAX_SAFE_INTEGER, occurred_at: now, recorded_at: now }]);

function justDenied(world: World, action: Action, others: Action[]): Action[] {
  return others.filter((other) => {
    if (!other.denial || msBetween(other.denial.at, world.now) >= action.duplicateWindowS * 1000) return false;
    const askedAgain = other.denial.byPerson && other.callKey === action.callKey;
    return askedAgain || sidesteps(action, other);
  });
}

/** The gate's decision on an action. Whatever the rules allow, it asks a person if there is cause for doubt. */
export function judge(world: World, action: Action, policy: Policy, needsPerson = false): Draft<"policy.decided"> {
  const others = isRead(action) ? [] : world.around(action);
  const twins = liveTwins(action, others, world.now);
  const denied = justDenied(world, action, others);
  let doubt: Cause | undefined;
  if (twins.length > 0) doubt = "twin";
  else if (denied.length > 0) doubt = "similar_to_denied";
  else if (needsPerson) doubt = "predecessor";

  const ruled: Policy =
    policy.decision === "approved" && doubt
      ? { ...policy, decision: "approval_required", cause: doubt, rule: undefined }
      : policy;
  const related = [...twins, ...denied].map(({ key }) => key);
  const request = ruled.decision === "approval_required" && {
    approvers: ruled.approvers,
    approver_group: ruled.group,
    expires_at: addMs(world.now, ruled.expiresInS * 1000),
    related_keys: related.length > 0 ? related : undefined,
  };
  const fields = { decision: ruled.decision, cause: ruled.cause, policy_rule: ruled.rule, ...request };
  const detail = ruled.decision === "approved" ? undefined : { reason: reasonFor(ruled) };
  return gateEvent(action, "policy.decided", { ...fields, policy_version: String(policy.version) }, detail);
}

function isOpen(action: Action, now: Time): boolean {
  if (["started", "pending", "unknown"].includes(action.state)) return true;
  const waits =
    ["approved", "awaiting_approval"].includes(action.state) || (action.state === "failed" && !action.stopped);
  return waits && !hasPassed(action.permission.expiresAt, now);
}

/** With no id given, the same call is the same action while it is open, or within one trace. */
export function sameCall(world: World, fresh: Action): Action | undefined {
  if (isRead(fresh)) return undefined;
  const calls = world
    .around(fresh)
    .filter((other) => other.gated && other.callKey === fresh.callKey && other.tenantKey === fresh.tenantKey)
    .sort((a, b) => b.firstSeq - a.firstSeq);
  const inConversation = (other: Action): boolean =>
    fresh.conversationKey !== undefined && other.conversationKey === fresh.conversationKey;
  const inTrace = calls.filter((other) => other.traceKey === fresh.traceKey);
  // What already happened in this trace outranks a stray open request for the same thing.
  return (
    inTrace.find((other) => other.effects.length > 0) ??
    calls.find((other) => isOpen(other, world.now) && (inConversation(other) || inTrace.includes(other))) ??
    inTrace[0]
  );
}

export function admit(world: World, { draft, policy }: Proposal, needsPerson = false): Ruling {
  const action = asProposed(draft, world.now);
  return { events: [draft, judge(world, action, policy, needsPerson)], key: action.key };
}
