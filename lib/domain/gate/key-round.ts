import type { Action, Attempt } from "../action";

const NOT_SIGNED_IN: readonly unknown[] = [401, 403];

/** The attempts that were sent with the idempotency key that the next one would carry. */
export const underPresentKey = (action: Action): Attempt[] =>
  action.attempts.filter(({ keyRound }) => keyRound === action.keyRound);

/**
 * A destination saves its first answer under a key, a refusal too, so a call that is reopened after one needs another
 * key. A refused sign-in is not saved, though, and then the key may be all that stops an unclear attempt's double.
 */
export function needsNewKey(action: Action): boolean {
  const attempts = underPresentKey(action);
  const wasNotSaved = NOT_SIGNED_IN.includes(attempts.findLast(({ result }) => result === "rejected")?.httpStatus);
  return action.stopped && !(wasNotSaved && attempts.some(({ wasUnknown }) => wasUnknown));
}
