import type { Money } from "@/sdk/src/contract";
import { compareText } from "../order";
import { comparableAmount } from "./log-index";
import { type Line, type LineOutcome, OUTCOMES, type Outcome } from "./model";
import type { Change } from "./revise";

export type Counts = Record<Outcome, number>;

/** Minor units of one currency, the customer's. */
export interface CurrencyTotals extends Counts {
  currency: string;
  /** The period's refunds as the statement has them. */
  provider: number;
  /** What agents meant to refund, and did. */
  log: number;
  difference: number;
}

/** Why a row of the file is not a refund to match: it is of another type, or repeats an earlier row. */
export type ControlPart = LineOutcome | "other" | "unknown" | "repeated";

/** A number of the file's rows, and their sum as the file has it. */
export interface ControlTotal {
  part: ControlPart;
  /** Null for rows with no money in them, such as a line of totals. */
  currency: string | null;
  rows: number;
  minor: number;
}

export interface Summary {
  counts: Counts;
  totals: CurrencyTotals[];
  /** Refunds that failed later, and were found in the log. */
  reversed: number;
  suggested: number;
  /** Those of the suggestions that have no rival. */
  clear: number;
  control: ControlTotal[];
  /** What applying it changes. A dry run has this, and is applied only while it holds. */
  change?: Change;
  /** The rows that an earlier run had. */
  seen?: number;
  /** The rows that have the reference of a refund in another account, and one such account. */
  elsewhere?: { rows: number; account: string };
}

const isOutcome = (outcome: LineOutcome): outcome is Outcome => OUTCOMES.includes(outcome as Outcome);

const noCounts = (): Counts => ({ matched: 0, duplicate: 0, amount_differs: 0, only_at_provider: 0, only_in_log: 0 });

/** Sums rows by part and currency. */
export class ControlTotals {
  private readonly totals = new Map<string, ControlTotal>();

  add(part: ControlPart, currency: string | null, minor: number): void {
    const name = `${currency} ${part}`;
    const total = this.totals.get(name) ?? { part, currency, rows: 0, minor: 0 };
    total.rows += 1;
    total.minor += minor;
    this.totals.set(name, total);
  }

  list(): ControlTotal[] {
    return [...this.totals].sort(([a], [b]) => compareText(a, b)).map(([, total]) => total);
  }
}

/** The two sides of a line. A converted row is taken at the action's amount, having no other in that currency. */
function sidesOf({ outcome, row, action, effect }: Line): { provider?: Money; log?: Money } {
  if (!row) return { log: effect?.amount ?? action?.amount };
  if (!action) return { provider: row.amount };
  const provider = comparableAmount(row, action) ?? action.amount ?? row.amount;
  return { provider, log: outcome === "duplicate" ? undefined : (action.amount ?? provider) };
}

export function summarize(lines: readonly Line[]): Summary {
  const counts = noCounts();
  const control = new ControlTotals();
  const totals = new Map<string, CurrencyTotals>();
  const totalsIn = ({ currency }: Money): CurrencyTotals => {
    const found = totals.get(currency) ?? { currency, ...noCounts(), provider: 0, log: 0, difference: 0 };
    totals.set(currency, found);
    return found;
  };
  let [reversed, suggested, clear, seen] = [0, 0, 0, 0];
  let elsewhere: Summary["elsewhere"];

  for (const line of lines) {
    const { outcome, row } = line;
    if (row) control.add(outcome, row.booked.currency, row.booked.minor);
    if (row?.seen) seen += 1;
    if (line.elsewhere && !line.action) elsewhere = { rows: (elsewhere?.rows ?? 0) + 1, account: line.elsewhere };
    if (line.suggestion) suggested += 1;
    if (line.suggestion?.clear) clear += 1;
    if (outcome === "reversed") reversed += 1;
    if (!isOutcome(outcome)) continue;
    counts[outcome] += 1;
    const { provider, log } = sidesOf(line);
    const own = provider ?? log;
    if (own) totalsIn(own)[outcome] += own.minor;
    if (provider) totalsIn(provider).provider += provider.minor;
    if (log) totalsIn(log).log += log.minor;
  }
  for (const one of totals.values()) one.difference = one.provider - one.log;
  const sorted = [...totals.values()].sort((a, b) => compareText(a.currency, b.currency));
  return { counts, totals: sorted, reversed, suggested, clear, control: control.list(), seen, elsewhere };
}
