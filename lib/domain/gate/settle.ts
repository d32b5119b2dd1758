import { type Action, type Attempt, isInDoubt, isUnsettled, standingEffects, startOf } from "../action";
import { addMs, type Draft, type Time } from "../envelope";
import type { Freeing } from "../events/agent";
import { declined, extend, gateEvent, type Ruling, unchanged, type World } from "./events";
import { underPresentKey } from "./key-round";

/** How a destination treats a request that it may or may not have received. */
export interface Settling {
  settleS: number;
  idempotentForS: number;
}

/** The key that tells how an action went. */
export interface Executor {
  keyId?: string;
  holdsScope: boolean;
}

/** A key that began an attempt can always say how it ended, even if the tool has needed a scope since. */
export const maySettle = (action: Action, { keyId, holdsScope }: Executor): boolean =>
  holdsScope || action.attempts.some((attempt) => attempt.source === "gate" && attempt.keyId === keyId);

const record = (action: Action, draft: Draft): Ruling => ({ events: [draft], key: action.key });

export const openAttempts = (action: Action): Attempt[] =>
  action.attempts.filter((one) => isUnsettled(one) || isInDoubt(one));

/** A finish is accepted however late it comes. The same report twice is recorded once. */
export function finish(action: Action, finished: Draft<"tool.attempt.finished">): Ruling {
  const { attempt_key, result, external_reference } = finished.event;
  const attempt = action.attempts.find(({ key, source }) => key === attempt_key && source === "gate");
  if (!attempt) return declined(action, "not_found", "The gate granted no attempt with this id.");
  const nothingNew = external_reference === undefined || external_reference === attempt.reference;
  return attempt.result === result && !attempt.leaseRanOut && nothingNew ? unchanged(action) : record(action, finished);
}

/** "Not found" proves nothing while the request may be on its way, unless the key would catch a second one. */
function whatNotFoundFrees(action: Action, now: Time, { settleS, idempotentForS }: Settling): Freeing {
  const open = openAttempts(action);
  const lastEnd = open
    .map((attempt) => attempt.finishedAt ?? now)
    .sort()
    .at(-1);
  if (lastEnd === undefined) return {};
  const frees = open.map(({ key }) => key);
  const settlesAt = addMs(lastEnd, settleS * 1000);
  if (settlesAt <= now) return { frees };

  // The destination counts from the first request that carried the key, and a retry may be slow to arrive too.
  const [first] = underPresentKey(action);
  const keyHolds =
    first &&
    open.every(({ source, keyRound }) => source === "gate" && keyRound === action.keyRound) &&
    addMs(startOf(first), (idempotentForS - settleS) * 1000);
  return keyHolds && keyHolds > now
    ? { frees, frees_until: keyHolds, settles_at: settlesAt }
    : { settles_at: settlesAt };
}

export function check(world: World, action: Action, checked: Draft<"status.checked">, settling: Settling): Ruling {
  if (checked.event.status === "found" && action.attempts.length === 0 && action.effects.length === 0) {
    const how = "If it took effect outside the gate, report that as an effect.confirmed event.";
    return declined(action, "not_begun", `This action never began, so a check cannot find it. ${how}`);
  }
  if (checked.event.status !== "not_found") return record(action, checked);
  return record(action, extend(checked, whatNotFoundFrees(action, world.now, settling)));
}

export function issueReceipt(action: Action, text: (action: Action) => string): Ruling {
  const [effect] = standingEffects(action);
  if (!effect) {
    return declined(action, "no_confirmed_effect", "No effect of this action is confirmed. Tell the customer so.");
  }
  const { reference } = effect;
  if (action.receipts.some((receipt) => receipt.reference === reference)) return unchanged(action);
  return record(action, gateEvent(action, "receipt.issued", { external_reference: reference }, { text: text(action) }));
}
