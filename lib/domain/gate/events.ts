import type { Action } from "../action";
import type { Detail, Draft, Facts, Key, Time } from "../envelope";

/** What the gate may look at: the log, as it stands under the workspace's lock. */
export interface World {
  readonly now: Time;
  action(key: Key): Action | undefined;
  /** Its twins, the same call nearby, and the denied actions of its conversation. It may hold more. */
  around(action: Action): Action[];
}

export interface Refused {
  code: string;
  message: string;
  retryAfterMs?: number;
}

/** What to append, and how to answer. A refusal is a value, and usually comes with events of its own. */
export interface Ruling {
  events: Draft[];
  /** The action that the answer is about. */
  key: Key;
  refused?: Refused;
}

export const gateEvent = (
  action: Pick<Action, "key">,
  type: Facts["event_type"],
  facts: Partial<Facts>,
  detail?: Detail,
): Draft => ({ facts: { event_type: type, source: "gate", action_key: action.key, ...facts }, detail });

export const extend = (draft: Draft, facts: Partial<Facts>, detail?: Detail): Draft => ({
  facts: { ...draft.facts, ...facts },
  detail: detail || draft.detail ? { ...draft.detail, ...detail } : undefined,
  evidence: draft.evidence,
});

export const unchanged = (action: Action): Ruling => ({ events: [], key: action.key });

/** A refusal that leaves no mark in the log, since nothing was about to run. */
export const declined = (action: Action, code: string, message: string): Ruling => ({
  ...unchanged(action),
  refused: { code, message },
});
