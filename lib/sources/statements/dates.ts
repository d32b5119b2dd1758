import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/domain/durations";
import { findZone, type Zone } from "@/lib/domain/zones";
import type { DateOrder } from "./problems";
import type { Cell } from "./table";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
const [EARLIEST, LATEST] = [Date.UTC(1990, 0), Date.UTC(2100, 0)];

const TIME = /(?:^|[\s,T]+)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]m\b)?\s*([a-z]{0,5}(?:[+-][\d:]{1,5})?)$/i;

/** What a clock showed, as if it were in UTC, and the zone written beside it. */
export interface WallTime {
  wall: number;
  zone?: string;
}

function dayAt(year: string, month: number, day: number): number | undefined {
  const time = Date.UTC(Number(year) + (year.length === 2 ? 2000 : 0), month - 1, day);
  return new Date(time).getUTCMonth() === month - 1 ? time : undefined;
}

function readDay(text: string, order: DateOrder): number | undefined {
  const parts = /^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1) ?? text.split(/[\s,./-]+/).filter(Boolean);
  const [first = "", second = "", third = ""] = parts;
  if (parts.length !== 3) return undefined;
  const month = (part: string): number => MONTHS.indexOf(part.slice(0, 3).toLowerCase()) + 1 || Number(part);
  if (/^\d{4}$/.test(first)) return dayAt(first, month(second), Number(third));
  if (!/^(\d\d){1,2}$/.test(third)) return undefined;
  // Nobody puts the month first in 07.09.2026.
  const isDayFirst = /\D/.test(second) || (!/\D/.test(first) && (order === "day-first" || text.includes(".")));
  return isDayFirst ? dayAt(third, month(second), Number(first)) : dayAt(third, month(first), Number(second));
}

/** A spreadsheet's count of days, or Unix seconds or milliseconds. Their ranges do not overlap. */
function readCount(count: number): WallTime {
  if (count < 100_000) return { wall: SPREADSHEET_EPOCH + Math.round(count * (DAY_MS / 1000)) * 1000 };
  return { wall: count < 1e11 ? count * 1000 : count, zone: "UTC" };
}

function readText(text: string, order: DateOrder): WallTime | undefined {
  if (/^(\d{5}([.,]\d+)?|\d{10}|\d{13})$/.test(text)) return readCount(Number(text.replace(",", ".")));
  const clock = TIME.exec(text);
  const day = readDay(text.slice(0, clock?.index), order);
  if (day === undefined || !clock) return day === undefined ? undefined : { wall: day };
  const [hours = 0, minutes = 0, seconds = 0] = clock.slice(1, 4).map((part) => Number(part ?? 0));
  const half = clock[4]?.toLowerCase();
  if (hours > (half ? 12 : 23) || minutes > 59 || seconds > 59) return undefined;
  const hour = half ? (hours % 12) + (half === "pm" ? 12 : 0) : hours;
  return { wall: day + hour * HOUR_MS + minutes * MINUTE_MS + seconds * 1000, zone: clock[5] || undefined };
}

/** A date with or without a time, if it is one when day and month are read in this order. */
export function readTime(cell: Cell, order: DateOrder): WallTime | undefined {
  let time: WallTime | undefined;
  if (cell instanceof Date) time = { wall: Math.round(cell.getTime() / 1000) * 1000 };
  else if (cell.toString().length <= 60) time = readText(String(cell).normalize("NFKC").trim(), order);
  return time && time.wall >= EARLIEST && time.wall < LATEST ? time : undefined;
}

/** One cell from a date column and a time column, either of which a spreadsheet may have made a date of its own. */
export function joinClock(day: Cell, clock: Cell): Cell {
  const iso = (date: Date): string => new Date(Math.round(date.getTime() / 1000) * 1000).toISOString();
  const asDate = typeof clock === "number" ? new Date(clock * DAY_MS) : clock;
  const time = asDate instanceof Date ? iso(asDate).slice(11, 19) : asDate;
  const date = /^\d{5}$/.test(String(day)) ? new Date(readCount(Number(day)).wall) : day;
  return `${date instanceof Date ? iso(date).slice(0, 10) : date} ${time}`;
}

/** Abbreviations that Adyen and PayPal use, with the hours that each is ahead. CST and IST each name several zones. */
const ABBREVIATIONS: Record<string, Record<string, number>> = {
  "Europe/London": { BST: 1 },
  "Europe/Lisbon": { WET: 0, WEST: 1 },
  "Europe/Amsterdam": { CET: 1, CEST: 2 },
  "Europe/Helsinki": { EET: 2, EEST: 3 },
  "America/New_York": { EST: -5, EDT: -4 },
  "America/Chicago": { CDT: -5 },
  "America/Denver": { MST: -7, MDT: -6 },
  "America/Los_Angeles": { PST: -8, PDT: -7 },
  "America/Sao_Paulo": { BRT: -3 },
  "Asia/Singapore": { SGT: 8 },
  "Asia/Hong_Kong": { HKT: 8 },
  "Asia/Tokyo": { JST: 9 },
  "Australia/Sydney": { AEST: 10, AEDT: 11 },
  "Pacific/Auckland": { NZST: 12, NZDT: 13 },
};

/** A zone as a file writes it. Its name is the region's, for cutting days; its clock is exactly the one written. */
export function readZone(text: string): Pick<Zone, "name" | "instantOf"> | undefined {
  for (const [name, offsets] of Object.entries(ABBREVIATIONS)) {
    const hours = offsets[text.toUpperCase()];
    if (hours !== undefined) return { name, instantOf: (wall) => wall - hours * HOUR_MS };
  }
  return findZone(text);
}
