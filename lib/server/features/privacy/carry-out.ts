import { and, eq, sql } from "drizzle-orm";
import { bulkInsert } from "@/db/bulk";
import { anyOf, excluded, query } from "@/db/queries";
import { erasedKeys, events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import type { Envelope, Key } from "@/lib/domain/envelope";
import { countsOf } from "@/lib/domain/erasure";
import type { ErasureOrder, ErasureRecord, ErasureStep } from "@/lib/domain/events/staff";
import { isStored, type Place } from "@/lib/domain/ownership";
import { overlaps, rangesOf, seqsOf, union } from "@/lib/log/ranges";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { type Caller, operator, type Workspace } from "@/lib/server/platform/caller";
import { NO_SCOPE, type Scope } from "../proof/scope";
import { detailsOf, staffEnvelopes, stepsOfErasure } from "../proof/staff-events";
import { openJournal } from "../proof/store";
import { sizeOf } from "../proof/tree";
import { copiesOf } from "./copies";
import { forget, inSteps } from "./forget";
import { draftJournal, journaledIds, readJournal } from "./journal";
import { placesOf, seqsWithin } from "./places";
import { partsWith, within } from "./plan";

// An erasure is an order in the journal, then steps of a bounded size, each a commit that accounts for what it removed,
// and last a `data.erased` event. A step takes only what is still there, so anyone may take up an order at any time.

/** Nobody could read what they were asked to approve. */
async function denyUnreadable(book: Book, caller: Caller, removed: number[]): Promise<void> {
  const proposed = query
    .select({ key: events.actionKey })
    .from(events)
    .where(and(anyOf(events.seq, removed), eq(events.eventType, "action.proposed"), eq(events.source, "gate")));
  const waiting = await book.store
    .select({ key: actions.key })
    .from(actions)
    .where(sql`${actions.key} = any(array${proposed}) and ${eq(actions.state, "awaiting_approval")}`);
  await book.load(waiting.map(({ key }) => key));
  for (const { key } of waiting) {
    book.append(staffEvent(caller, "approval.denied", { action_key: key, reason_category: "erased" }));
  }
}

const insertErased = bulkInsert(erasedKeys, {
  conflict: {
    target: [erasedKeys.key, erasedKeys.workspaceId],
    set: Object.fromEntries(
      (["conversation", "trace", "action"] as const).map((kind) => [
        kind,
        sql`${erasedKeys[kind]} or ${excluded(erasedKeys[kind])}`,
      ]),
    ),
  },
});

async function markErased({ store, workspace }: Book, scope: Scope): Promise<void> {
  const [conversations, traces, actions] = [
    new Set(scope.conversations),
    new Set(scope.traces),
    new Set(scope.actions),
  ];
  const rows = [...new Set([...conversations, ...traces, ...actions])].map((key) => ({
    workspaceId: workspace.id,
    key,
    conversation: conversations.has(key),
    trace: traces.has(key),
    action: actions.has(key),
  }));
  await insertErased(store, rows);
}

/** Makes the commits of one order's steps. Only the first has a reason, for whoever has to finish the erasure. */
export function stepper(
  caller: Caller,
  order: ErasureOrder,
): (book: Book, step: Place[], reason?: string) => Promise<void> {
  const [partsOf, isInside] = [partsWith(order), within(order)];
  return async (book, step, reason) => {
    const scope = partsOf(step);
    const detail = await forget(book.store, "detail", step, scope);
    const evidence = await forget(book.store, "evidence", step);
    if (detail.length + evidence.length === 0 && reason === undefined) return;
    await markErased(book, scope);
    await denyUnreadable(book, caller, detail);
    const data: ErasureStep = {
      erasure_id: order.erasure_id,
      ...scope,
      mentions: rangesOf(step.flatMap((place) => (isInside(place) ? [] : place.seq))),
      removed: { detail: rangesOf(detail), evidence: rangesOf(evidence) },
    };
    book.append(staffEvent(caller, "erasure.applied", { data }, reason === undefined ? undefined : { reason }));
  };
}

async function remainingOf(workspace: Workspace, order: ErasureOrder, from = 0): Promise<Place[]> {
  const store = storeOf(workspace);
  const seqs = [...(await seqsWithin(store, order)), ...seqsOf(order.mentions)];
  const isInside = within(order);
  const places = await placesOf(
    store,
    seqs.filter((seq) => seq >= from),
  );
  // A trace that spans two conversations brings events of the other with it.
  return places.filter((place) => isStored(place) && (isInside(place) || overlaps(order.mentions, place.seq)));
}

/** Takes the steps that are left of an order that is in the journal, and logs that it is done. */
export async function finishErasure(caller: Caller, order: ErasureOrder): Promise<Envelope<"data.erased">> {
  const { workspace } = caller;
  const { erasure_id } = order;
  const takeStep = stepper(caller, order);
  // The second round takes what was reported while the first had not yet marked its conversation as erased.
  for (let round = 0, from = 0; round < 2; round++) {
    const size = await sizeOf(workspace);
    for (const step of inSteps(await remainingOf(workspace, order, from)))
      await change(caller, (book) => takeStep(book, step));
    from = size;
  }

  const steps = await stepsOfErasure(workspace, erasure_id);
  const parts = steps.map(({ data }) => data);
  const [first] = steps;
  // A database that lacks the step with the reason is from before the erasure.
  const replayed = first?.detail_digest === undefined;
  const reason = replayed
    ? "Repeated from the journal of erasures."
    : (await detailsOf(workspace, [first])).get(first.seq)?.reason;
  const data: ErasureRecord = {
    ...order,
    ...NO_SCOPE,
    ...(await copiesOf(workspace, union(parts.flatMap(({ removed }) => removed.detail)))),
    mentions: [],
    removed: { detail: [], evidence: [] },
    first_step: first?.seq,
    counts: countsOf(parts),
    replayed,
  };
  return change(caller, async (book) => {
    const since = await staffEnvelopes(workspace, ["data.erased"], book.store, first?.seq);
    const logged = since.find((envelope) => envelope.data.erasure_id === erasure_id);
    return logged ?? book.append(staffEvent(caller, "data.erased", { data }, { reason }));
  });
}

/** The order of an erasure that another node made. */
async function orderOf(workspace: Workspace, { data }: Envelope<"data.erased">): Promise<ErasureOrder> {
  const { erasure_id, matched, subject_key, requested_by, confirmed_by, left } = data;
  const steps = data.first_step === undefined ? [] : await stepsOfErasure(workspace, erasure_id, data.first_step);
  const parts = [data, ...steps.map((step) => step.data)];
  const keysOf = (kind: keyof Scope): Key[] => [...new Set(parts.flatMap((part) => part[kind]))];
  return {
    ...{ erasure_id, matched, subject_key, requested_by, confirmed_by, left },
    conversations: keysOf("conversations"),
    traces: keysOf("traces"),
    actions: keysOf("actions"),
    mentions: union(parts.flatMap(({ mentions }) => mentions)),
  };
}

/** Makes the journal and the log agree: journals other nodes' erasures, and finishes those that the database lacks. */
export async function replayErasures(workspace: Workspace): Promise<number> {
  openJournal(workspace);
  const lacking = new Set(journaledIds(workspace));
  for (const erasure of await staffEnvelopes(workspace, ["data.erased"])) {
    if (!lacking.delete(erasure.data.erasure_id))
      (await draftJournal(workspace, await orderOf(workspace, erasure))).enter();
  }
  for (const id of lacking) await finishErasure(operator(workspace, "system"), await readJournal(workspace, id));
  return lacking.size;
}
