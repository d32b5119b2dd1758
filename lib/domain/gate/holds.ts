import type { Action } from "../action";
import { type Approval, meets } from "../approvers";
import type { Draft, Time } from "../envelope";
import type { Need } from "../history/needs";
import { type Bucket, bucketOf, type Call as Counted, type TotalQuestion } from "../limits/buckets";
import { decisionOf, holding, judgeLimits, type Standing, totalsForRules } from "../limits/judge";
import type { Limit } from "../limits/schema";
import { outcomeOf } from "../limits/terms";
import { type LimitRecord, limitRecords, withLimits } from "../limits/verdict";
import { countsFrom, holdOf, type Pause, type Pauses, pauseReason, pausesOn } from "../pauses";
import type { Policy } from "../policy";
import { blanksOf } from "../rules";
import type { Template } from "../template";
import type { World } from "./events";
import { type Call, policyOn } from "./policy";

// Rules judge a call by itself. Limits and pauses can hold back one that the rules allow.

/** The limits and pauses in force. */
export interface Holds {
  limits: readonly Limit[];
  limitMessages: ReadonlyMap<string, Template>;
  pauses: Pauses;
}

const questionOn = ({ pauses }: Holds, limit: Limit, bucket: Bucket, call: Counted, now: Time): TotalQuestion => ({
  limit,
  bucket,
  since: countsFrom(pauses, limit, bucket, Date.parse(now)),
  conversationKey: call.conversationKey,
});

export const totalQuestions = (holds: Holds, call: Counted, now: Time): TotalQuestion[] =>
  holds.limits.flatMap((limit) => {
    const bucket = bucketOf(limit, call);
    return bucket ? questionOn(holds, limit, bucket, call, now) : [];
  });

/** The history that `standingsOn` reads. */
export const totalNeeds = (action: Action, { holds }: Call, now: Time): Need[] =>
  totalQuestions(holds, action, now).map((question) => ({ type: "total", of: action, ...question }));

export const standingsOn = (world: World, action: Action, { holds }: Call): Standing[] =>
  judgeLimits(holds.limits, action, (limit, bucket) =>
    world.total({ type: "total", of: action, ...questionOn(holds, limit, bucket, action, world.now) }),
  );

/** What the rules alone say. They may read the totals. */
export function rulesOn(world: World, action: Action, call: Call): Policy {
  const readsTotals = call.tool?.reads("totals");
  return policyOn(world, action, call, readsTotals ? totalsForRules(standingsOn(world, action, call)) : undefined);
}

export interface Judgement extends Policy {
  standings: Standing[];
  limits: LimitRecord[];
  /** The limits and pauses that ask for a person. */
  heldBy: string[];
}

/** The strictest of what the rules, the limits and the pauses say. */
export function judgementOn(world: World, action: Action, call: Call): Judgement {
  const { tool, input, seen, holds } = call;
  const standings = standingsOn(world, action, call);
  const messageOf = (id: string): string | undefined =>
    holds.limitMessages.get(id)?.fill(blanksOf(tool, { input, call: seen, agent: action.agent, now: action.at }));
  const policy = withLimits(rulesOn(world, action, call), standings, action.amount, messageOf);
  const pauses = pausesOn(holds.pauses.inForce, action);
  const heldBy = new Set([...holding(standings).map(({ limit }) => limit.id), ...pauses.map(holdOf)]);
  const judgement = { ...policy, standings, limits: limitRecords(standings), heldBy: [...heldBy] };

  const [pause] = pauses;
  if (!pause || policy.cause === "out_of_scope") return judgement;
  const decision = pause.then === "deny" ? "denied" : "approval_required";
  // A pause that only asks leaves the word to whatever else denies the call, or asks for a reason of its own.
  const isOutspoken = policy.decision === "denied" || (policy.decision === decision && policy.cause !== "review_mode");
  if (decision !== "denied" && isOutspoken) return judgement;
  return { ...judgement, decision, cause: "paused", rule: pause.limit?.id, message: pauseReason(pause) };
}

export const denyingPause = (action: Action, { holds }: Call): Pause | undefined =>
  pausesOn(holds.pauses.inForce, action).find(({ then }) => then === "deny");

/** Everyone who approved saw it holding the action. */
const isLifted = (approvals: readonly Approval[], hold: string): boolean =>
  approvals.length > 0 && approvals.every(({ lifts }) => lifts.includes(hold));

/** A limit holds the action, and its approvals do not lift that limit. */
export function isHeldByLimit(world: World, action: Action, call: Call): boolean {
  const { approvals } = action.permission;
  return holding(standingsOn(world, action, call)).some((standing) => {
    const { id, approvers = 1, group } = standing.limit;
    const isAllowed = isLifted(approvals, id) && meets(approvals, { approvers, groups: group ? [group] : [] });
    return decisionOf(standing) === "denied" || !isAllowed;
  });
}

export const isHeldByPause = (action: Action, { holds }: Call): boolean =>
  pausesOn(holds.pauses.inForce, action).some((pause) => !isLifted(action.permission.approvals, holdOf(pause)));

/** The limits that a decision found passed, and that pause. A call that was denied anyway trips none. */
export function trippedBy({ event }: Draft, limits: readonly Limit[]): Limit[] {
  if (event.event_type !== "policy.decided" || event.decision !== "approval_required") return [];
  const isPassed = (id: string): boolean =>
    event.limits?.some((one) => one.id === id && one.passed && !one.shadow) ?? false;
  return limits.filter((limit) => outcomeOf(limit) === "pause" && isPassed(limit.id));
}
