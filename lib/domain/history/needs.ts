import type { Action } from "../action";
import type { Time } from "../envelope";
import type { Total, TotalQuestion } from "../limits/buckets";

/**
 * A question about other actions. Each is answered from the filings by a bounded search (`searchesFor`), which finds
 * every action that the function of the same name in `twins.ts` would pick if it were given the whole log.
 */
export type ActionNeed =
  | { type: "live twins"; of: Action; now: Time }
  | { type: "recent denials"; of: Action; now: Time }
  | { type: "same call"; of: Action; now: Time }
  | { type: "earlier paid twins"; of: Action }
  | { type: "earlier unknown twins"; of: Action }
  | { type: "sidestepped denials"; of: Action };

/** The calls before it in its thread, with the results of `sources`, from which its rules' facts are picked. */
export interface CallsNeed {
  type: "earlier calls";
  of: Action;
  sources: string[];
}

/** What stands in a limit's bucket, with the action itself left out. */
export type TotalNeed = { type: "total"; of: Action } & TotalQuestion;

/** What must be read from the log before a decision can be made. */
export type Need =
  | ActionNeed
  | CallsNeed
  | TotalNeed
  /** The whole detail of its proposal, from which a successor inherits. */
  | { type: "proposal"; of: Action };

const ACTION_NEEDS: Record<ActionNeed["type"], true> = {
  "live twins": true,
  "recent denials": true,
  "same call": true,
  "earlier paid twins": true,
  "earlier unknown twins": true,
  "sidestepped denials": true,
};

export const isActionNeed = (need: Need): need is ActionNeed => need.type in ACTION_NEEDS;

/** The answers to the needs that were declared. Asking about any other is a bug, and throws. */
export interface History {
  /** It may hold more actions than the need asks for, but never fewer. */
  recall(need: ActionNeed): readonly Action[];
  total(need: TotalNeed): Total;
}
