import type { State } from "@/sdk/src/contract";
import { type Action, isInDoubt, isRead, sameMoney, startOf } from "./action";
import { hasPassed, type Key, msBetween, type Time } from "./envelope";
import { compareActions } from "./order";

// How one action bears on another. Each function here may be given more actions than matter, even all of them.

/** How many twins or denials are weighed, and shown to an approver: the latest of those that fit. */
export const MOST_WEIGHED = 20;

export const LIVE_STATES: ReadonlySet<State> = new Set<State>([
  "started",
  "unknown",
  "pending",
  "completed",
  "reconciled",
]);

/** It has taken effect, or still may, so that its twin would be a duplicate. */
export const isLive = (action: Action): boolean =>
  LIVE_STATES.has(action.state) || action.attempts.some(isInDoubt) || (action.gated && action.reversalUnverified);

export const hasPaid = (action: Action): boolean => action.effects.some(({ standing }) => standing);

export const wasEverUnknown = (action: Action): boolean => action.attempts.some(({ wasUnknown }) => wasUnknown);

/** Its conversation or, for an agent that names none, its trace. */
export const threadOf = (action: { conversationKey?: Key | null; traceKey?: Key | null }): Key | undefined =>
  action.conversationKey ?? action.traceKey ?? undefined;

export function lastActive(action: Action): Time {
  const attempt = action.attempts.at(-1);
  return attempt && startOf(attempt) > action.at ? startOf(attempt) : action.at;
}

const areAlike = (action: Action, other: Action): boolean =>
  action.tenantKey === other.tenantKey && action.likenesses.some((likeness) => other.likenesses.includes(likeness));

/**
 * The window is measured between the spans in which each was active, not between their proposals, or a long wait
 * for approval would let a duplicate through. `now` extends `action`'s span to a moment when it is about to run.
 */
function areTwins(action: Action, other: Action, now?: Time): boolean {
  if (action.key === other.key || !areAlike(action, other)) return false;
  if (!action.timed || !other.timed) {
    return action.conversationKey !== undefined && action.conversationKey === other.conversationKey;
  }
  const gap = Math.max(msBetween(now ?? lastActive(action), other.at), msBetween(lastActive(other), action.at), 0);
  return gap < Math.max(action.duplicateWindowS, other.duplicateWindowS) * 1000;
}

/** A pause says "not now", and nothing of what was asked, so there is nothing in it to go round. */
export const isAgainstTheDeed = ({ denial, permission }: Action): boolean =>
  denial !== undefined && (denial.byPerson || permission.cause !== "paused");

/** The gate denied it by what held at the time. The same call may fare better later, as a new action. */
export const isJudgedAfresh = ({ state, denial, permission }: Action): boolean =>
  state === "denied" && !denial?.byPerson && permission.cause !== undefined;

/** `action` goes for what `denied` was refused, in the same conversation, through another tool. */
function sidesteps(action: Action, denied: Action): boolean {
  if (!isAgainstTheDeed(denied) || isRead(action) || isRead(denied) || action.tool === undefined) return false;
  if (threadOf(action) === undefined || threadOf(action) !== threadOf(denied)) return false;
  if (action.tool === denied.tool && action.operation === denied.operation) return false;
  return (
    (action.targetKey !== undefined && action.targetKey === denied.targetKey) || sameMoney(action.amount, denied.amount)
  );
}

/** `action` is the very call that a person denied, in the same conversation. */
const asksAgain = (action: Action, denied: Action): boolean =>
  denied.denial?.byPerson === true &&
  !isRead(action) &&
  !isRead(denied) &&
  action.callKey !== undefined &&
  action.callKey === denied.callKey &&
  threadOf(action) !== undefined &&
  threadOf(action) === threadOf(denied);

/** Newest first. */
const latest = (actions: Action[]): Action[] => actions.sort((a, b) => compareActions(b, a)).slice(0, MOST_WEIGHED);

const isBefore = (other: Action, action: Action): boolean => compareActions(other, action) < 0;

export const liveTwins = (action: Action, others: readonly Action[], now: Time): Action[] =>
  latest(others.filter((other) => isLive(other) && areTwins(action, other, now)));

export const earlierTwins = (action: Action, others: readonly Action[], fits: (twin: Action) => boolean): Action[] =>
  latest(others.filter((other) => isBefore(other, action) && fits(other) && areTwins(action, other)));

/** The denials, within its window, that make the gate doubt it. */
export function recentDenials(action: Action, others: readonly Action[], now: Time): Action[] {
  const isRecent = ({ denial }: Action): boolean =>
    denial !== undefined && msBetween(denial.at, now) < action.duplicateWindowS * 1000;
  const bears = (other: Action): boolean => asksAgain(action, other) || sidesteps(action, other);
  return latest(others.filter((other) => other.key !== action.key && isRecent(other) && bears(other)));
}

/** The denials that it went round. */
export function sidesteppedDenials(action: Action, others: readonly Action[]): Action[] {
  const cameFirst = ({ timed, denial }: Action): boolean =>
    !action.timed || !timed || (denial !== undefined && denial.at <= action.at);
  return latest(others.filter((other) => isBefore(other, action) && sidesteps(action, other) && cameFirst(other)));
}

/** It is under way, or could still begin if its approval has not run out. */
export const isOpen = (action: Action): boolean =>
  isUnderWay(action) ||
  action.state === "approved" ||
  action.state === "awaiting_approval" ||
  (action.state === "failed" && !action.stopped);

const isUnderWay = ({ state }: Action): boolean => state === "started" || state === "pending" || state === "unknown";

/** When the clock alone would close an open action. */
export const closesAt = (action: Action): Time | undefined =>
  isUnderWay(action) ? undefined : action.permission.expiresAt;

/** With no id given, the same call is the same action while it is open, or within one trace. */
export function sameCall(fresh: Action, others: readonly Action[], now: Time): Action | undefined {
  if (isRead(fresh)) return undefined;
  const calls = others
    .filter((other) => other.gated && !isRead(other) && !isJudgedAfresh(other) && other.key !== fresh.key)
    .filter((other) => other.callKey === fresh.callKey && other.tenantKey === fresh.tenantKey)
    .sort((a, b) => compareActions(b, a));
  const inTrace = (other: Action): boolean => other.traceKey === fresh.traceKey;
  const inConversation = (other: Action): boolean =>
    fresh.conversationKey !== undefined && other.conversationKey === fresh.conversationKey;
  const isStillOpen = (other: Action): boolean => isOpen(other) && !hasPassed(closesAt(other), now);
  // What already happened in this trace outranks a stray open request for the same thing.
  return (
    calls.find((other) => inTrace(other) && other.effects.length > 0) ??
    calls.find((other) => (inTrace(other) || inConversation(other)) && isStillOpen(other)) ??
    calls.find(inTrace)
  );
}
