import type { Money } from "@/sdk/src/contract";
import { type Action, sameMoney, standingEffects } from "./action";
import { formatMoney } from "./money";
import { listed } from "./words";

// What took effect, worked out once for every sentence that gives an amount. Only standing effects say so. What was
// asked for, approved or promised does not.

export interface TookEffect {
  times: number;
  /** The amount of each effect, if they are all alike. */
  each?: Money;
  /** Their sum in each currency. Empty unless every effect has an amount. */
  totals: Money[];
  /** What was asked for, if an effect has another amount. */
  insteadOf?: Money;
}

/** The sum in each currency, or nothing if any amount is unknown. */
export function totalsOf(amounts: readonly (Money | null | undefined)[]): Money[] {
  const sums = new Map<string, number>();
  for (const amount of amounts) {
    if (!amount) return [];
    sums.set(amount.currency, (sums.get(amount.currency) ?? 0) + amount.minor);
  }
  return [...sums].map(([currency, minor]) => ({ minor, currency }));
}

export function tookEffect(action: Action): TookEffect {
  const amounts = standingEffects(action).map(({ amount }) => amount);
  const [first] = amounts;
  return {
    times: amounts.length,
    each: amounts.every((amount) => sameMoney(amount, first)) ? first : undefined,
    totals: totalsOf(amounts),
    insteadOf: amounts.some((amount) => amount && !sameMoney(amount, action.amount)) ? action.amount : undefined,
  };
}

/** "$96.00", or "$48.00 and €5.00". */
export const sumInWords = (totals: readonly Money[]): string => listed(totals.map(formatMoney));

/** What the read tables keep of it. */
export interface Paid {
  /** What was asked for. */
  amount: Money | null;
  /** The sum of its standing effects. */
  paid: Money | null;
}

/** A line names an action by what was asked for. This goes before it, when something else went through. */
const paidNote = ({ amount, paid }: Paid): string | undefined =>
  paid && amount && !sameMoney(paid, amount) ? `${formatMoney(paid)} went through` : undefined;

/** An action's line in a list, with `paidNote`. */
export function withPaidNote(line: string, sums: Paid): string {
  const note = paidNote(sums);
  return note ? `${note} · Asked for: ${line}` : line;
}
