import { eq, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { details, events, evidence } from "@/db/schema/log";
import { actions, traces } from "@/db/schema/read";
import { byKey, type Store } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { type Owned, type Place, withOwners } from "@/lib/domain/ownership";
import { envelopeField } from "@/lib/server/core/log/fields";
import { NO_SCOPE, type Scope, seqsIn, withContents } from "../proof/scope";

const EVENTS_AT_ONCE = 5000;
const CONTAINERS_AT_ONCE = 1000;

/** What the layers of the event in `events` weigh. Null for one that it does not have. */
const LAYER_BYTES = {
  detail: sql<number | null>`${query
    .select({ bytes: sql`octet_length(${details.body})` })
    .from(details)
    .where(eq(details.seq, events.seq))}`,
  evidence: sql<number | null>`${query
    .select({ bytes: sql`octet_length(${evidence.sealed})` })
    .from(evidence)
    .where(eq(evidence.seq, events.seq))}`,
};

const readPlaces = compiled((given: Given<{ seqs: number[] }>) => {
  const action = query.select().from(byKey(actions)).where(eq(actions.key, events.actionKey)).limit(1).as("action");
  const traceKey = sql<Key | null>`coalesce(${action.traceKey}, ${events.traceKey})`;
  const trace = query.select().from(byKey(traces)).where(eq(traces.key, traceKey)).limit(1).as("trace");
  return query
    .select({
      seq: events.seq,
      actionKey: events.actionKey,
      traceKey,
      conversationKey: sql<Key | null>`coalesce(${action.conversationKey}, ${events.conversationKey}, ${trace.conversationKey})`,
      customerKey: envelopeField("customer_key"),
      detailBytes: LAYER_BYTES.detail,
      evidenceBytes: LAYER_BYTES.evidence,
    })
    .from(events)
    .leftJoinLateral(action, sql`true`)
    .leftJoinLateral(trace, sql`true`)
    .where(anyOf(events.seq, given.seqs))
    .orderBy(events.seq);
});

/** What contains each of these events, in order. An event may not know it itself. */
export async function placesOf(store: Store, seqs: readonly number[]): Promise<Place[]> {
  const places: Place[] = [];
  for (const [batch] of inBatches(
    [...new Set(seqs)].sort((a, b) => a - b),
    EVENTS_AT_ONCE,
  )) {
    places.push(...(await readPlaces(store, { seqs: batch })));
  }
  return places;
}

export function scopeOf(places: readonly Place[]): Scope {
  const keysOf = (field: "conversationKey" | "traceKey" | "actionKey"): Key[] => [
    ...new Set(places.flatMap((place) => place[field] ?? [])),
  ];
  return { conversations: keysOf("conversationKey"), traces: keysOf("traceKey"), actions: keysOf("actionKey") };
}

/** All events of the scope's conversations, traces and actions. */
export async function seqsWithin(store: Store, scope: Scope): Promise<number[]> {
  const seqs = new Set<number>();
  for (const kind of ["conversations", "traces", "actions"] as const) {
    for (const [keys] of inBatches(scope[kind], CONTAINERS_AT_ONCE)) {
      for (const seq of await seqsIn(store, await withContents(store, { ...NO_SCOPE, [kind]: keys }))) seqs.add(seq);
    }
  }
  return [...seqs];
}

/** These events and all that share a conversation, a trace or an action with them, each with whose it is. */
export async function ownedAround(store: Store, seqs: readonly number[]): Promise<Owned[]> {
  const loaded = new Set(seqs);
  const places = await placesOf(store, seqs);
  // More than once, since a trace may reach out of the conversation through which it was found.
  for (let fresh = [...places]; fresh.length > 0; ) {
    const around = await seqsWithin(store, scopeOf(fresh));
    fresh = await placesOf(
      store,
      around.filter((seq) => !loaded.has(seq)),
    );
    for (const place of fresh) {
      loaded.add(place.seq);
      places.push(place);
    }
  }
  return withOwners(places);
}
