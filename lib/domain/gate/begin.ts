import type { RefusalCode } from "@/sdk/src/contract";
import { type Action, type Attempt, isInDoubt, isLooping, isRead, isRunning } from "../action";
import { meets } from "../approvers";
import { addMs, type Draft, type Key, msBetween } from "../envelope";
import { pauseReason } from "../pauses";
import { declined, extend, gateEvent, type Ruling, unchanged, type World } from "./events";
import { denyingPause, isHeldByLimit, isHeldByPause, rulesOn } from "./holds";
import { backoffUntil, keyLapsedBy } from "./next";
import { type Call, isInScope } from "./policy";
import { admit, judge, OUT_OF_SCOPE, type Proposal, twinsNow } from "./propose";

/** A call that claims to be an action's own. */
export interface Claim {
  inputHash: string;
  /** The claimed input, with the calling key's scopes. */
  call: Call;
  /** The action to propose instead, if the input has changed. */
  successor(): Proposal;
}

export interface Begin extends Claim {
  attemptKey: Key;
  timeoutMs: number;
  /** The prepared `tool.attempt.started` event, with the idempotency key that the action has now. */
  started(action: Action): Draft<"tool.attempt.started">;
}

const MESSAGES: Record<RefusalCode, string> = {
  already_completed: "This action has already taken effect. Use its stored result.",
  attempt_in_progress: "Another attempt is under way, or its effect is pending. Wait for it to end.",
  check_status_first: "An earlier attempt may have taken effect. Report a status check before trying again.",
  review_required: "An earlier attempt may have taken effect and its status is unavailable. A person must resolve it.",
  superseded: "This action was replaced. Go on with its successor.",
  denied: "This action was denied. Do not run it.",
  stopped: "This action has ended. If the cause is fixed, reopen it or propose a new one.",
  payload_changed: "The input differs from the one proposed. Go on with the successor, which holds the new input.",
  approval_pending: "A person has yet to approve this action. Wait for the decision.",
  approval_expired: "The approval has expired. Reopen the action to ask again.",
  possible_duplicate: "An action just like this one has run or is running, so a person must approve this one.",
  too_early: "The destination asked for a pause. Try again after retry_after_ms.",
};

interface Objection {
  code: RefusalCode;
  /** What follows from the refusal. */
  events?: Draft[];
  message?: string;
  retryAfterMs?: number;
}

type Guard<C> = (world: World, action: Action, claim: C) => Objection | false | undefined;

const mustCheck = (action: Action): Objection => ({
  code:
    action.state === "unknown" && action.lastCheck?.status === "unavailable" ? "review_required" : "check_status_first",
});

/** What was allowed no longer is, so the gate decides afresh. */
function judgedAgain(world: World, action: Action, call: Call): Objection {
  const decided = judge(world, action, call);
  const code = decided.event.decision === "denied" ? "denied" : "approval_pending";
  return { code, events: [decided], message: `${MESSAGES[code]} ${decided.detail?.reason}` };
}

/** Ends `action` in favour of a new one, which goes to a person if the old one needed one. */
export function supersede(world: World, action: Action, successor: Proposal, code: string): Draft[] {
  const { key, events } = admit(world, successor, action.permission.needsPerson);
  const detail = { successor_id: successor.draft.detail?.action_id };
  return [gateEvent(action, "approval.invalidated", { successor_key: key, code }, detail), ...events];
}

/** The checks on any claim, in the order in which they are made. */
const CLAIM_GUARDS = {
  completed: (_, { state }) => (state === "completed" || state === "reconciled") && { code: "already_completed" },
  inProgress: (_, action) =>
    (action.state === "started" || (action.state === "pending" && !isRead(action))) && { code: "attempt_in_progress" },
  unknown: (_, action) => action.state === "unknown" && !isRead(action) && mustCheck(action),
  ended(_, { state, permission, stopped }) {
    if (permission.status === "invalidated") return { code: "superseded" };
    if (permission.status === "denied") return { code: "denied" };
    return (stopped || state === "reversed") && { code: "stopped" };
  },
  // A key without the scope is turned away, but cannot end an action that another key may rightly run.
  scope: (_, __, { call }) => !isInScope(call) && { code: "denied", message: OUT_OF_SCOPE },
  // It leaves the action as it is, to run after Resume.
  denyingPause(_, action, { call }) {
    const pause = denyingPause(action, call);
    return pause && { code: "denied", message: pauseReason(pause) };
  },
  payload(world, action, claim) {
    if (claim.inputHash === action.inputHash) return false;
    // A successor has another idempotency key, which would not cover a request that is still on its way.
    if (action.attempts.some(isInDoubt)) return mustCheck(action);
    return { code: "payload_changed", events: supersede(world, action, claim.successor(), "payload_changed") };
  },
} satisfies Record<string, Guard<Claim>>;

/** Every check before a grant, in order. Exported so that the simulator can show that each one is needed. */
export const BEGIN_GUARDS: Readonly<Record<string, Guard<Begin>>> = {
  ...CLAIM_GUARDS,
  keyLapsed: ({ now }, action, { timeoutMs }) => keyLapsedBy(action, addMs(now, timeoutMs)) && mustCheck(action),
  approval(_, { permission: { status } }) {
    if (status === "expired") return { code: "approval_expired" };
    return status !== "approved" && { code: "approval_pending" };
  },
  stricterPolicy(world, action, { call }) {
    const rules = rulesOn(world, action, call);
    const isMet = rules.decision === "approval_required" && meets(action.permission.approvals, rules);
    return rules.decision !== "approved" && !isMet && judgedAgain(world, action, call);
  },
  limit: (world, action, { call }) => isHeldByLimit(world, action, call) && judgedAgain(world, action, call),
  askingPause: (world, action, { call }) => isHeldByPause(action, call) && judgedAgain(world, action, call),
  twin(world, action, { call }) {
    const unseen = twinsNow(world, action).some(({ key }) => !action.shownTwinKeys.includes(key));
    return unseen && { code: "possible_duplicate", events: [judge(world, action, call)] };
  },
  backoff({ now }, action) {
    const until = backoffUntil(action);
    return until !== undefined && until > now && { code: "too_early", retryAfterMs: msBetween(now, until) };
  },
};

function objectTo<C extends Claim>(
  guards: Readonly<Record<string, Guard<C>>>,
  world: World,
  action: Action,
  claim: C,
): Ruling | undefined {
  for (const guard of Object.values(guards)) {
    const objection = guard(world, action, claim);
    if (!objection) continue;
    const { code, events = [], message = MESSAGES[code], retryAfterMs } = objection;
    const refusal = gateEvent(action, "tool.attempt.refused", { code, input_hash: claim.inputHash });
    const looping = isLooping(action) && events.length === 0;
    const logged = looping ? [] : [refusal, ...events];
    return { events: logged, key: action.key, refused: { code, message, retryAfterMs, looping } };
  }
  return undefined;
}

/** A proposal under an id that the gate already knows. */
export function reclaim(world: World, action: Action, claim: Claim): Ruling {
  const { scope } = CLAIM_GUARDS;
  const guardsOfSameCall: Record<string, Guard<Claim>> = action.state === "denied" ? {} : { scope };
  return (
    objectTo(claim.inputHash === action.inputHash ? guardsOfSameCall : CLAIM_GUARDS, world, action, claim) ??
    unchanged(action)
  );
}

function retryReason(action: Action, last: Attempt): string {
  if (last.ruledOut) {
    return action.lastCheck?.status === "not_found"
      ? `after a status check found no matching ${action.kind?.replaceAll("_", " ") ?? "effect"}`
      : "after a person found that the last attempt did not take effect";
  }
  if (last.result === "rejected") return "after the action was reopened";
  if (last.result === "rate_limited") return "after waiting out the destination's limit";
  return last.result === "not_accepted"
    ? "after the destination did not accept the last attempt"
    : "after a read got no answer";
}

export function begin(world: World, action: Action, request: Begin, guards = BEGIN_GUARDS): Ruling {
  if (!action.gated) return declined(action, "not_proposed", "This action was only reported. Propose it first.");
  const same = action.attempts.find(({ key }) => key === request.attemptKey);
  const stillHeld = action.state === "started" && same?.source === "gate" && isRunning(same);
  const sameClaim = request.inputHash === action.inputHash && isInScope(request.call);
  if (stillHeld && sameClaim) return unchanged(action);

  const objection = objectTo(guards, world, action, request);
  if (objection) return objection;
  if (same) return declined(action, "attempt_ended", "That attempt has ended. Begin again with a new attempt_id.");
  const last = action.attempts.at(-1);
  const prepared = request.started(action);
  const started = last ? extend(prepared, {}, { retry_reason: retryReason(action, last) }) : prepared;
  return { events: [started], key: action.key };
}
