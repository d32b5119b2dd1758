import { DAY_MS, HOUR_MS, MINUTE_MS } from "./durations";

/** The milliseconds ahead of UTC in `+02:00`, `GMT-8`, `Z` or `UTC`. */
function fixedOffset(text: string): number | undefined {
  if (/^(z|utc|gmt)$/i.test(text)) return 0;
  const [, sign, hours, minutes = 0] = /^(?:utc|gmt)?([+-])(\d{1,2})(?::?([0-5]\d))?$/i.exec(text) ?? [];
  if (!sign || Number(hours) > 14) return undefined;
  return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
}

export interface Zone {
  name: string;
  /** The instant at which this zone's clocks show `wall`, which is given as if it were UTC. */
  instantOf(wall: number): number;
  /** What its clocks show at an instant, given as if it were UTC. */
  wallOf(instant: number): number;
  /** The date there at an instant, as `2026-07-31`. */
  dayOf(instant: number): string;
}

function zoneWith(name: string, offsetAt: (instant: number) => number): Zone {
  return {
    name,
    instantOf(wall) {
      // A time that occurs twice is the first; one that is skipped moves forward.
      const before = offsetAt(wall - DAY_MS);
      const after = offsetAt(wall + DAY_MS);
      return wall - (offsetAt(wall - before) !== before && offsetAt(wall - after) === after ? after : before);
    },
    wallOf: (instant) => instant + offsetAt(instant),
    dayOf: (instant) => new Date(instant + offsetAt(instant)).toISOString().slice(0, 10),
  };
}

export const UTC: Zone = zoneWith("UTC", () => 0);

function namedZone(timeZone: string): Zone {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  // Asking Intl is slow, and clocks change only on a quarter of an hour.
  const offsets = new Map<number, number>();
  return zoneWith(format.resolvedOptions().timeZone, (instant) => {
    const quarter = Math.floor(instant / (15 * MINUTE_MS));
    const offset = offsets.get(quarter) ?? fixedOffset(format.format(instant).split(" ").at(-1) ?? "") ?? 0;
    if (offsets.size > 100_000) offsets.clear();
    offsets.set(quarter, offset);
    return offset;
  });
}

/** An IANA zone or a fixed offset. Abbreviations are not taken: Intl reads BST as Bangladesh. */
export function findZone(name: string): Zone | undefined {
  const offset = fixedOffset(name);
  if (offset !== undefined) return offset === 0 ? UTC : zoneWith(name.toUpperCase(), () => offset);
  try {
    return name.includes("/") ? namedZone(name) : undefined;
  } catch {
    return undefined;
  }
}

export const isDay = (text: string): boolean =>
  /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) && UTC.dayOf(Date.parse(text)) === text;

/** The instants from `start` up to, but not including, `end`. */
export interface Span {
  start: number;
  end: number;
}

/** Whole days in a zone, both ends included. */
export const spanOfDays = (from: string, to: string, zone: Zone): Span => ({
  start: zone.instantOf(Date.parse(from)),
  end: zone.instantOf(Date.parse(to) + DAY_MS),
});

export const isWithin = (instant: number, { start, end }: Span): boolean => instant >= start && instant < end;
