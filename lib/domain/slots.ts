import { DAY_MS, HOUR_MS, MINUTE_MS } from "./durations";
import type { Totals } from "./totals";
import type { Span, Zone } from "./zones";

// A list's chart cuts its range into slots that begin on round times of the reader's own clock.

const WEEK_MS = 7 * DAY_MS;
const MOST_SLOTS = 100;

const LENGTHS = [
  ...[1, 5, 15, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 3].map((hours) => hours * HOUR_MS),
  DAY_MS,
  WEEK_MS,
];

/** 1970 began on a Thursday, and weeks begin on Mondays. */
const FIRST_MONDAY = 4 * DAY_MS;

export interface Slots {
  /** What each lasts by the clock. The first and last are cut to the range, and a day may have 23 or 25 hours. */
  length: number;
  /** Where each begins, and then where the last ends. */
  edges: number[];
}

const lengthFor = ({ start, end }: Span): number =>
  LENGTHS.find((length) => (end - start) / length <= MOST_SLOTS) ??
  WEEK_MS * Math.ceil((end - start) / WEEK_MS / MOST_SLOTS);

export function slotsOf(span: Span, zone: Zone): Slots {
  const length = lengthFor(span);
  const edges = [span.start];
  const first = FIRST_MONDAY + Math.floor((zone.wallOf(span.start) - FIRST_MONDAY) / length) * length;
  // Short slots keep their true length, so that the hour which the clocks repeat is not drawn as one.
  const origin = span.start - (zone.wallOf(span.start) - first);
  for (let place = 1; ; place++) {
    const edge = length <= HOUR_MS ? origin + place * length : zone.instantOf(first + place * length);
    if (edge >= span.end) return { length, edges: [...edges, span.end] };
    if (edge > (edges.at(-1) ?? edge)) edges.push(edge);
  }
}

/** From the start of the minute of the first instant to the end of that of the last. */
export const minutesAround = (first: number, last: number): Span => ({
  start: Math.floor(first / MINUTE_MS) * MINUTE_MS,
  end: (Math.floor(last / MINUTE_MS) + 1) * MINUTE_MS,
});

/** What a list's chart draws. */
export interface Rhythm extends Slots {
  /** A count for each slot, of each series that has any. */
  counts: Record<string, number[]>;
  count: number;
  /** The list may have older rows than these. */
  isCut: boolean;
}

/** `slot` counts from 1, as PostgreSQL's `width_bucket` does. No more than `most` rows were counted. */
export function rhythmOf(
  slots: Slots,
  groups: readonly { slot: number; series: string; count: number }[],
  most: number,
): Rhythm {
  const counts: Rhythm["counts"] = {};
  const size = slots.edges.length - 1;
  for (const { slot, series, count } of groups) {
    const row = counts[series] ?? new Array<number>(size).fill(0);
    // A row may have arrived since the range was measured.
    const place = Math.min(Math.max(slot, 1), size) - 1;
    row[place] = (row[place] ?? 0) + count;
    counts[series] = row;
  }
  const count = groups.reduce((sum, group) => sum + group.count, 0);
  return { ...slots, counts, count, isCut: count >= most };
}

/** What stands over a list. An empty list has none of it. */
export interface ListSummary {
  rhythm?: Rhythm;
  totals?: Totals;
  /** How many rows have no recorded time, and are drawn at the time when they arrived. */
  untimed?: number;
}
