import type { Money } from "@/sdk/src/contract";
import type { Key } from "../envelope";

/** The kind of tool, in the catalogue, whose actions a statement should show. */
export const REFUND_KIND = "refund";

/** Starts the id of a row whose file gives it none. */
export const MADE_UP = "row_";

/** A refund, or the failure of one, as its provider tells it. Nothing in it can name a customer. */
export interface ProviderRow {
  line: number;
  /** The refund failed or was cancelled, and its money came back. */
  reversal: boolean;
  /** The provider's id for this entry, the same in every file that has it. */
  id: string;
  /** The provider's id for the refund, which is what agents report. Some exports leave it out. */
  reference?: string;
  paymentKeys: Key[];
  /** From the action id in the refund's metadata. */
  actionKey?: Key;
  at: number;
  /** What the customer got, unsigned. */
  amount: Money;
  /** The file gives only the account's currency, which may not be the customer's. */
  mayBeConverted: boolean;
  /** What it did to the account's balance, signed, for control totals. */
  booked: Money;
}

export interface LoggedEffect {
  reference?: string;
  amount?: Money;
  at: number;
  standing: boolean;
}

/** What matching needs to know of an action. */
export interface LoggedRefund {
  key: Key;
  isRefund: boolean;
  targetKey?: Key;
  amount?: Money;
  /** When it was last tried. */
  at: number;
  /** Its attempts that may have taken effect, with no effect to show for them. */
  openAttempts: number;
  effects: LoggedEffect[];
  /** References that the provider gave for refunds that were not yet final. */
  pendingReferences?: string[];
}

/** Ties a row to an action for good, where no reference does. */
export interface Pair {
  rowId: string;
  actionKey: Key;
  /** The effect that the row is. Null for one that has no reference, or that the log did not have. */
  reference: string | null;
}

export const OUTCOMES = ["matched", "duplicate", "amount_differs", "only_at_provider", "only_in_log"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Rows that are read but have none of the five outcomes. */
export const SIDE_OUTCOMES = ["reversed", "reversal_unmatched", "outside_period"] as const;
export type LineOutcome = Outcome | (typeof SIDE_OUTCOMES)[number];

export type MatchedBy = "reference" | "action_id" | "payment" | "pair";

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
  /** The row tells the log something that it did not know. */
  isNews?: true;
  suggestion?: Suggestion;
}

export type RowLine = Line & { row: ProviderRow };

/** Something that a provider's row tells the log. */
export interface Lesson {
  actionKey: Key;
  reversal: boolean;
  reference?: string;
  amount?: Money;
  at: number;
}
