import { and, asc, eq, gt, gte, inArray, lt, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { anyOf } from "@/db/queries";
import { ledgerEntries } from "@/db/schema/finance";
import { findings } from "@/db/schema/findings";
import { byKey, plannedAfresh, storeOf } from "@/db/store";
import { addTo } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { ENTRY_TYPES } from "@/lib/domain/ledger/entries";
import { currenciesOf, type Figure, NET_PAID, OUTSTANDING, sumOf, typesIn } from "@/lib/domain/ledger/figures";
import { sidesOf } from "@/lib/domain/ledger/journal";
import { REFUND_KIND } from "@/lib/domain/matching/model";
import type { Span, Zone } from "@/lib/domain/zones";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { anyName, filterText, flag } from "@/lib/server/platform/filters";
import { type Paging, type Place, placeOf, timeCursor, toPage } from "@/lib/server/platform/paging";
import type { Money, Page } from "@/sdk/src/contract";
import { type Subject, subjectsByKey } from "../findings/subject";

// Queries of the ledger. Whoever calls them has called `postLedger`.

const { actionKey, place, type, kind, account, minor, currency, reference, at, countsAt, adjusts } = ledgerEntries;

const during = ({ start, end }: Span): SQL | undefined =>
  and(Number.isFinite(start) ? gte(countsAt, new Date(start)) : undefined, lt(countsAt, new Date(end)));

const GROUP = { type, kind, account, currency, adjusts };
const FIGURE = {
  ...GROUP,
  minor: sql`sum(${minor})`.mapWith(Number),
  // An adjustment that takes an entry away counts against it.
  count: sql`sum(case when ${adjusts} then sign(${minor}) else 1 end)`.mapWith(Number),
};

const figuresWhere = ({ workspace }: Caller, condition: SQL | undefined): Promise<Figure[]> =>
  plannedAfresh(workspace)
    .select(FIGURE)
    .from(ledgerEntries)
    .where(condition)
    .groupBy(...Object.values(GROUP))
    .orderBy(currency, adjusts, kind, account, type);

export const figuresIn = (caller: Caller, span: Span): Promise<Figure[]> => figuresWhere(caller, during(span));

/** What left an account in refunds during a span, and did not come back in it. An adjustment counts when it happened. */
export async function refundedFrom(caller: Caller, from: string, { start, end }: Span): Promise<Money[]> {
  authorize(caller, "finance:read");
  const happened = and(gte(countsAt, new Date(start)), gte(at, new Date(start)), lt(at, new Date(end)));
  const figures = await figuresWhere(caller, and(happened, eq(account, from), eq(kind, REFUND_KIND)));
  return currenciesOf(figures).map((currency) => ({ currency, minor: sumOf(figures, NET_PAID, { currency }) }));
}

/** The duplicates that were outstanding at an instant, in each currency that had any. */
export async function outstandingAt(caller: Caller, end: number): Promise<Money[]> {
  const figures = await figuresWhere(caller, and(sql`${type} <> 'paid'`, lt(countsAt, new Date(end))));
  return currenciesOf(figures)
    .map((currency) => ({ currency, minor: sumOf(figures, OUTSTANDING, { currency }) }))
    .filter(({ minor }) => minor !== 0);
}

/** The cases that were closed and have money open again, since an agent's correction has failed. */
export function casesUndone({ workspace }: Caller): Promise<{ id: Key; at: Date }[]> {
  const outstanding = sql`sum(case when ${type} = 'duplicated' then ${minor} else -${minor} end)`;
  return plannedAfresh(workspace)
    .select({ id: findings.key, at: findings.at })
    .from(findings)
    .innerJoin(byKey(ledgerEntries), and(eq(actionKey, findings.actionKey), inArray(type, typesIn(OUTSTANDING))))
    .where(and(eq(findings.kind, "duplicate_effect"), eq(findings.status, "resolved")))
    .groupBy(findings.key, findings.at)
    .having(gt(outstanding, 0));
}

/** The figures of each of some spans, which follow one another. */
export async function figuresBySpan({ workspace }: Caller, spans: readonly Span[]): Promise<Figure[][]> {
  const starts = sql.param(spans.map(({ start }) => new Date(start).toISOString()));
  const rows = await plannedAfresh(workspace)
    .select({ bucket: sql`width_bucket(${countsAt}, ${starts}::timestamptz[])`.mapWith(Number), ...FIGURE })
    .from(ledgerEntries)
    .where(during({ start: spans[0]?.start ?? 0, end: spans.at(-1)?.end ?? 0 }))
    .groupBy(sql`1`, ...Object.values(GROUP));
  return spans.map((_, index) => rows.filter(({ bucket }) => bucket === index + 1));
}

export async function figuresByAction({ workspace }: Caller, keys: readonly Key[]): Promise<Map<Key, Figure[]>> {
  const rows = await storeOf(workspace)
    .select({ actionKey, ...FIGURE })
    .from(byKey(ledgerEntries))
    .where(anyOf(actionKey, keys))
    .groupBy(actionKey, ...Object.values(GROUP));
  const figures = new Map<Key, Figure[]>();
  for (const row of rows) addTo(figures, row.actionKey, row);
  return figures;
}

/** Changes with any entry of the span. */
export async function digestIn({ workspace }: Caller, span: Span): Promise<string> {
  const line = sql`json_build_array(${actionKey}, ${type}, ${kind}, ${account}, ${minor}, ${currency}, ${reference},
    (extract(epoch from ${at}) * 1000)::bigint, ${adjusts})::text`;
  const text = sql`coalesce(string_agg(${line}, ',' order by ${actionKey}, ${place}), '')`;
  const [row] = await plannedAfresh(workspace)
    .select({ digest: sql<string>`encode(sha256(convert_to(${text}, 'UTF8')), 'hex')` })
    .from(ledgerEntries)
    .where(during(span));
  return row?.digest ?? "";
}

/** How many payments of a kind left each account in a span, on no day of the periods given for that account. */
export function paymentsOutside(
  { workspace }: Caller,
  span: Span,
  ofKind: string,
  periods: readonly (Span & { account: string })[],
): Promise<{ account: string; refunds: number }[]> {
  const isCovered = periods.map((period) => sql`not (${and(eq(account, period.account), during(period))})`);
  return plannedAfresh(workspace)
    .select({ account, refunds: sql`count(*)`.mapWith(Number) })
    .from(ledgerEntries)
    .where(and(during(span), eq(type, "paid"), eq(kind, ofKind), eq(adjusts, false), ...isCovered))
    .groupBy(account)
    .orderBy(account);
}

export const entryFilterSchema = z.object({
  type: anyName(ENTRY_TYPES),
  kind: filterText.optional(),
  account: filterText.optional(),
  currency: filterText.optional(),
  adjusts: flag("Entries that mend a closed month"),
  to_date: flag("All entries up to the month's end"),
});
type EntryFilter = z.infer<typeof entryFilterSchema>;

export interface EntryView extends Omit<Figure, "count"> {
  id: string;
  reference: string | null;
  at: Date;
  countsAt: Date;
  action?: Subject;
}

const conditionOf = (span: Span, filter: EntryFilter): SQL | undefined =>
  and(
    during(filter.to_date ? { ...span, start: Number.NEGATIVE_INFINITY } : span),
    filter.type && inArray(type, filter.type),
    filter.kind ? eq(kind, filter.kind) : undefined,
    filter.account ? eq(account, filter.account) : undefined,
    filter.currency ? eq(currency, filter.currency) : undefined,
    filter.adjusts === undefined ? undefined : eq(adjusts, filter.adjusts),
  );

export function figuresOf(caller: Caller, span: Span, filter: EntryFilter): Promise<Figure[]> {
  authorize(caller, "finance:read");
  return figuresWhere(caller, conditionOf(span, filter));
}

const tiebreak = sql<string>`${actionKey} || ${place}`;

const pastCursor = ({ lastAt, lastTiebreak }: Place): SQL | undefined =>
  lastAt && and(gte(countsAt, lastAt), or(gt(countsAt, lastAt), gt(tiebreak, lastTiebreak)));

/** Oldest first. */
export async function listEntries(
  caller: Caller,
  span: Span,
  filter: EntryFilter,
  paging: Paging = {},
): Promise<Page<EntryView>> {
  authorize(caller, "finance:read");
  const start = placeOf(paging, "key");
  const rows = await plannedAfresh(caller.workspace)
    .select({ ...GROUP, id: tiebreak, actionKey, minor, reference, at, countsAt })
    .from(ledgerEntries)
    .where(and(conditionOf(span, filter), pastCursor(start)))
    .orderBy(asc(countsAt), asc(tiebreak))
    .limit(start.rows);
  const subjects = await subjectsByKey(
    caller.workspace.id,
    rows.map(({ actionKey }) => actionKey),
  );
  const entries = rows.map(({ actionKey, ...row }) => ({ ...row, action: subjects.get(actionKey) }));
  return toPage(entries, paging, (last) => timeCursor(last.countsAt, last.id));
}

export const entryColumns = (zone: Zone): CsvColumns<EntryView> => ({
  date: ({ countsAt }) => zone.dayOf(countsAt.getTime()),
  type: ({ type }) => type,
  adjusts_closed_month: ({ adjusts }) => adjusts,
  kind: ({ kind }) => kind,
  account: ({ account }) => account,
  amount: ({ minor, currency }) => ({ minor, currency }),
  currency: ({ currency }) => currency,
  debit: (entry) => sidesOf(entry).debit,
  credit: (entry) => sidesOf(entry).credit,
  happened_at: ({ at }) => at,
  reference: ({ reference }) => reference,
  action_id: ({ action }) => action?.actionId,
});
