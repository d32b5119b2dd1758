import type { Envelope } from "@/lib/domain/envelope";
import { overlaps, type Range } from "./ranges";

/** The two layers that can be removed from an event. */
export const LAYERS = ["detail", "evidence"] as const;
export type Layer = (typeof LAYERS)[number];

const CAUSES = { "erasure.applied": "erased", "data.erased": "erased", "retention.applied": "retention" } as const;

export const REMOVAL_TYPES = Object.keys(CAUSES) as (keyof typeof CAUSES)[];

/** An event that accounts for missing detail or evidence. No event in its ranges has that layer any more. */
export interface Removal extends Record<Layer, Range[]> {
  seq: number;
  cause: (typeof CAUSES)[keyof typeof CAUSES];
}

const isRemoval = (envelope: Envelope): envelope is Envelope<keyof typeof CAUSES> =>
  Object.hasOwn(CAUSES, envelope.event_type);

export function removalOf(envelope: Envelope): Removal | undefined {
  if (!isRemoval(envelope)) return undefined;
  // A tampered envelope may lack its data, and the verifier must get far enough to name it.
  const { detail = [], evidence = [] } = envelope.data?.removed ?? {};
  return { seq: envelope.seq, cause: CAUSES[envelope.event_type], detail, evidence };
}

/** For events from `first` to `last`: finds the earliest removal of one's layer. */
export function removalFinder(
  removals: readonly Removal[],
  layer: Layer,
  first: number,
  last: number,
): (seq: number) => Removal | undefined {
  const near = removals.filter((removal) => overlaps(removal[layer], first, last));
  return (seq) => near.find((removal) => seq < removal.seq && overlaps(removal[layer], seq));
}
