import { EVENT_TYPES } from "@/sdk/src/contract";
import type { Action } from "./action";
import type { Envelope } from "./envelope";

const RANK = new Map<string, number>(EVENT_TYPES.map((type, rank) => [type, rank]));

export const compareText = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** A transcript's events have a place but no time, and come before anything learned since. */
const sortTime = (event: Envelope): string =>
  event.occurred_at ?? (event.position === undefined ? event.recorded_at : "");

/** A reported event that says when it happened must sort the same whenever it arrives. */
const ignoresArrival = (event: Envelope): boolean =>
  event.source === "reported" && (event.occurred_at !== undefined || event.position !== undefined);

export function compareEvents(a: Envelope, b: Envelope): number {
  const byTime =
    compareText(sortTime(a), sortTime(b)) ||
    (a.position ?? 0) - (b.position ?? 0) ||
    Number(ignoresArrival(a)) - Number(ignoresArrival(b));
  if (byTime !== 0) return byTime;
  if (!ignoresArrival(a)) return a.seq - b.seq;
  const byRank = (RANK.get(a.event_type) ?? 0) - (RANK.get(b.event_type) ?? 0);
  return byRank || compareText(a.content_key ?? "", b.content_key ?? "");
}

/** The order in which things happened. */
export const inOrder = <Event extends Envelope>(envelopes: readonly Event[]): Event[] =>
  envelopes.toSorted(compareEvents);

const TIME_DIGITS = 12;

/** Sorts before the place of every action from that time on, and after the place of every earlier one. */
export const placeAt = (ms: number): string =>
  Math.min(Math.max(ms, 0), 16 ** TIME_DIGITS - 1)
    .toString(16)
    .padStart(TIME_DIGITS, "0");

export const timeInPlace = (place: string): number => Number.parseInt(place.slice(0, TIME_DIGITS), 16);

/** A number as text that sorts as the number does. */
function sortable(count: number): string {
  const digits = count.toString(16);
  return digits.length.toString(16) + digits;
}

/**
 * By time, then by position. A transcript's actions, which have a position and no time, come before all others.
 * Ties go by arrival, unless the action was reported with its time, and so must sort the same whenever it arrives.
 */
export function placeOf({ key, at, timed, gated, position, firstSeq }: Action): string {
  const time = timed || position === undefined ? Date.parse(at) : 0;
  return placeAt(time) + sortable(position ?? 0) + (timed && !gated ? key : `!${sortable(firstSeq)}`);
}

export const compareActions = (a: Action, b: Action): number => compareText(a.place, b.place);
