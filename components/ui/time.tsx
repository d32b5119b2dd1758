"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { DAY_MS } from "@/lib/domain/durations";
import { formatDuration } from "@/lib/domain/words";
import { CopyButton } from "./copy";

const DAY = { month: "short", day: "numeric" } as const;
const MINUTE = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const FORMATS = {
  day: DAY,
  date: { ...DAY, year: "numeric" },
  dayAndZone: { ...DAY, year: "numeric", timeZoneName: "short" },
  short: { ...DAY, ...MINUTE, timeZoneName: "short" },
  hour: MINUTE,
  minute: { ...DAY, ...MINUTE },
  minuteAndYear: { ...DAY, year: "numeric", ...MINUTE },
  clock: { ...MINUTE, second: "2-digit" },
  full: { ...DAY, year: "numeric", ...MINUTE, second: "2-digit", timeZoneName: "short" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;
type Format = keyof typeof FORMATS;

const formatters = new Map<string, Intl.DateTimeFormat>();

export function formatTime(date: Date, format: Format, timeZone: string): string {
  const name = `${format} ${timeZone}`;
  const formatter = formatters.get(name) ?? new Intl.DateTimeFormat("en-US", { ...FORMATS[format], timeZone });
  formatters.set(name, formatter);
  return formatter.format(date);
}

const LOCAL_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;
const never = () => () => {};

/** The server cannot know the reader's zone, so its HTML says UTC. */
export const useZone = (): string =>
  useSyncExternalStore(
    never,
    () => LOCAL_ZONE,
    () => "UTC",
  );

/** "Berlin time", for a heading over times that do not each name their zone. */
export const zoneWords = (zone: string): string =>
  /^(?!Etc\/).+\//.test(zone)
    ? `${zone.split("/").at(-1)?.replaceAll("_", " ")} time`
    : zone === "UTC"
      ? zone
      : "your time";

const inUtc = (date: Date): string => formatTime(date, "full", "UTC");

/** A time of the past half year needs no year. */
export const formatMinute = (date: Date, zone: string): string =>
  formatTime(date, Math.abs(Date.now() - date.getTime()) < 183 * DAY_MS ? "minute" : "minuteAndYear", zone);

/** A time in the reader's zone, with UTC a hover away. `full` sets UTC beside it and copies in a click. Without `at`: "Not recorded". */
export function Time({ at, format = "short" }: { at?: string | Date | null; format?: Format }): ReactNode {
  const zone = useZone();
  if (!at) return <span className="whitespace-nowrap text-muted">Not recorded</span>;
  const date = new Date(at);
  const iso = date.toISOString();
  const time = (
    <time dateTime={iso} title={inUtc(date)} className="whitespace-nowrap" suppressHydrationWarning>
      {format === "minute" ? formatMinute(date, zone) : formatTime(date, format, zone)}
    </time>
  );
  if (format !== "full") return time;
  return (
    <span className="inline-flex flex-wrap items-center gap-x-1.5">
      {time}
      {zone !== "UTC" && <span className="text-muted">({formatTime(date, "short", "UTC")})</span>}
      <CopyButton text={iso} label="Copy the time" />
    </span>
  );
}

function everySecond(notify: () => void): () => void {
  const timer = setInterval(notify, 1000);
  return () => clearInterval(timer);
}

/** "5 min ago" or "in 40 s", kept up to date. */
export function RelativeTime({ at }: { at: string | Date }): ReactNode {
  const date = new Date(at);
  const describe = (): string => {
    const ms = date.getTime() - Date.now();
    if (ms <= 0 && ms > -10_000) return "just now";
    const length = formatDuration(Math.ceil(Math.abs(ms) / 1000) * 1000);
    return ms > 0 ? `in ${length}` : `${length} ago`;
  };
  const text = useSyncExternalStore(everySecond, describe, describe);
  return (
    <time dateTime={date.toISOString()} title={inUtc(date)} className="whitespace-nowrap" suppressHydrationWarning>
      {text}
    </time>
  );
}
