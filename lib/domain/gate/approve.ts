import { type Action, isInDoubt, startOf } from "../action";
import type { Author, Draft, Key } from "../envelope";
import { supersede } from "./begin";
import { declined, extend, gateEvent, type Ruling, unchanged, type World } from "./events";
import { needsNewKey } from "./key-round";
import { type Call, isInScope, policyOn } from "./policy";
import { judge, OUT_OF_SCOPE, type Proposal, twinsNow } from "./propose";

export interface Approver {
  id: string;
  /** The digests of their id and e-mail address, to compare with `on_behalf_of`. */
  identityKeys: readonly Key[];
}

export interface Vote {
  approver: Approver;
  /** The hash that was on screen. */
  inputHash: string;
  /** The twins that were on screen as live. Without it, those that the request named. */
  seenKeys?: readonly Key[];
  /** The prepared `approval.granted` or `approval.denied` event. */
  draft: Draft<"approval.granted" | "approval.denied">;
}

/** Why this person cannot decide this action now, if they cannot. Screens show the same words. */
export function whyNotDecide(action: Action, approver: Approver): { code: string; message: string } | undefined {
  if (!action.gated) return { code: "not_proposed", message: "This action was only reported, so nothing awaits you." };
  if (action.state === "expired") return { code: "approval_expired", message: "This request has expired." };
  if (action.state === "superseded")
    return { code: "superseded", message: "This request was replaced by a newer one." };
  if (action.state !== "awaiting_approval") {
    return { code: "already_decided", message: `This request is already ${action.state.replace("_", " ")}.` };
  }
  if (action.onBehalfKeys.some((key) => approver.identityKeys.includes(key))) {
    return { code: "own_request", message: "This runs on your behalf, so someone else decides." };
  }
  return undefined;
}

function objectToVote(action: Action, { approver, inputHash }: Vote): Ruling | undefined {
  if (action.gated && inputHash !== action.inputHash) {
    return declined(action, "payload_changed", "The hash is not this action's. Look at the request again.");
  }
  const reason = whyNotDecide(action, approver);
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

export function vote(world: World, action: Action, ballot: Vote): Ruling {
  const { approver, draft, inputHash } = ballot;
  const { permission } = action;
  const approves = draft.event.event_type === "approval.granted";
  const holds = permission.status === "awaiting" || permission.status === "approved";
  const repeated = approves && holds && inputHash === action.inputHash && permission.approvers.includes(approver.id);
  if (repeated) return unchanged(action);

  const objection = objectToVote(action, ballot);
  if (objection) return objection;

  const accepted = approves ? acceptedTwins(world, action, ballot) : [];
  const terms = approves && {
    expires_at: permission.expiresAt,
    related_keys: accepted.length > 0 ? accepted : undefined,
  };
  const cast = extend(draft, { input_hash: inputHash, policy_rule: permission.rule, ...terms });
  return { events: [cast], key: action.key };
}

/** An edit is a successor that meets the policy again. If that asks a person, the editor's approval counts as one. */
export function editAndApprove(world: World, action: Action, ballot: Vote, successor: Proposal): Ruling {
  const objection = objectToVote(action, ballot);
  if (objection) return objection;
  if (action.attempts.some(isInDoubt)) {
    return declined(
      action,
      "check_status_first",
      "An earlier attempt may still take effect, so this cannot be edited.",
    );
  }
  const events = supersede(world, action, successor, "edited");
  const { action_key: key, input_hash } = successor.draft.event;
  const request = events.at(-1)?.event;
  if (request?.event_type !== "policy.decided" || request.decision !== "approval_required") return { events, key };
  // Twins of the edited call were not on screen, so the editor must see them before approving it.
  if (request.related_keys?.some((related) => !ballot.seenKeys?.includes(related))) return { events, key };
  const { expires_at, policy_rule, related_keys } = request;
  return {
    events: [...events, extend(ballot.draft, { action_key: key, input_hash, expires_at, policy_rule, related_keys })],
    key,
  };
}

export function canWithdraw(action: Action, approverId: string): boolean {
  const { status, approvers, since = "" } = action.permission;
  const begun = status === "approved" && action.attempts.some((attempt) => startOf(attempt) >= since);
  return action.gated && (status === "approved" || status === "awaiting") && approvers.includes(approverId) && !begun;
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
  const policy = policyOn(world, action, call);
  const reopened = gateEvent(action, "action.reopened", { ...by, ...(needsNewKey(action) && { new_key: true }) });
  return { events: [reopened, judge(world, action, policy, action.permission.needsPerson)], key: action.key };
}
