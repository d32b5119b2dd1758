import { and, gte, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { details, events } from "@/db/schema/log";
import { type Store, sifting, storeOf } from "@/db/store";
import type { Detail, Envelope, Key, StaffEventType } from "@/lib/domain/envelope";
import { type Range, union } from "@/lib/log/ranges";
import { REMOVAL_TYPES, type Removal, removalOf } from "@/lib/log/removals";
import { parseEnvelope } from "@/lib/server/core/log/fields";
import type { Workspace } from "@/lib/server/platform/caller";

/** Spelled out, so that a prepared statement may use the index of people's events. */
export const BY_STAFF = sql`${events.source} = 'person'`;

// Sorted afterwards, and with `sifting`: the planner would otherwise walk the whole log by its primary key.
const readStaffEvents = compiled((given: Given<{ types: readonly string[]; from: number }>) =>
  query
    .select({ seq: events.seq, envelope: events.envelope })
    .from(events)
    .where(and(BY_STAFF, anyOf(events.eventType, given.types), gte(sifting(events.seq), given.from))),
);

/** Holds, retention periods and requests are read from the log itself, so that no one can change them unseen. */
export async function staffEnvelopes<Type extends StaffEventType>(
  workspace: Workspace,
  types: readonly Type[],
  store: Store = storeOf(workspace),
  from = 0,
): Promise<Envelope<Type>[]> {
  const rows = await readStaffEvents(store, { types, from });
  return rows
    .sort((a, b) => a.seq - b.seq)
    .flatMap(({ envelope }) => {
      try {
        return parseEnvelope<Type>(envelope) ?? [];
      } catch {
        // Only tampering spoils an envelope. The verifier reads these too, and must get far enough to name it.
        return [];
      }
    });
}

/** A removal covers only earlier events, so whoever reads from a later one needs none before it. */
export async function removalsIn(workspace: Workspace, from = 0): Promise<Removal[]> {
  return (await staffEnvelopes(workspace, REMOVAL_TYPES, undefined, from)).flatMap(
    (envelope) => removalOf(envelope) ?? [],
  );
}

/** The steps that an erasure has taken. Give `from` if it is known where they began. */
export async function stepsOfErasure(
  workspace: Workspace,
  id: string,
  from = 0,
): Promise<Envelope<"erasure.applied">[]> {
  const steps = await staffEnvelopes(workspace, ["erasure.applied"], undefined, from);
  return steps.filter(({ data }) => data.erasure_id === id);
}

/** The events whose detail a finished erasure removed. */
export async function detailErasedBy(workspace: Workspace, { data }: Envelope<"data.erased">): Promise<Range[]> {
  const parts =
    data.first_step === undefined ? [{ data }] : await stepsOfErasure(workspace, data.erasure_id, data.first_step);
  return union(parts.flatMap((part) => part.data.removed?.detail ?? []));
}

/** The traces on hold, each with the event that placed it. With `from`, only the holds placed since that event. */
export async function heldTraces(workspace: Workspace, store?: Store, from = 0): Promise<Map<Key, Envelope>> {
  const held = new Map<Key, Envelope>();
  for (const envelope of await staffEnvelopes(workspace, ["hold.placed", "hold.released"], store, from)) {
    const key = envelope.data.trace;
    if (envelope.event_type === "hold.placed") held.set(key, envelope);
    else held.delete(key);
  }
  return held;
}

/** The detail that these few events still have, by seq. */
export async function detailsOf(workspace: Workspace, of: readonly { seq: number }[]): Promise<Map<number, Detail>> {
  if (of.length === 0) return new Map();
  const rows = await storeOf(workspace)
    .select({ seq: details.seq, body: details.body })
    .from(details)
    .where(
      anyOf(
        details.seq,
        of.map(({ seq }) => seq),
      ),
    );
  return new Map(rows.map(({ seq, body }) => [seq, JSON.parse(body)]));
}
