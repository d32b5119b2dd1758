import type { Money } from "@/sdk/src/contract";
import { sameMoney } from "../action";
import { addTo } from "../collections";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../durations";
import { type Ledger, standingOf } from "./ledger";
import type { LoggedRefund, LogSide, ProviderRow, RowLine } from "./model";

/** How far apart a row and a refund may be when only their amount agrees. It allows for a mistaken time zone. */
export const SUGGESTION_REACH_MS = 36 * HOUR_MS;

/** Near pairs are made first, so that a row from an hour before cannot take the refund of the row beside it. */
const WINDOWS_MS = [10_000, 2 * MINUTE_MS, HOUR_MS, SUGGESTION_REACH_MS];
const PAYMENT_REACH_MS = 35 * DAY_MS;
const CLEAR_MS = 5 * MINUTE_MS;

interface Candidate extends LogSide {
  at: number;
  further: boolean;
}

/** The index of the first of `sorted` at or after a time. */
function indexAt<Item>(sorted: readonly Item[], timeOf: (item: Item) => number, at: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (timeOf(sorted[middle] as Item) < at) low = middle + 1;
    else high = middle;
  }
  return low;
}

const itself = (at: number): number => at;

const isAlone = (times: readonly number[], at: number): boolean =>
  indexAt(times, itself, at + CLEAR_MS + 1) - indexAt(times, itself, at - CLEAR_MS) === 1;

/** Gives rows the nearest candidates, one each. `lines` are in order of time. */
function pairByTime(lines: readonly RowLine[], candidates: readonly Candidate[], windows: readonly number[]): void {
  if (candidates.length === 0) return;
  const free = candidates.toSorted((a, b) => a.at - b.at);
  const candidateTimes = free.map(({ at }) => at);
  const rowTimes = lines.map(({ row }) => row.at);
  for (const window of windows) {
    for (const line of lines) {
      if (line.suggestion) continue;
      const { at } = line.row;
      const distance = (index: number): number => Math.abs((free[index]?.at ?? Number.POSITIVE_INFINITY) - at);
      const next = indexAt(free, (one) => one.at, at);
      const nearest = distance(next - 1) <= distance(next) ? next - 1 : next;
      const gap = distance(nearest);
      const [taken] = gap <= window ? free.splice(nearest, 1) : [];
      if (!taken) continue;
      const { action, effect, further } = taken;
      const isSure = !further && !line.row.reversal && gap <= CLEAR_MS && sameMoney(action.amount, line.row.amount);
      const clear = isSure && isAlone(candidateTimes, at) && isAlone(rowTimes, taken.at);
      line.suggestion = { action, effect, further, clear };
    }
  }
}

/** What a row could be for this action: an effect that has no row yet, or an attempt that may have made one. */
function candidatesOf(action: LoggedRefund, row: ProviderRow, ledger: Ledger): Candidate[] {
  const effects = row.reversal ? standingOf(action) : ledger.freeEffects(action, row);
  const found: Candidate[] = effects.map((effect) => ({ action, effect, at: effect.at, further: false }));
  for (let open = 0; open < action.openAttempts && !row.reversal; open++) {
    found.push({ action, at: action.at, further: open > 0 || standingOf(action).length > 0 });
  }
  return found;
}

const amountName = (amount: Money | undefined): string => `${amount?.minor} ${amount?.currency}`;

function grouped(lines: readonly RowLine[], nameOf: (row: ProviderRow) => string): Iterable<RowLine[]> {
  const groups = new Map<string, RowLine[]>();
  for (const line of lines) addTo(groups, `${nameOf(line.row)} ${line.row.reference === undefined}`, line);
  return groups.values();
}

function suggestByAmount(lines: readonly RowLine[], ledger: Ledger): void {
  const byAmount = new Map<string, LoggedRefund[]>();
  if (lines.some(({ row }) => row.paymentKeys.length === 0)) {
    for (const action of ledger.actions) if (action.isRefund) addTo(byAmount, amountName(action.amount), action);
  }
  for (const group of grouped(lines, (row) => `${amountName(row.amount)} ${row.paymentKeys} ${row.reversal}`)) {
    const { row } = group[0] as RowLine;
    const hasPayment = row.paymentKeys.length > 0;
    const actions = hasPayment ? ledger.lookalikesOf(row) : (byAmount.get(amountName(row.amount)) ?? []);
    const candidates = actions.flatMap((action) => candidatesOf(action, row, ledger));
    const windows = hasPayment || row.reversal ? [...WINDOWS_MS, PAYMENT_REACH_MS] : WINDOWS_MS;
    // Every refund finds its own row before any row is called a further one.
    for (const further of [false, true])
      pairByTime(
        group,
        candidates.filter((one) => one.further === further),
        windows,
      );
  }
}

/** For a refund that was paid in another amount, or that the file shows only in the account's currency. */
function suggestByPayment(lines: readonly RowLine[], ledger: Ledger): void {
  const taken = new Set(lines.map(({ suggestion }) => suggestion?.effect ?? suggestion?.action));
  const left = lines.filter(({ row, suggestion }) => !suggestion && !row.reversal && row.paymentKeys.length > 0);
  for (const group of grouped(left, (row) => String(row.paymentKeys))) {
    const { row } = group[0] as RowLine;
    const candidates = ledger.onPaymentOf(row).flatMap((action) => candidatesOf(action, row, ledger));
    pairByTime(
      group,
      candidates.filter(({ action, effect, further }) => !further && !taken.has(effect ?? action)),
      WINDOWS_MS,
    );
  }
}

/** Proposes an action for each row that nothing ties to one, by payment where the row has one, amount and time. */
export function suggestPairs(untied: readonly RowLine[], ledger: Ledger): void {
  // The failure of a refund that is named, and that the log does not know, is someone else's.
  const lines = untied.filter(({ row }) => !(row.reversal && row.reference));
  suggestByAmount(lines, ledger);
  suggestByPayment(lines, ledger);
}
