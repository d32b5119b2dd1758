import { type Sql, sql } from "@/db/client";
import type { Envelope, Key, Time } from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, refuseUnlessOperator, type Workspace } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { staffNames } from "../access/roster";
import { checkedReason } from "../proof/reason";
import { traceIds, traceKeyOf } from "../proof/scope";
import { detailsOf, staffEnvelopes } from "../proof/staff-events";

export interface Hold {
  trace_id: string;
  reason: string | null;
  placed_by: string;
  placed_at: Time;
}

/** The traces on hold, each with the event that placed it. */
export async function heldTraces(workspace: Workspace, db: Sql = sql()): Promise<Map<Key, Envelope>> {
  const held = new Map<Key, Envelope>();
  for (const envelope of await staffEnvelopes(workspace, ["hold.placed", "hold.released"], db)) {
    const key = envelope.data.trace;
    if (envelope.event_type === "hold.placed") held.set(key, envelope);
    else held.delete(key);
  }
  return held;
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
  const [trace] = await book.tx`select from traces where key = ${key}`;
  const fields = { ...(trace ? { trace_key: key } : { action_key: key }), data: { trace: key } };
  book.append(staffEvent(caller, type, fields, { reason }));
}

/** Keeps a trace's detail and evidence from retention and from erasure, until the hold is released. */
export async function placeHold(caller: Caller, traceId: string, reason: string): Promise<void> {
  authorize(caller, "privacy:manage");
  const why = checkedReason(reason);
  const key = await traceKeyOf(caller.workspace, traceId);
  await change(caller, async (book) => {
    const held = await heldTraces(caller.workspace, book.tx);
    if (held.has(key)) throw new Refusal(409, "already_held", "This trace is already on hold.");
    await appendHoldEvent(book, caller, "hold.placed", key, why);
  });
}

export async function refuseUnlessHeld(workspace: Workspace, key: Key, db?: Sql): Promise<void> {
  if (!(await heldTraces(workspace, db)).has(key)) throw new Refusal(409, "not_held", "This trace is not on hold.");
}

export async function applyRelease(book: Book, caller: Caller, key: Key, reason: string): Promise<void> {
  await refuseUnlessHeld(caller.workspace, key, book.tx);
  await appendHoldEvent(book, caller, "hold.released", key, reason);
}

export async function releaseHold(caller: Caller, traceId: string, reason: string): Promise<void> {
  refuseUnlessOperator(caller);
  const why = checkedReason(reason);
  const key = await traceKeyOf(caller.workspace, traceId);
  await change(caller, (book) => applyRelease(book, caller, key, why));
}
