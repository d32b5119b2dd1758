import { DAY_MS } from "../durations";
import { isDay, type Span, spanOfDays, UTC, type Zone } from "../zones";

// A month is written like `2026-07`, so that months compare as text.

export const isMonth = (text: string): boolean => isDay(`${text}-01`) && text >= "1990" && text < "2100";

export function addMonths(month: string, count: number): string {
  const date = new Date(`${month}-01`);
  return UTC.dayOf(date.setUTCMonth(date.getUTCMonth() + count)).slice(0, 7);
}

export const monthAt = (instant: number, zone: Zone): string => zone.dayOf(instant).slice(0, 7);

export const daysOf = (month: string): { from: string; to: string } => ({
  from: `${month}-01`,
  to: UTC.dayOf(Date.parse(`${addMonths(month, 1)}-01`) - DAY_MS),
});

export function spanOfMonth(month: string, zone: Zone): Span {
  const { from, to } = daysOf(month);
  return spanOfDays(from, to, zone);
}

const NAMES = new Intl.DateTimeFormat("en-US", { month: "long", year: "numeric", timeZone: "UTC" });

export const monthName = (month: string): string => NAMES.format(new Date(`${month}-01`));
