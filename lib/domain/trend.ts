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

export type Days = Required<Period>;

export const lengthOf = ({ from, to }: Days): number => (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;

const USUAL_DAYS = 30;
const FIRST_DAY = "1970-01-01";

/** The period that was asked for, by default 30 days up to `lastDay`, and as many days before it. */
export function comparedPeriods(asked: Period, lastDay: Day): { period: Days; before?: Days } {
  const to = asked.to ?? (asked.from && asked.from > lastDay ? asked.from : lastDay);
  const daysBack = (days: number, day: Day): Day => dayOf(Math.max(0, Date.parse(day) - days * DAY_MS));
  const period = { from: asked.from ?? daysBack(USUAL_DAYS - 1, to), to };
  if (period.from === FIRST_DAY) return { period };
  return { period, before: { from: daysBack(lengthOf(period), period.from), to: addDays(period.from, -1) } };
}

const MOST_BARS = 92;

/** A chart's bars with no gaps, each with the rows of its days. A long period gets bars of whole weeks. */
export function inBars<Row extends { day: Day }>(rows: readonly Row[], period: Days): (Days & { rows: Row[] })[] {
  const days = lengthOf(period);
  const daysPerBar = days <= MOST_BARS ? 1 : 7 * Math.ceil(days / 7 / MOST_BARS);
  const bars = Array.from({ length: Math.ceil(days / daysPerBar) }, (_, place) => ({
    from: addDays(period.from, place * daysPerBar),
    to: addDays(period.from, Math.min(days, (place + 1) * daysPerBar) - 1),
    rows: [] as Row[],
  }));
  for (const row of rows) {
    if (row.day > period.to) continue;
    bars[Math.floor((lengthOf({ from: period.from, to: row.day }) - 1) / daysPerBar)]?.rows.push(row);
  }
  return bars;
}

const SHORT_DAY = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });
const FULL_DAY = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });

export const formatDay = (day: Day): string => SHORT_DAY.format(new Date(day));

/** "Jul 15, 2026", or "Jul 15 – 21, 2026". */
export const formatDays = ({ from, to }: Days): string =>
  FULL_DAY.formatRange(new Date(from), new Date(to)).replace(/\s/g, " ");

const PERCENT = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 2 });

/** Only all of them is 100%, however close the rest may come. */
export const formatShare = (share: number): string => (share < 1 && share >= 0.995 ? ">99%" : PERCENT.format(share));
