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

export function compareActions(a: Action, b: Action): number {
  const byPosition = (a.position ?? 0) - (b.position ?? 0);
  if (!a.timed && !b.timed) return byPosition || a.firstSeq - b.firstSeq;
  return (
    compareText(a.at, b.at) || byPosition || (a.gated && b.gated ? a.firstSeq - b.firstSeq : compareText(a.key, b.key))
  );
}
