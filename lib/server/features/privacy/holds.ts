import { eq } from "drizzle-orm";
import { traces } from "@/db/schema/read";
import type { Store } from "@/db/store";
import type { Key, Time } from "@/lib/domain/envelope";
import type { Place } from "@/lib/domain/ownership";
import { shownId } from "@/lib/domain/shown-id";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, refuseUnlessOperator, type Workspace } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { staffNames } from "../access/roster";
import { checkedReason } from "../proof/reason";
import { traceIds, traceKeyOf } from "../proof/scope";
import { detailsOf, heldTraces } from "../proof/staff-events";

export interface Hold {
  trace_id: string;
  reason: string | null;
  placed_by: string;
  placed_at: Time;
}

/** Gives a function that finds the held traces which these events are in, among the holds placed since an event. */
export function holdsAgainst(
  workspace: Workspace,
  places: readonly Place[],
): (since: number, store?: Store) => Promise<Key[]> {
  const touched = new Set(places.map(({ traceKey, actionKey }) => traceKey ?? actionKey));
  return async (since, store) =>
    [...(await heldTraces(workspace, store, since)).keys()].filter((key) => touched.has(key));
}

export async function listHolds(caller: Caller): Promise<Hold[]> {
  authorize(caller, "audit:read");
  const { workspace } = caller;
  const held = await heldTraces(workspace);
  const placed = [...held.values()];
  const [ids, details, names] = await Promise.all([
    traceIds(workspace, [...held.keys()]),
    detailsOf(workspace, placed),
    staffNames(
      workspace,
      placed.map(({ by }) => by),
    ),
  ]);
  return [...held].map(([key, { seq, by = "", recorded_at }]) => ({
    trace_id: shownId(ids.get(key), key),
    reason: details.get(seq)?.reason ?? null,
    placed_by: names.get(by) ?? by,
    placed_at: recorded_at,
  }));
}

/** The event joins its trace, so that its reason is kept and erased with the rest. */
async function appendHoldEvent(
  book: Book,
  caller: Caller,
  type: "hold.placed" | "hold.released",
  key: Key,
  reason: string,
): Promise<void> {
  const [trace] = await book.store.select({ key: traces.key }).from(traces).where(eq(traces.key, key));
  const fields = { ...(trace ? { trace_key: key } : { action_key: key }), data: { trace: key } };
  book.append(staffEvent(caller, type, fields, { reason }));
}

/** Keeps a trace's detail and evidence from retention and from erasure, until the hold is released. */
export async function placeHold(caller: Caller, traceId: string, reason: string): Promise<void> {
  authorize(caller, "privacy:manage");
  const why = checkedReason(reason);
  const key = await traceKeyOf(caller.workspace, traceId);
  await change(caller, async (book) => {
    const held = await heldTraces(caller.workspace, book.store);
    if (held.has(key)) throw new Refusal(409, "already_held", "This trace is already on hold.");
    await appendHoldEvent(book, caller, "hold.placed", key, why);
  });
}

export async function refuseUnlessHeld(workspace: Workspace, key: Key, store?: Store): Promise<void> {
  if (!(await heldTraces(workspace, store)).has(key)) throw new Refusal(409, "not_held", "This trace is not on hold.");
}

export async function applyRelease(book: Book, caller: Caller, key: Key, reason: string): Promise<void> {
  await refuseUnlessHeld(caller.workspace, key, book.store);
  await appendHoldEvent(book, caller, "hold.released", key, reason);
}

export async function releaseHold(caller: Caller, traceId: string, reason: string): Promise<void> {
  refuseUnlessOperator(caller);
  const why = checkedReason(reason);
  const key = await traceKeyOf(caller.workspace, traceId);
  await change(caller, (book) => applyRelease(book, caller, key, why));
}
