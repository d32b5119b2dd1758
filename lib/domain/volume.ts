import type { Money } from "@/sdk/src/contract";

export const HOUR_MS = 3_600_000;
export const WEEK_MS = 7 * 24 * HOUR_MS;

/** "Far above" is more than this many times the busiest hour of the week before. */
const FACTOR = 3;
/** Fewer calls than this in an hour are no spike, however quiet the week was. */
const LEAST_COUNT = 10;

/** What one tool did in one hour and one currency. `currency` is '' for calls with no amount. */
export interface HourlyVolume {
  /** The start of the hour, in epoch milliseconds. */
  hour: number;
  currency: string;
  count: number;
  minor: number;
}

/** An hour beside the busiest of the week before it. The sums are given only if they stand out. */
export interface Spike {
  count: number;
  usualCount: number;
  sum?: Money;
  usualSum?: Money;
}

export const hourOf = (time: number): number => Math.floor(time / HOUR_MS) * HOUR_MS;

function busiestCount(volumes: readonly HourlyVolume[]): number {
  const counts = new Map<number, number>();
  for (const { hour, count } of volumes) counts.set(hour, (counts.get(hour) ?? 0) + count);
  return Math.max(0, ...counts.values());
}

/**
 * Whether a tool's `hour` is far above its past week. It looks only at sums by hour, so the order in which calls
 * arrived cannot matter. `firstHour` is the tool's first ever: before a full week there is nothing to compare with.
 */
export function spikeAt(hour: number, volumes: readonly HourlyVolume[], firstHour: number): Spike | undefined {
  if (hour - firstHour < WEEK_MS) return undefined;
  const present = volumes.filter((volume) => volume.hour === hour);
  const week = volumes.filter((volume) => volume.hour < hour && volume.hour >= hour - WEEK_MS);
  const counts = { count: busiestCount(present), usualCount: busiestCount(week) };

  for (const { currency, minor } of present.sort((a, b) => (a.currency < b.currency ? -1 : 1))) {
    const usual = Math.max(0, ...week.filter((volume) => volume.currency === currency).map((volume) => volume.minor));
    if (usual > 0 && minor > FACTOR * usual) {
      return { ...counts, sum: { minor, currency }, usualSum: { minor: usual, currency } };
    }
  }
  return counts.count >= LEAST_COUNT && counts.count > FACTOR * counts.usualCount ? counts : undefined;
}
