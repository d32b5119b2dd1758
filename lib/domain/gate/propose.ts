import { type Action, isRead } from "../action";
import { escalatesAt } from "../approvers";
import { addMs, type Cause, type Draft, type Time } from "../envelope";
import { foldAction } from "../fold";
import type { Policy } from "../policy";
import { liveTwins, recentDenials } from "../twins";
import { gateEvent, type Ruling, type World } from "./events";
import { judgementOn } from "./holds";
import type { Call } from "./policy";

/** A prepared `action.proposed` event, with its call. */
export interface Proposal {
  draft: Draft<"action.proposed">;
  call: Call;
  /** Kept by `asProposed`. */
  folded?: Action;
}

const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

/** What a verdict rested on, and what it would have been, as an event keeps it. */
export const groundsOf = ({ version, shadow, read }: Pick<Policy, "version" | "shadow" | "read">) => ({
  fields: {
    policy_version: String(version),
    shadow: unlessEmpty(shadow),
    fact_seqs: unlessEmpty(read.flatMap(({ seqs }) => seqs)),
  },
  detail: { record: unlessEmpty(read) },
});

export const OUT_OF_SCOPE = "The agent does not hold the scope that this tool needs.";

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
  out_of_scope: () => OUT_OF_SCOPE,
  paused: () => "Such calls are paused.",
  limit: ({ rule }) => `The limit "${rule}" holds this call.`,
  twin: () => "An action just like it is running, has an unknown outcome, or has already taken effect.",
  similar_to_denied: () => "A similar action was just denied in this conversation.",
  predecessor: () => "It follows a request that needed a person.",
};

export const reasonFor = (policy: Policy): string => policy.message ?? REASONS[policy.cause](policy);

/** The action that a proposal would make now. Declaring its needs and deciding on it both ask, so the answer is kept. */
export function asProposed(proposal: Omit<Proposal, "call">, now: Time): Action {
  if (proposal.folded?.at === now) return proposal.folded;
  const envelope = { ...proposal.draft.event, seq: Number.MAX_SAFE_INTEGER, occurred_at: now, recorded_at: now };
  proposal.folded = foldAction([envelope]);
  return proposal.folded;
}

export function twinsNow(world: World, action: Action): Action[] {
  const { now } = world;
  return isRead(action) ? [] : liveTwins(action, world.recall({ type: "live twins", of: action, now }), now);
}

function denialsNow(world: World, action: Action): Action[] {
  const { now } = world;
  return isRead(action) ? [] : recentDenials(action, world.recall({ type: "recent denials", of: action, now }), now);
}

/** The gate's decision on an action. Whatever the rules allow, it asks a person if there is cause for doubt. */
export function judge(world: World, action: Action, call: Call, needsPerson = false): Draft<"policy.decided"> {
  const policy = judgementOn(world, action, call);
  const twins = twinsNow(world, action);
  const denied = denialsNow(world, action);
  let doubt: Cause | undefined;
  if (twins.length > 0) doubt = "twin";
  else if (denied.length > 0) doubt = "similar_to_denied";
  else if (needsPerson) doubt = "predecessor";

  const ruled: Policy =
    policy.decision === "approved" && doubt
      ? { ...policy, decision: "approval_required", cause: doubt, rule: undefined, message: undefined }
      : policy;
  const related = [...twins, ...denied].map(({ key }) => key);
  const expiresAt = addMs(world.now, ruled.expiresInS * 1000);
  const { escalateTo: to, escalateAfterS } = ruled;
  const request = ruled.decision === "approval_required" && {
    approvers: ruled.approvers,
    approver_groups: unlessEmpty(ruled.groups),
    escalation:
      to && ruled.groups.length > 0 ? { to, at: escalatesAt(world.now, expiresAt, escalateAfterS) } : undefined,
    expires_at: expiresAt,
    related_keys: unlessEmpty(related),
    held_by: unlessEmpty(policy.heldBy),
  };
  const limits = unlessEmpty(policy.limits);
  const fields = { decision: ruled.decision, cause: ruled.cause, policy_rule: ruled.rule, limits, ...request };
  const grounds = groundsOf(policy);
  const reason = ruled.decision === "approved" ? undefined : reasonFor(ruled);
  return gateEvent(
    action,
    "policy.decided",
    { ...fields, ...grounds.fields, alert_rule: policy.alert ? policy.rule : undefined },
    { ...grounds.detail, reason },
  );
}

export function admit(world: World, proposal: Proposal, needsPerson = false): Ruling {
  const { draft, call } = proposal;
  const action = asProposed(proposal, world.now);
  return { events: [draft, judge(world, action, call, needsPerson)], key: action.key };
}
