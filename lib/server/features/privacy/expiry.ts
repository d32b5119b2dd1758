import { eq, gt, isNotNull, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { type Store, storeOf } from "@/db/store";
import { isIn } from "@/lib/domain/collections";
import { DAY_MS } from "@/lib/domain/durations";
import { addMs, type Key, type Time, timeAt } from "@/lib/domain/envelope";
import type { Place } from "@/lib/domain/ownership";
import type { Range } from "@/lib/log/ranges";
import type { Layer } from "@/lib/log/removals";
import { envelopeField } from "@/lib/server/core/log/fields";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, refuseUnlessOperator } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { heldTraces } from "../proof/staff-events";
import { forget, inSteps, LAYER_TABLES, STEP_EVENTS } from "./forget";
import { placesOf } from "./places";
import { retentionOf } from "./retention";

export type Expired = Record<Layer | "held", number>;

/** The traces of open findings, and of actions that the gate is still waiting on. */
async function tracesInUse(store: Store): Promise<Set<Key>> {
  const trace = { key: sql<Key>`coalesce(${actions.traceKey}, ${actions.key})` };
  const [withFindings, awaited] = await Promise.all([
    store
      .selectDistinct(trace)
      .from(findings)
      .innerJoin(actions, sql`${actions.key} = any(array[${findings.actionKey}, ${findings.relatedKey}])`)
      .where(eq(findings.status, "open")),
    store.selectDistinct(trace).from(actions).where(isNotNull(actions.dueAt)),
  ]);
  return new Set([...withFindings, ...awaited].map(({ key }) => key));
}

/** Of the next events that have this layer, those that were recorded before a time. */
async function nextDue(store: Store, layer: Layer, after: number, before: Time): Promise<Place[]> {
  const table = LAYER_TABLES[layer];
  const recordedAt = query
    .select({ at: envelopeField("recorded_at") })
    .from(events)
    .where(eq(events.seq, table.seq));
  const rows = await store
    .select({ seq: table.seq, at: sql<Time>`${recordedAt}` })
    .from(table)
    .where(gt(table.seq, after))
    .orderBy(table.seq)
    .limit(STEP_EVENTS);
  return placesOf(
    store,
    rows.flatMap(({ seq, at }) => (at < before ? seq : [])),
  );
}

/** Events that lack the layer may lie inside a range, so one spans all that goes up to the next event that keeps it. */
function runsOf(step: readonly Place[], goes: (place: Place) => boolean): Range[] {
  const runs: Range[] = [];
  let run: Range | undefined;
  for (const place of step) {
    if (!goes(place)) run = undefined;
    else if (run) run[1] = place.seq;
    else {
      run = [place.seq, place.seq];
      runs.push(run);
    }
  }
  return runs;
}

/** Says how many events lost the layer, unless the period has changed meanwhile. */
async function expireStep(
  book: Book,
  caller: Caller,
  layer: Layer,
  days: number,
  step: Place[],
  inUse: Set<Key>,
): Promise<number | undefined> {
  const [retention, holds] = await Promise.all([
    retentionOf(caller, book.store),
    heldTraces(book.workspace, book.store),
  ]);
  if (retention[`${layer}_days`] !== days) return undefined;
  const goes = ({ traceKey, actionKey }: Place): boolean =>
    ![holds, inUse].some((kept) => isIn(kept, traceKey ?? actionKey));
  const { length } = await forget(book.store, layer, step.filter(goes));
  const data = { layer, days, events: length, removed: { [layer]: runsOf(step, goes) } };
  if (length > 0) book.append(staffEvent(caller, "retention.applied", { data }));
  return length;
}

/** Deletes the evidence and detail that have outlived their periods. Envelopes stay. */
export async function applyRetention(
  caller: Caller,
  stopping?: AbortSignal,
  onProgress?: (expired: Expired) => void,
): Promise<Expired> {
  authorize(caller, "privacy:manage");
  refuseUnlessOperator(caller);
  const store = storeOf(caller.workspace);
  const retention = await retentionOf(caller);
  // The job goes by whole UTC days, so that it adds a few events to the log each day, and not some with every run.
  const now = caller.id === "system" ? timeAt(currentTime().slice(0, 10)) : currentTime();
  const expired: Expired = { evidence: 0, detail: 0, held: 0 };
  let inUse: Set<Key> | undefined;
  for (const layer of ["evidence", "detail"] as const) {
    const days = retention[`${layer}_days`];
    for (let after = -1; days !== null && !stopping?.aborted; ) {
      const [step] = inSteps(await nextDue(store, layer, after, addMs(now, -days * DAY_MS)));
      if (!step) break;
      inUse ??= await tracesInUse(store);
      const spared = inUse;
      const removed = await change(caller, (book) => expireStep(book, caller, layer, days, step, spared));
      if (removed === undefined) break;
      expired[layer] += removed;
      expired.held += step.length - removed;
      after = Math.max(...step.map(({ seq }) => seq));
      onProgress?.(expired);
    }
  }
  return expired;
}
