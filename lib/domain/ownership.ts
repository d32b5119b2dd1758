import { valueAt } from "./collections";
import type { Key } from "./envelope";

/** An event, what contains it, and what it still has to lose. */
export interface Place {
  seq: number;
  actionKey: Key | null;
  traceKey: Key | null;
  conversationKey: Key | null;
  /** The customer whom the event itself names. */
  customerKey: Key | null;
  detailBytes: number | null;
  evidenceBytes: number | null;
}

export interface Owned extends Place {
  /** The customers whose event it may be: none if no one is named around it, and several if they share it. */
  owners: ReadonlySet<Key>;
}

export const isStored = ({ detailBytes, evidenceBytes }: Place): boolean =>
  detailBytes !== null || evidenceBytes !== null;

/** The outermost thing that contains the event. Ids of different kinds may be equal, so the kind is part of it. */
export function unitOf({ conversationKey, traceKey, actionKey }: Place): string | undefined {
  if (conversationKey) return `conversation ${conversationKey}`;
  if (traceKey) return `trace ${traceKey}`;
  return actionKey ? `action ${actionKey}` : undefined;
}

const INNERMOST_FIRST = ["customerKey", "actionKey", "traceKey", "conversationKey"] as const;
const NO_ONE: ReadonlySet<Key> = new Set();

/** An event belongs to the customer whom it names, or else to those named in its action, its trace or its conversation. */
export function withOwners(places: readonly Place[]): Owned[] {
  const levels = INNERMOST_FIRST.map((field) => {
    const named = new Map<Key, Set<Key>>();
    for (const { [field]: container, customerKey } of places) {
      if (container && customerKey) named.set(container, (named.get(container) ?? new Set<Key>()).add(customerKey));
    }
    return (place: Place) => valueAt(named, place[field]);
  });
  return places.map((place) => ({ ...place, owners: levels.map((namedIn) => namedIn(place)).find(Boolean) ?? NO_ONE }));
}
