import { and, desc, eq, gte, isNotNull, isNull, lt } from "drizzle-orm";
import { statementRuns } from "@/db/schema/finance";
import { actions } from "@/db/schema/read";
import { plannedAfresh, storeOf } from "@/db/store";
import { accountOf } from "@/lib/domain/ledger/accounts";
import {
  currenciesOf,
  type Figure,
  NET_PAID,
  OUTSTANDING,
  sumOf,
  valuesOf,
  type Weights,
} from "@/lib/domain/ledger/figures";
import { addMonths, daysOf, isMonth, monthAt, spanOfMonth } from "@/lib/domain/ledger/months";
import { REFUND_KIND } from "@/lib/domain/matching/model";
import { type Span, UTC, type Zone } from "@/lib/domain/zones";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { invalid, isRefusal } from "@/lib/server/platform/errors";
import type { Params } from "@/lib/server/platform/filters";
import type { Money } from "@/sdk/src/contract";
import { figuresBySpan, figuresIn, outstandingAt } from "./ledger";
import { postLedger } from "./posting";
import { type Closings, closingsOf, type Seal } from "./seals";
import { zoneNamed } from "./statement-file";
import { STOPS, type Stopped, stoppedIn } from "./stopped";

const CHARTED_MONTHS = 12;

/** A month of the books. */
export interface Month {
  month: string;
  from: string;
  to: string;
  zone: Zone;
  span: Span;
  closings: Closings;
  /** Set if it was signed off. */
  seal?: Seal;
  /** Its entries can no longer change: it, or a later month, is closed. */
  isFixed: boolean;
}

/** `month` is like `2026-07`. Once a month has been closed, its zone is that of all months. */
export async function monthOf(caller: Caller, month: string, timeZone = UTC.name): Promise<Month> {
  authorize(caller, "finance:read");
  if (!isMonth(month)) throw invalid(`"${month}" is not a month. Write it like 2026-07.`);
  const closings = await closingsOf(caller);
  const zone = zoneNamed(closings.seals[0]?.time_zone ?? timeZone);
  const span = spanOfMonth(month, zone);
  const seal = closings.seals.find((one) => one.month === month);
  return { month, ...daysOf(month), zone, span, closings, seal, isFixed: span.end <= closings.until };
}

/** The first month that is open, if any is closed. Else that of the latest statement, or else this one. */
export async function usualMonth(caller: Caller): Promise<{ month: string; timeZone: string; isZoneFixed: boolean }> {
  authorize(caller, "finance:read");
  const closed = (await closingsOf(caller)).seals.at(-1);
  if (closed) return { month: addMonths(closed.month, 1), timeZone: closed.time_zone, isZoneFixed: true };
  const [latest] = await storeOf(caller.workspace)
    .select({ day: statementRuns.toDay, timeZone: statementRuns.timeZone })
    .from(statementRuns)
    .where(and(eq(statementRuns.draft, false), isNull(statementRuns.takenBackSeq)))
    .orderBy(desc(statementRuns.runAt))
    .limit(1);
  return {
    month: latest?.day.slice(0, 7) ?? monthAt(Date.now(), UTC),
    timeZone: latest?.timeZone ?? UTC.name,
    isZoneFixed: false,
  };
}

/** The month that a page's address asks for, or else the usual one. */
export interface AskedMonth {
  month: string;
  zone: string;
  isZoneFixed: boolean;
  /** One of these two is set. */
  period?: Month;
  problem?: string;
}

export async function askedMonth(caller: Caller, params: Params): Promise<AskedMonth> {
  const usual = await usualMonth(caller);
  const asked = {
    month: String(params.month || usual.month),
    zone: String(params.zone || usual.timeZone),
    isZoneFixed: usual.isZoneFixed,
  };
  try {
    return { ...asked, period: await monthOf(caller, asked.month, asked.zone) };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { ...asked, problem: error.message };
  }
}

export interface Books extends Month {
  figures: Figure[];
  /** The duplicates that were outstanding when the month began. */
  broughtForward: Money[];
}

/** A closed month's figures are those in its seal. */
export async function booksOf(caller: Caller, month: Month): Promise<Books> {
  const { seal, span } = month;
  if (seal) return { ...month, figures: seal.figures, broughtForward: seal.brought_forward };
  const [figures, broughtForward] = await Promise.all([figuresIn(caller, span), outstandingAt(caller, span.start)]);
  return { ...month, figures, broughtForward };
}

export interface MonthReport extends Books {
  stopped: Stopped[];
}

export async function monthReport(caller: Caller, month: string, timeZone?: string): Promise<MonthReport> {
  const period = await monthOf(caller, month, timeZone);
  await postLedger(caller);
  const [books, stopped] = await Promise.all([booksOf(caller, period), stoppedIn(caller, period.span)]);
  return { ...books, stopped };
}

export const broughtForwardIn = ({ broughtForward }: Pick<Books, "broughtForward">, currency: string): number =>
  broughtForward.find((one) => one.currency === currency)?.minor ?? 0;

export const carriedForwardIn = (books: Pick<Books, "broughtForward" | "figures">, currency: string): number =>
  broughtForwardIn(books, currency) + sumOf(books.figures, OUTSTANDING, { currency });

/** The year that ends with a month. */
export async function monthsUpTo(
  caller: Caller,
  { month, zone }: Month,
): Promise<{ month: string; figures: Figure[] }[]> {
  const months = Array.from({ length: CHARTED_MONTHS }, (_, index) => addMonths(month, index + 1 - CHARTED_MONTHS));
  const figures = await figuresBySpan(
    caller,
    months.map((one) => spanOfMonth(one, zone)),
  );
  return months.map((one, index) => ({ month: one, figures: figures[index] ?? [] }));
}

/** The kinds of action that had an amount and an effect in the month, and that the books do not follow. */
export async function kindsLeftOut({ workspace }: Caller, { span }: Month): Promise<string[]> {
  const { tool, operation, kind, at, paidMinor, compensatesKey } = actions;
  const { catalogue } = await settingsOf(workspace);
  const tools = await plannedAfresh(workspace)
    .selectDistinct({ tool, operation, kind })
    .from(actions)
    .where(
      and(gte(at, new Date(span.start)), lt(at, new Date(span.end)), isNotNull(paidMinor), isNull(compensatesKey)),
    );
  const leftOut = tools.filter((one) => accountOf(catalogue, one) === undefined);
  return [...new Set(leftOut.flatMap(({ kind }) => kind ?? []))].sort();
}

export const reportCurrencies = ({
  figures,
  broughtForward,
  stopped = [],
}: Books & { stopped?: Stopped[] }): string[] => currenciesOf([...figures, ...broughtForward, ...stopped]);

/** A row for each of `reportCurrencies`. Adjustments have columns of their own, and count only in `still_open`. */
export function reportColumns(report: MonthReport): CsvColumns<string> {
  const { month, zone, figures, stopped, seal } = report;
  const counts = figures.map((figure) => ({ ...figure, minor: figure.count }));
  const columns: CsvColumns<string> = {
    month: () => month,
    time_zone: () => zone.name,
    currency: (currency) => currency,
  };
  function add(name: string, weights: Weights, kind?: string, adjusts = false): void {
    columns[name] = (currency) => ({ minor: sumOf(figures, weights, { currency, kind, adjusts }), currency });
    columns[`${name}_count`] = (currency) => sumOf(counts, weights, { currency, kind, adjusts });
  }
  add("refunded", NET_PAID, REFUND_KIND);
  for (const type of ["duplicated", "recovered", "written_off"] as const) add(type, { [type]: 1 });
  columns.still_open = (currency) => ({ minor: carriedForwardIn(report, currency), currency });
  for (const measure of STOPS) {
    const sumIn = (currency: string) => stopped.find((one) => one.measure === measure && one.currency === currency);
    columns[measure] = (currency) => ({ minor: sumIn(currency)?.minor ?? 0, currency });
    columns[`${measure}_count`] = (currency) => sumIn(currency)?.count ?? 0;
  }
  columns.brought_forward = (currency) => ({ minor: broughtForwardIn(report, currency), currency });
  add("returned", { returned: 1 });
  add("recovered_otherwise", { recovered_otherwise: 1 });
  add("adjusted_net_paid", NET_PAID, undefined, true);
  add("adjusted_outstanding", OUTSTANDING, undefined, true);
  columns.closed = () => seal !== undefined;
  for (const kind of valuesOf(figures, "kind")) if (kind !== REFUND_KIND) add(`net_${kind}`, NET_PAID, kind);
  return columns;
}
