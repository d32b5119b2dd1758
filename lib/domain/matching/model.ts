import type { Money } from "@/sdk/src/contract";
import type { Key } from "../envelope";

/** The kind of tool, in the catalogue, whose actions a statement should show. */
export const REFUND_KIND = "refund";

/** Starts the id of a row whose file gives it none. */
export const MADE_UP = "row_";

/** Some providers give a refund and its failure one id. */
export const reversalId = (id: string): string => `reversal:${id}`;

export const isMadeUp = (id: string): boolean => id.startsWith(MADE_UP) || id.startsWith(reversalId(MADE_UP));

/** What a file may or may not say of a refund, depending on its columns. */
export interface RowDetails {
  /** The id of this entry: the provider's, or one made up. A row keeps the first that it was given. */
  id: string;
  /** The provider's id for the refund, which is what agents report. Some exports leave it out. */
  reference?: string;
  paymentKeys: Key[];
  /** From the action id in the refund's metadata. */
  actionKey?: Key;
  /** What the customer got, unsigned. */
  amount: Money;
  /** The file gives only the account's currency, which may not be the customer's. */
  mayBeConverted: boolean;
}

/** A refund, or the failure of one, as its provider tells it. Nothing in it can name a customer. */
export interface ProviderRow extends RowDetails {
  line: number;
  /** The refund failed or was cancelled, and its money came back. */
  reversal: boolean;
  at: number;
  /** What it did to the account's balance, signed, for control totals. */
  booked: Money;
  /** An earlier run had this row. */
  seen?: true;
  /** What its own file says, where another file has added to that. */
  asRead?: RowDetails;
}

export interface LoggedEffect {
  reference?: string;
  amount?: Money;
  at: number;
  standing: boolean;
  /** When the provider gave the money back. */
  returnedAt?: number;
}

/** Something that a provider's row tells the log. */
export interface Lesson {
  actionKey: Key;
  reversal: boolean;
  reference?: string;
  amount?: Money;
  at: number;
}

/** What matching needs to know of an action. */
export interface LoggedRefund {
  key: Key;
  /** It is a refund of the statement's account, so the statement should show it. */
  isRefund: boolean;
  /** Its tool pays from another account, which this names. */
  elsewhere?: string;
  targetKey?: Key;
  amount?: Money;
  /** When it was last tried. */
  at: number;
  /** Its attempts that may have taken effect, with no effect to show for them. */
  openAttempts: number;
  /** Without what statements have told the log, which is worked out afresh from their rows. */
  effects: LoggedEffect[];
  /** References that the provider gave for refunds that were not yet final. */
  pendingReferences?: string[];
  /** What statements have told the log of it, each with its event. */
  told?: (Lesson & { seq: number })[];
  /** Its effects as the log has them now, wherever that may differ from `effects`. */
  current?: LoggedEffect[];
}

export type MatchedBy = "reference" | "action_id" | "payment" | "pair";

/** Ties a row to an action where no reference does. `apart` is a person's word that the row is not this action's. */
export interface Pair {
  rowId: string;
  actionKey: Key;
  by: MatchedBy | "apart";
}

export const OUTCOMES = ["matched", "duplicate", "amount_differs", "only_at_provider", "only_in_log"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Rows that are read but have none of the five outcomes. */
export const SIDE_OUTCOMES = ["failed", "reversed", "reversal_unmatched", "outside_period"] as const;
export type LineOutcome = Outcome | (typeof SIDE_OUTCOMES)[number];

/** What the log holds of the refund that a line is about. */
export interface LogSide {
  action: LoggedRefund;
  /** Absent if the action has not been seen to take effect. */
  effect?: LoggedEffect;
}

export interface Suggestion extends LogSide {
  /** The row would be a further refund for an action that has one. */
  further: boolean;
  /** Close in time, with no rival on either side. */
  clear: boolean;
}

/** One line of a result: a row of the statement, a refund in the log, or both. */
export interface Line extends Partial<LogSide> {
  outcome: LineOutcome;
  row?: ProviderRow;
  by?: MatchedBy;
  /** The log knows this only from statements. */
  isNews?: true;
  suggestion?: Suggestion;
  /** The row has the reference of a refund in this other account. */
  elsewhere?: string;
}

export type RowLine = Line & { row: ProviderRow };

/** How the log must change for one action to agree with the statements. */
export interface Revision {
  actionKey: Key;
  /** The events that no row bears out any more. */
  retract: number[];
  tell: Lesson[];
  before: LoggedEffect[];
  after: LoggedEffect[];
}
