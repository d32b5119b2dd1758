import { and, eq, exists, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import { anyOf, query } from "@/db/queries";
import { details, events, evidence } from "@/db/schema/log";
import { actions, conversations, traces } from "@/db/schema/read";
import { byKey, type Store } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import type { Place } from "@/lib/domain/ownership";
import type { Layer } from "@/lib/log/removals";
import { envelopeField } from "@/lib/server/core/log/fields";
import { lockScratch } from "@/lib/server/core/write/scratch-claim";
import { bodyOfEvent, READABLE_COLUMNS } from "../proof/readable";
import { NO_SCOPE, type Scope } from "../proof/scope";
import { dropFromSearchIndex } from "../search/index-maintenance";
import { placesOf, scopeOf } from "./places";

export const LAYER_TABLES = { detail: details, evidence };

/** One commit deletes no more than this, so that the gate never waits long for the lock. */
export const STEP_EVENTS = 500;
const STEP_BYTES = 8 * 1024 * 1024;

export function* inSteps(places: readonly Place[]): Generator<Place[]> {
  let [step, bytes]: [Place[], number] = [[], 0];
  for (const place of places) {
    step.push(place);
    bytes += (place.detailBytes ?? 0) + (place.evidenceBytes ?? 0);
    if (step.length < STEP_EVENTS && bytes < STEP_BYTES) continue;
    yield step;
    [step, bytes] = [[], 0];
  }
  if (step.length > 0) yield step;
}

/** Whether a remaining event of the trace or conversation that is being updated still has this field in its detail. */
function stillTold(container: typeof traces | typeof conversations, field: string, also?: SQL): SQL | undefined {
  const column = container === traces ? "traceKey" : "conversationKey";
  const tells = and(eq(events[column], container.key), also, isNotNull(sql`${bodyOfEvent}::json ->> ${field}::text`));
  const one = { one: sql`1` };
  return or(
    exists(
      query
        .select(one)
        .from(byKey(events))
        .where(and(isNull(events.actionKey), tells)),
    ),
    exists(
      query
        .select(one)
        .from(byKey(actions))
        .innerJoin(byKey(events), eq(events.actionKey, actions.key))
        .where(and(eq(actions[column], container.key), tells)),
    ),
  );
}

/** Leaves the read tables as `rebuild` would make them from the detail that remains. */
async function refreshReadTables(store: Store, touched: Scope, whole: Scope): Promise<void> {
  // What goes whole is not searched for a remaining id, however many events it has.
  const unlessWhole = (
    key: typeof actions.key | typeof traces.key | typeof conversations.key,
    keys: Key[],
    value: SQL,
    when: SQL = sql`true`,
  ): SQL => sql`case when ${anyOf(key, keys)} then null when ${when} then ${value} end`;

  const readable = Object.entries(READABLE_COLUMNS).map(([name, value]) => [
    name,
    unlessWhole(actions.key, whole.actions, value),
  ]);
  await store.update(byKey(actions)).set(Object.fromEntries(readable)).where(anyOf(actions.key, touched.actions));

  await store
    .update(byKey(traces))
    .set({ traceId: unlessWhole(traces.key, whole.traces, sql`${traces.traceId}`, stillTold(traces, "trace_id")) })
    .where(and(anyOf(traces.key, touched.traces), isNotNull(traces.traceId)));

  const { key, customerKey } = conversations;
  const itsActionsTell = query
    .select({ one: sql`1` })
    .from(byKey(actions))
    .where(
      and(
        eq(actions.conversationKey, key),
        sql`${actions.customerKey} is not distinct from ${customerKey}`,
        isNotNull(actions.customerId),
      ),
    );
  const customerIsTold = or(
    stillTold(conversations, "customer_id", eq(envelopeField("customer_key"), customerKey)),
    exists(itsActionsTell),
  );
  await store
    .update(byKey(conversations))
    .set({
      conversationId: unlessWhole(
        key,
        whole.conversations,
        sql`${conversations.conversationId}`,
        stillTold(conversations, "conversation_id"),
      ),
      customerId: unlessWhole(key, whole.conversations, sql`${conversations.customerId}`, customerIsTold),
    })
    .where(anyOf(key, touched.conversations));
}

/**
 * Deletes one layer of a step's events, with all that was derived from it, and says which of them had it. `whole` is
 * what is being erased altogether. The same transaction must append the event that accounts for it.
 */
export async function forget(
  store: Store,
  layer: Layer,
  step: readonly Place[],
  whole: Scope = NO_SCOPE,
): Promise<number[]> {
  const table = LAYER_TABLES[layer];
  const rows = await store
    .delete(table)
    .where(
      anyOf(
        table.seq,
        step.map(({ seq }) => seq),
      ),
    )
    .returning({ seq: table.seq });
  const removed = rows.map(({ seq }) => seq);
  if (layer === "detail" && removed.length > 0) {
    await dropFromSearchIndex(store, removed);
    await refreshReadTables(store, scopeOf(step), whole);
    // A rebuild, running or killed, has copies of those rows.
    if (await lockScratch(store)) {
      const scratch = store.scratch();
      await refreshReadTables(scratch, scopeOf(await placesOf(scratch, removed)), whole);
    }
  }
  return removed;
}
