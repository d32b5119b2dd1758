import { type Action, isInDoubt, type Permission, startOf } from "../action";
import { type Approver, hasApproved, standsFor, standsForWanted, termsIn, wantedGroups } from "../approvers";
import { type Author, type Draft, hasPassed, type Key, type Time } from "../envelope";
import { pauseReason } from "../pauses";
import { listedWithOr, spaced } from "../words";
import { supersede } from "./begin";
import { declined, extend, gateEvent, type Refused, type Ruling, unchanged, type World } from "./events";
import { denyingPause } from "./holds";
import { needsNewKey } from "./key-round";
import { type Call, isInScope } from "./policy";
import { judge, OUT_OF_SCOPE, type Proposal, twinsNow } from "./propose";

export interface Vote {
  approver: Approver;
  /** The hash that was on screen. */
  inputHash: string;
  /** The twins that were on screen as live. Without it, those that the request named. */
  seenKeys?: readonly Key[];
  /** The limits and pauses that were on screen as holding it. Without it, those that the request named. */
  seenHolds?: readonly string[];
  /** The prepared `approval.granted` or `approval.denied` event. */
  draft: Draft<"approval.granted" | "approval.denied">;
}

type Reason = Pick<Refused, "code" | "message">;

/** Why this person cannot decide this action now, if they cannot. Screens show the same words. */
function whyNotDecide(action: Action, approver: Approver): Reason | undefined {
  if (!action.gated) return { code: "not_proposed", message: "This action was only reported, so nothing awaits you." };
  if (action.state === "expired") return { code: "approval_expired", message: "This request has expired." };
  if (action.state === "superseded")
    return { code: "superseded", message: "This request was replaced by a newer one." };
  if (action.state === "started") {
    return { code: "already_decided", message: "This action has begun, so it is too late to stop it." };
  }
  if (action.state !== "awaiting_approval") {
    const standing = action.attempts.length > 0 ? "has already been tried" : `is already ${spaced(action.state)}`;
    return { code: "already_decided", message: `This request ${standing}.` };
  }
  if (action.onBehalfKeys.some((key) => approver.identityKeys.includes(key))) {
    return { code: "own_request", message: "This runs on your behalf, so someone else decides." };
  }
  return undefined;
}

/** Any approver can stop an action until it begins, whoever allowed it. */
export const whyNotDeny = (action: Action, approver: Approver): Reason | undefined =>
  action.gated && action.state === "approved" ? undefined : whyNotDecide(action, approver);

/** Why this person cannot approve it now, if they cannot. One outside its groups can still deny it. */
export function whyNotApprove(action: Action, approver: Approver, now: Time): Reason | undefined {
  const reason = whyNotDecide(action, approver);
  if (reason || standsForWanted(action.permission, approver, now)) return reason;
  const groups = listedWithOr(wantedGroups(action.permission));
  return { code: "not_in_group", message: `Only a member of ${groups} can approve this. You can still deny it.` };
}

function objectToVote({ now }: World, action: Action, { approver, inputHash, draft }: Vote): Ruling | undefined {
  if (action.gated && inputHash !== action.inputHash) {
    return declined(action, "payload_changed", "The hash is not this action's. Look at the request again.");
  }
  const approves = draft.event.event_type === "approval.granted";
  const reason = approves ? whyNotApprove(action, approver, now) : whyNotDeny(action, approver);
  return reason && declined(action, reason.code, reason.message);
}

/**
 * The twins that an approval accepts. One that had paid nothing when the approver looked is not among them, and will
 * stop the action if it comes to life again.
 */
function acceptedTwins(world: World, action: Action, { seenKeys }: Vote): Key[] {
  const { relatedKeys, since = world.now } = action.permission;
  const isAsNamed = ({ key, attempts }: Action): boolean =>
    relatedKeys.includes(key) && attempts.every((attempt) => attempt.source !== "gate" || startOf(attempt) <= since);
  const wasSeen = (twin: Action): boolean => (seenKeys ? seenKeys.includes(twin.key) : isAsNamed(twin));
  return twinsNow(world, action).flatMap((twin) => (wasSeen(twin) ? twin.key : []));
}

/** Whom an approval speaks for, and what it lifts. */
const weightOf = (permission: Permission, approver: Approver, seenHolds: readonly string[], now: Time) => ({
  groups: standsFor(permission, approver.groups, now),
  lifts: seenHolds.length > 0 ? [...seenHolds] : undefined,
});

export function vote(world: World, action: Action, ballot: Vote): Ruling {
  const { approver, draft, inputHash } = ballot;
  const { permission } = action;
  const approves = draft.event.event_type === "approval.granted";
  const holds = permission.status === "awaiting" || permission.status === "approved";
  const repeated = approves && holds && inputHash === action.inputHash && hasApproved(permission, approver.id);
  if (repeated) return unchanged(action);

  const objection = objectToVote(world, action, ballot);
  if (objection) return objection;

  const accepted = approves ? acceptedTwins(world, action, ballot) : [];
  const terms = approves && {
    ...weightOf(permission, approver, ballot.seenHolds ?? permission.heldBy, world.now),
    expires_at: permission.expiresAt,
    related_keys: accepted.length > 0 ? accepted : undefined,
  };
  const cast = extend(draft, { input_hash: inputHash, policy_rule: permission.rule, ...terms });
  return { events: [cast], key: action.key };
}

/** An edit is a successor that meets the policy again. If that asks a person, the editor's approval counts as one. */
export function editAndApprove(world: World, action: Action, ballot: Vote, successor: Proposal): Ruling {
  const objection = objectToVote(world, action, ballot);
  if (objection) return objection;
  if (action.attempts.some(isInDoubt)) {
    return declined(
      action,
      "check_status_first",
      "An earlier attempt may still take effect, so this cannot be edited.",
    );
  }
  const pause = denyingPause(action, successor.call);
  if (pause) return declined(action, "denied", pauseReason(pause));
  const events = supersede(world, action, successor, "edited");
  const { action_key: key, input_hash } = successor.draft.event;
  const request = events.at(-1)?.event;
  if (request?.event_type !== "policy.decided" || request.decision !== "approval_required") return { events, key };
  // Twins of the edited call were not on screen, so the editor must see them before approving it.
  if (request.related_keys?.some((related) => !ballot.seenKeys?.includes(related))) return { events, key };
  // So too with a limit that the edit passes, and the edit may call for another group.
  const seenHolds = ballot.seenHolds ?? action.permission.heldBy;
  const asked = { ...action.permission, ...termsIn(request) };
  // An escalation of the request that was edited carries over, or those who stepped in could not edit.
  if (hasPassed(action.permission.escalation?.at, world.now)) asked.escalation = action.permission.escalation;
  if (asked.heldBy.some((hold) => !seenHolds.includes(hold)) || !standsForWanted(asked, ballot.approver, world.now)) {
    return { events, key };
  }
  const { expires_at, policy_rule, related_keys } = request;
  const weight = weightOf(asked, ballot.approver, asked.heldBy, world.now);
  const granted = extend(ballot.draft, {
    action_key: key,
    input_hash,
    expires_at,
    policy_rule,
    related_keys,
    ...weight,
  });
  return { events: [...events, granted], key };
}

export function canWithdraw(action: Action, approverId: string): boolean {
  const { status, since = "" } = action.permission;
  const begun = status === "approved" && action.attempts.some((attempt) => startOf(attempt) >= since);
  return (
    action.gated &&
    (status === "approved" || status === "awaiting") &&
    hasApproved(action.permission, approverId) &&
    !begun
  );
}

export function withdraw(action: Action, withdrawn: Draft<"approval.withdrawn">): Ruling {
  if (canWithdraw(action, withdrawn.event.by ?? "")) return { events: [withdrawn], key: action.key };
  return declined(
    action,
    "cannot_withdraw",
    "You can withdraw only your own approval, and only until the action begins.",
  );
}

/** Asks afresh about an expired or stopped action. */
export function reopen(world: World, action: Action, call: Call, by?: Author): Ruling {
  if (!action.gated || !(action.state === "expired" || (action.state === "failed" && action.stopped))) {
    return declined(
      action,
      "cannot_reopen",
      `Only an expired or stopped action can be reopened. This one is ${action.state}.`,
    );
  }
  if (!isInScope(call)) return declined(action, "denied", OUT_OF_SCOPE);
  const pause = denyingPause(action, call);
  if (pause) return declined(action, "denied", pauseReason(pause));
  const reopened = gateEvent(action, "action.reopened", { ...by, ...(needsNewKey(action) && { new_key: true }) });
  return { events: [reopened, judge(world, action, call, action.permission.needsPerson)], key: action.key };
}
