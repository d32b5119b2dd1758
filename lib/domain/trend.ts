import { DAY_MS } from "./durations";

/** A UTC day, as `2026-07-15`. */
export type Day = string;

/** UTC days, both included. */
export interface Period {
  from?: Day;
  to?: Day;
}

export const dayOf = (time: Date | number): Day => new Date(time).toISOString().slice(0, 10);

export const addDays = (day: Day, days: number): Day => dayOf(Date.parse(day) + days * DAY_MS);

/** One bar of a chart, with a value for each series. */
export interface Bar {
  label: string;
  values: Map<string, number>;
}

export interface DailyCount {
  day: Day;
  series: string;
  count: number;
}

const MOST_BARS = 92;

/** Bars from `first` to `last` with no gaps, each labelled by its first day. A long span gets bars of whole weeks. */
export function trendOf(counts: readonly DailyCount[], first: Day, last: Day): { bars: Bar[]; daysPerBar: number } {
  const daysSinceFirst = (day: Day): number => (Date.parse(day) - Date.parse(first)) / DAY_MS;
  const days = daysSinceFirst(last) + 1;
  const daysPerBar = days <= MOST_BARS ? 1 : 7 * Math.ceil(days / 7 / MOST_BARS);
  const bars = Array.from(
    { length: Math.ceil(days / daysPerBar) },
    (_, index): Bar => ({ label: addDays(first, index * daysPerBar), values: new Map() }),
  );
  for (const { day, series, count } of counts) {
    const bar = bars[Math.floor(daysSinceFirst(day) / daysPerBar)];
    bar?.values.set(series, (bar.values.get(series) ?? 0) + count);
  }
  return { bars, daysPerBar };
}

const PERCENT = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 2 });

export const formatShare = (share: number): string => PERCENT.format(share);
