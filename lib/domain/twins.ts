import { type Action, isInDoubt, isRead, sameMoney, startOf } from "./action";
import { type Key, msBetween, type Time } from "./envelope";

const LIVE_STATES = new Set(["started", "unknown", "pending", "completed", "reconciled"]);

/** It has taken effect, or still may, so that its twin would be a duplicate. */
export const isLive = (action: Action): boolean =>
  LIVE_STATES.has(action.state) || action.attempts.some(isInDoubt) || (action.gated && action.reversalUnverified);

/** Its conversation or, for an agent that names none, its trace. */
export const threadOf = (action: { conversationKey?: Key | null; traceKey?: Key | null }): Key | undefined =>
  action.conversationKey ?? action.traceKey ?? undefined;

function lastActive(action: Action): Time {
  const attempt = action.attempts.at(-1);
  return attempt && startOf(attempt) > action.at ? startOf(attempt) : action.at;
}

/**
 * The window is measured between the spans in which each was active, not between their proposals, or a long wait
 * for approval would let a duplicate through. `now` extends `action`'s span to a moment when it is about to run.
 */
export function areTwins(action: Action, other: Action, now?: Time): boolean {
  if (action.key === other.key || action.twinKey === undefined || action.twinKey !== other.twinKey) return false;
  if (!action.timed || !other.timed) {
    return action.conversationKey !== undefined && action.conversationKey === other.conversationKey;
  }
  const gap = Math.max(msBetween(now ?? lastActive(action), other.at), msBetween(lastActive(other), action.at), 0);
  return gap < Math.max(action.duplicateWindowS, other.duplicateWindowS) * 1000;
}

export const liveTwins = (action: Action, others: readonly Action[], now: Time): Action[] =>
  others.filter((other) => isLive(other) && areTwins(action, other, now));

/** `action` goes for what `denied` was refused, in the same conversation, through another tool. */
export function sidesteps(action: Action, denied: Action): boolean {
  if (!denied.denial || isRead(action) || isRead(denied) || action.tool === undefined) return false;
  if (threadOf(action) === undefined || threadOf(action) !== threadOf(denied)) return false;
  if (action.tool === denied.tool && action.operation === denied.operation) return false;
  return (
    (action.targetKey !== undefined && action.targetKey === denied.targetKey) || sameMoney(action.amount, denied.amount)
  );
}
