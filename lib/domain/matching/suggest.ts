import type { Money } from "@/sdk/src/contract";
import { sameMoney } from "../action";
import { addTo } from "../collections";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../durations";
import { assign, indexAt, type Timed } from "./assign";
import { type LogIndex, standingOf } from "./log-index";
import type { LoggedRefund, LogSide, ProviderRow, RowLine } from "./model";

/** How far apart a row and a refund may be when only their amount agrees. It allows for a mistaken time zone. */
export const SUGGESTION_REACH_MS = 36 * HOUR_MS;

const PAYMENT_REACH_MS = 35 * DAY_MS;
const CLEAR_MS = 5 * MINUTE_MS;

interface Candidate extends LogSide {
  at: number;
  further: boolean;
}

const isAlone = (sorted: readonly Timed[], at: number): boolean =>
  indexAt(sorted, at + CLEAR_MS + 1) - indexAt(sorted, at - CLEAR_MS) === 1;

/** Gives rows one candidate each, by the best assignment overall. `lines` are in order of time. */
function pairByTime(lines: readonly RowLine[], candidates: readonly Candidate[], reach: number, log: LogIndex): void {
  if (candidates.length === 0) return;
  const rows = lines.map((line) => ({ line, at: line.row.at }));
  const chosen = assign(rows, candidates, { reach, allows: ({ line }, { action }) => !log.areApart(line.row, action) });
  const taken = new Set(chosen.values());
  const firsts = candidates.filter(({ further }) => !further).sort((a, b) => a.at - b.at);
  const spare = new Map<LoggedRefund, Candidate[]>();
  for (const first of firsts) if (!taken.has(first)) addTo(spare, first.action, first);

  for (const [{ line, at }, nearest] of chosen) {
    // Every refund finds its own row before any row is called a further one.
    const candidate = (nearest.further && spare.get(nearest.action)?.pop()) || nearest;
    const { action, effect, further } = candidate;
    const isClose = Math.abs(candidate.at - at) <= CLEAR_MS && sameMoney(action.amount, line.row.amount);
    const clear = isClose && !further && !line.row.reversal && isAlone(firsts, at) && isAlone(rows, candidate.at);
    line.suggestion = { action, effect, further, clear };
  }
}

/** What a row could be for this action: an effect that has no row yet, or an attempt that may have made one. */
function candidatesOf(action: LoggedRefund, row: ProviderRow, log: LogIndex): Candidate[] {
  const effects = row.reversal ? standingOf(action) : log.freeEffects(action, row);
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

function suggestByAmount(lines: readonly RowLine[], log: LogIndex): void {
  const byAmount = new Map<string, LoggedRefund[]>();
  if (lines.some(({ row }) => row.paymentKeys.length === 0)) {
    for (const action of log.actions) if (action.isRefund) addTo(byAmount, amountName(action.amount), action);
  }
  for (const group of grouped(lines, (row) => `${amountName(row.amount)} ${row.paymentKeys} ${row.reversal}`)) {
    const { row } = group[0] as RowLine;
    const hasPayment = row.paymentKeys.length > 0;
    const actions = hasPayment ? log.lookalikesOf(row) : (byAmount.get(amountName(row.amount)) ?? []);
    const candidates = actions.flatMap((action) => candidatesOf(action, row, log));
    pairByTime(group, candidates, hasPayment || row.reversal ? PAYMENT_REACH_MS : SUGGESTION_REACH_MS, log);
  }
}

/** For a refund that was paid in another amount, or that the file shows only in the account's currency. */
function suggestByPayment(lines: readonly RowLine[], log: LogIndex): void {
  const taken = new Set(lines.map(({ suggestion }) => suggestion?.effect ?? suggestion?.action));
  const left = lines.filter(({ row, suggestion }) => !suggestion && !row.reversal && row.paymentKeys.length > 0);
  for (const group of grouped(left, (row) => String(row.paymentKeys))) {
    const { row } = group[0] as RowLine;
    const candidates = log.onPaymentOf(row).flatMap((action) => candidatesOf(action, row, log));
    pairByTime(
      group,
      candidates.filter(({ action, effect, further }) => !further && !taken.has(effect ?? action)),
      SUGGESTION_REACH_MS,
      log,
    );
  }
}

/** Proposes an action for each row that nothing ties to one, by payment where the row has one, amount and time. */
export function suggestPairs(untied: readonly RowLine[], log: LogIndex): void {
  // The failure of a refund that is named, and that the log does not know, is someone else's.
  const lines = untied.filter(({ row }) => !(row.reversal && row.reference));
  suggestByAmount(lines, log);
  suggestByPayment(lines, log);
}
