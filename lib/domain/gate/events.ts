import type { Action } from "../action";
import type { ActionEventType, Detail, Draft, FieldsOf, Key, LogEvent, Time } from "../envelope";
import type { TheRecord } from "../facts";
import type { CallsNeed, History } from "../history/needs";

/** What the gate may look at: the log, as it stands under the workspace's lock. */
export interface World extends History {
  readonly now: Time;
  action(key: Key): Action | undefined;
  record(need: CallsNeed): TheRecord;
}

export interface Refused {
  code: string;
  message: string;
  retryAfterMs?: number;
  /** The caller has been refused so often that the answer should be held back. */
  looping?: boolean;
  /** Who changed what the caller had seen, and when. */
  mover?: { by?: string; at: Time };
}

/** What to append, and how to answer. A refusal is a value, and usually comes with events of its own. */
export interface Ruling {
  events: Draft[];
  /** The action that the answer is about. */
  key: Key;
  refused?: Refused;
}

export function gateEvent<Type extends ActionEventType>(
  action: Pick<Action, "key">,
  type: Type,
  fields: Omit<FieldsOf<Type>, "action_key">,
  detail?: Detail,
): Draft<Type> {
  const event = { event_type: type, source: "gate", action_key: action.key, ...fields } as unknown as LogEvent<Type>;
  return { event, detail };
}

export const extend = <Type extends ActionEventType>(
  draft: Draft<Type>,
  fields: Partial<LogEvent<Type>>,
  detail?: Detail,
): Draft<Type> => ({
  event: { ...draft.event, ...fields },
  detail: detail || draft.detail ? { ...draft.detail, ...detail } : undefined,
  evidence: draft.evidence,
});

export const unchanged = (action: Action): Ruling => ({ events: [], key: action.key });

/** A refusal that leaves no mark in the log, since nothing was about to run. */
export const declined = (action: Action, code: string, message: string): Ruling => ({
  ...unchanged(action),
  refused: { code, message },
});
