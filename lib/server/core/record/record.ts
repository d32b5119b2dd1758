import { setImmediate } from "node:timers/promises";
import { ACTION_FULL } from "@/lib/domain/action-size";
import type { Catalogue } from "@/lib/domain/catalogue";
import { halvesOf, inBatches } from "@/lib/domain/collections";
import { type Draft, isActionEvent, type Key } from "@/lib/domain/envelope";
import type { Problem } from "@/lib/domain/event-schema";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { inTurn } from "@/lib/server/platform/turns";
import { shared } from "@/lib/shared";
import type { IngestReply } from "@/sdk/src/contract";
import { holdToLimits } from "../limits/trip";
import { withSettings } from "../log/settings";
import type { Book } from "../write/book";
import { overloaded } from "../write/failures";
import { type Command, submit } from "../write/queue";
import { finishRevisits } from "../write/revisit";
import { type SealedDraft, seal } from "../write/seal";
import { lackingOperation, operationsOf } from "./operations";
import { type Preparing, prepareEvent } from "./prepare";

/** Small enough that the gate never waits long behind one, while preparing or committing. */
const CHUNK = 100;
const SLICE = 10;
/**
 * A call's chunks are prepared this many at a stretch, and two stretches may wait. Batches that took turns chunk by
 * chunk would all end at once, and leave nothing to prepare while they commit.
 */
const CHUNKS_A_STRETCH = 5;
/** A workspace with this many events waiting takes no further batch. */
const MOST_WAITING = 20_000;

const waiting = shared("waiting events", () => new Map<string, number>());

type Outcome = "accepted" | "duplicate" | Problem;

const CONFLICT: Problem = {
  code: "event_id_conflict",
  message: "An event with this event_id and other content is already recorded. Give this one an id of its own.",
};

/** A reported successor ends the action that it names, which only an event of that action can record. */
function endOfPredecessor({ event, detail }: Draft): Draft | undefined {
  if (event.event_type !== "action.proposed") return undefined;
  const { source, occurred_at, position, supersedes_key, action_key } = event;
  if (supersedes_key === undefined || supersedes_key === action_key) return undefined;
  return {
    event: {
      event_type: "approval.invalidated",
      source,
      occurred_at,
      position,
      action_key: supersedes_key,
      successor_key: action_key,
      code: "superseded",
    },
    detail: { action_id: detail?.supersedes, successor_id: detail?.action_id },
  };
}

function offer(book: Book, draft: SealedDraft): Outcome {
  const outcome = book.offer(draft);
  const ending = outcome === "accepted" && endOfPredecessor(draft);
  if (ending && book.hasRoomFor(ending.event)) book.append(ending);
  return outcome === "conflict" ? CONFLICT : outcome === "full" ? ACTION_FULL : outcome;
}

function offering(prepared: (SealedDraft | Problem)[], settingsVersion: number): Command<Outcome[]> {
  const drafts = prepared.filter((one) => "event" in one);
  const offers = [...drafts, ...drafts.flatMap((draft) => endOfPredecessor(draft) ?? [])].map(({ event }) => event);
  return {
    lane: "bulk",
    settingsVersion,
    wants: { offers },
    run: (book) => prepared.map((one) => ("event" in one ? offer(book, one) : one)),
    halves: prepared.length > 1 ? () => halvesOf(prepared).map((half) => offering(half, settingsVersion)) : undefined,
  };
}

interface Chunk {
  caller: Caller;
  source: Preparing["source"];
  batch: readonly unknown[];
  events: readonly unknown[];
  /** Gathers what limits must judge. An event that is sent again is among it, in case its first call died. */
  changed: { actions: Set<Key>; traces: Set<Key> };
}

async function prepareChunk(
  { caller, source, batch, events }: Chunk,
  catalogue: Catalogue,
): Promise<(SealedDraft | Problem)[]> {
  const lacking = catalogue.byOperationOnly.size > 0 ? lackingOperation(catalogue, events) : [];
  const operations = lacking.length > 0 ? await operationsOf(caller.workspace, lacking, batch) : undefined;
  const preparing: Preparing = { caller, catalogue, source, operations, harmless: new Map() };
  const prepared: (SealedDraft | Problem)[] = [];
  for (const raw of events) {
    // The database and the gate need the event loop between their steps, so it is never held for long.
    if (prepared.length % SLICE === 0) await setImmediate();
    const result = prepareEvent(raw, preparing);
    prepared.push("problem" in result ? result.problem : seal(caller.workspace, result.draft));
  }
  return prepared;
}

function noteChange({ actions, traces }: Chunk["changed"], { event }: Draft): void {
  if (event.event_type === "trace.annotated" && event.trace_key) traces.add(event.trace_key);
  if (isActionEvent(event) && event.kind !== "read") actions.add(event.action_key);
}

function signal(): { given: Promise<void>; give(): void } {
  let give = (): void => {};
  const given = new Promise<void>((resolve) => {
    give = resolve;
  });
  return { given, give };
}

/** `ready` resolves once the chunk is prepared, and `stored` once it is on disk. It is queued no sooner than `release`. */
function recordChunk(chunk: Chunk, release?: Promise<void>): { ready: Promise<unknown>; stored: Promise<Outcome[]> } {
  const { workspace } = chunk.caller;
  const ready = signal();
  const stored = withSettings(workspace, async ({ catalogue, version }) => {
    // One at a time, so that a turn of the event loop holds one slice however many batches wait.
    const prepared = await inTurn(["preparing"], () => prepareChunk(chunk, catalogue));
    ready.give();
    await release;
    for (const one of prepared) if ("event" in one) noteChange(chunk.changed, one);
    return prepared.some((one) => "event" in one)
      ? submit(workspace, offering(prepared, version))
      : (prepared as Problem[]);
  });
  return { ready: Promise.race([ready.given, stored]), stored };
}

/**
 * Records events as a client sent them, in order. A bad one is rejected with its index, and the rest are kept.
 * It resolves once they are on disk. If it throws, some may be stored; sending them again adds no duplicate.
 * `history`, such as a file's, pauses nothing.
 */
export async function recordEvents(
  caller: Caller,
  events: readonly unknown[],
  { source = "reported", history = false }: { source?: "reported" | "provider"; history?: boolean } = {},
): Promise<IngestReply> {
  authorize(caller, source === "provider" ? "finance:work" : "events:record");
  const { logId } = caller.workspace;
  const addWaiting = (count: number): unknown => waiting.set(logId, (waiting.get(logId) ?? 0) + count);
  if ((waiting.get(logId) ?? 0) >= MOST_WAITING) throw overloaded();

  addWaiting(events.length);
  const chunks: Promise<Outcome[]>[] = [];
  const changed = { actions: new Set<Key>(), traces: new Set<Key>() };
  try {
    for (const [stretch] of inBatches(events, CHUNKS_A_STRETCH * CHUNK)) {
      await chunks.at(-1 - CHUNKS_A_STRETCH);
      await inTurn([logId], async () => {
        // A lone batch commits each chunk while it prepares the next. Among others, whose preparing can fill that time,
        // its chunks go together, since fewer commits cost less.
        const together = (waiting.get(logId) ?? 0) > events.length ? signal() : undefined;
        try {
          for (const [some] of inBatches(stretch, CHUNK)) {
            const chunk = { caller, source, batch: events, events: some, changed };
            const { ready, stored } = recordChunk(chunk, together?.given);
            chunks.push(stored);
            await ready;
          }
        } finally {
          together?.give();
        }
      });
    }
    const reply: IngestReply = { accepted: 0, duplicates: 0, rejected: [] };
    for (const [index, outcome] of (await Promise.all(chunks)).flat().entries()) {
      if (outcome === "accepted") reply.accepted += 1;
      else if (outcome === "duplicate") reply.duplicates += 1;
      else reply.rejected.push({ index, ...outcome });
    }
    await finishRevisits(caller.workspace);
    await holdToLimits(caller.workspace, { actions: [...changed.actions], traces: [...changed.traces] }, { history });
    return reply;
  } finally {
    addWaiting(-events.length);
  }
}
