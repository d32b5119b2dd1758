import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Slot } from "@/db/shapes";
import { MINUTE_MS } from "@/lib/domain/durations";
import { minutesAround, type Slots, slotsOf } from "@/lib/domain/slots";
import { findZone, UTC } from "@/lib/domain/zones";
import { currentTime } from "./clock";
import { instantsOf } from "./conditions";

// The parts of the query behind a list's chart.

/** A list's chart and totals cover no more rows than this, the newest. */
export const MOST_SUMMED = 500_000;

const SHORTEST_MS = 30 * MINUTE_MS;

const millisecondsOf = (time: SQL): SQL<number | null> => sql`(extract(epoch from ${time}) * 1000)::float8`;

/** To select: the times of the first and the last row. */
export const extentIn = (time: SQLWrapper) => ({
  first: millisecondsOf(sql`min(${time})`),
  last: millisecondsOf(sql`max(${time})`),
});

/**
 * The slots of the range that was asked for. One with no start begins at its first row. One with only a start lasts
 * until now. Undefined if the list is empty.
 */
export function slotsFor(
  range: { from?: string; to?: string },
  { first, last }: { first: number | null; last: number | null },
  zoneName: string,
): Slots | undefined {
  if (first === null || last === null) return undefined;
  const { since, before } = instantsOf(range);
  const rows = minutesAround(first, since ? Math.max(last, Date.parse(currentTime())) : last);
  const end = before?.getTime() ?? rows.end;
  const start = since?.getTime() ?? Math.min(rows.start, end - SHORTEST_MS);
  return slotsOf({ start, end }, findZone(zoneName) ?? UTC);
}

/** The value of `edges` in a query. */
export const edgesValue = ({ edges }: Slots): string => `{${edges.map((edge) => new Date(edge).toISOString())}}`;

/** Outside a subquery, the edges would be parsed again for each row. */
export const slotOf = (time: SQLWrapper, edges: Slot): SQL<number> =>
  sql`width_bucket(${time}, (select ${edges}::text::timestamptz[]))`;
