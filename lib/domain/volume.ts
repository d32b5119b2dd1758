import type { Money } from "@/sdk/src/contract";
import { addTo } from "./collections";
import { HOUR_MS, WEEK_MS } from "./durations";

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

type Hours = [hour: number, volumes: HourlyVolume[]][];

const countOf = (volumes: HourlyVolume[]): number => volumes.reduce((sum, { count }) => sum + count, 0);

/** The most that `measure` gave in the week before `hours[index]`. It stops early once it has seen `enough`. */
function busiest(hours: Hours, index: number, measure: (volumes: HourlyVolume[]) => number, enough = Infinity): number {
  const since = (hours[index]?.[0] ?? 0) - WEEK_MS;
  let most = 0;
  for (let back = index - 1; most < enough; back--) {
    const earlier = hours[back];
    if (!earlier || earlier[0] < since) break;
    most = Math.max(most, measure(earlier[1]));
  }
  return most;
}

function spikeAt(hours: Hours, index: number, present: HourlyVolume[]): Spike | undefined {
  const count = countOf(present);
  for (const { currency, minor } of present) {
    const sumOf = (volumes: HourlyVolume[]): number => volumes.find((one) => one.currency === currency)?.minor ?? 0;
    const usual = busiest(hours, index, sumOf, minor / FACTOR);
    if (usual === 0 || minor <= FACTOR * usual) continue;
    const usualCount = busiest(hours, index, countOf);
    return { count, usualCount, sum: { minor, currency }, usualSum: { minor: usual, currency } };
  }
  if (count < LEAST_COUNT) return undefined;
  const usualCount = busiest(hours, index, countOf, count / FACTOR);
  return count > FACTOR * usualCount ? { count, usualCount } : undefined;
}

/**
 * The hours from `since` on that are far above their past week. `volumes` are one tool's, and reach a week further
 * back. Only sums by hour are looked at, so the order in which calls arrived cannot matter.
 */
export function findSpikes(volumes: readonly HourlyVolume[], since: number): Map<number, Spike> {
  const byHour = new Map<number, HourlyVolume[]>();
  for (const volume of volumes.toSorted((a, b) => a.hour - b.hour || (a.currency < b.currency ? -1 : 1))) {
    addTo(byHour, volume.hour, volume);
  }
  const hours = [...byHour];
  const spikes = new Map<number, Spike>();
  for (const [index, [hour, present]] of hours.entries()) {
    const spike = hour >= since && spikeAt(hours, index, present);
    if (spike) spikes.set(hour, spike);
  }
  return spikes;
}
