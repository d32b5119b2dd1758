import { setImmediate } from "node:timers/promises";
import type { Draft } from "@/lib/domain/envelope";
import type { Problem } from "@/lib/domain/event-schema";
import { shared } from "@/lib/shared";
import type { IngestReply } from "@/sdk/src/contract";
import { authorize, type Caller } from "../access/caller";
import { type Settings, withSettings } from "../settings";
import type { Book } from "../write/book";
import { overloaded } from "../write/failures";
import { submit } from "../write/queue";
import { type SealedDraft, seal } from "../write/seal";
import { lackingOperation, operationsOf } from "./operations";
import { type Preparing, prepareEvent } from "./prepare";

/** Small enough that the gate never waits long behind one, while preparing or committing. */
const CHUNK = 100;
/** Chunks of one call that may be prepared and waiting. */
const CHUNKS_AHEAD = 10;
/** A workspace with this many events waiting takes no further batch. */
const MOST_WAITING = 20_000;

const waiting = shared("waiting events", () => new Map<string, number>());

type Outcome = "accepted" | "duplicate" | Problem;

const CONFLICT: Problem = {
  code: "event_id_conflict",
  message: "An event with this event_id and other content is already recorded. Give this one an id of its own.",
};

/** A reported successor ends the action that it names, which only an event of that action can record. */
function endOfPredecessor({ facts, detail }: Draft): Draft | undefined {
  const { event_type, source, occurred_at, position, supersedes_key, action_key } = facts;
  if (event_type !== "action.proposed" || supersedes_key === undefined || supersedes_key === action_key)
    return undefined;
  return {
    facts: {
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
  if (ending) book.append(ending);
  return outcome === "conflict" ? CONFLICT : outcome;
}

function recordChunk(
  caller: Caller,
  batch: readonly unknown[],
  start: number,
  source: Preparing["source"],
): Promise<Outcome[]> {
  const { workspace } = caller;
  const chunk = batch.slice(start, start + CHUNK);
  return withSettings(workspace, async ({ catalogue, version }: Settings) => {
    const lacking = catalogue.byOperationOnly.size > 0 ? lackingOperation(catalogue, chunk) : [];
    const operations = lacking.length > 0 ? await operationsOf(workspace, lacking, batch) : undefined;
    const preparing: Preparing = { caller, catalogue, source, operations, harmless: new Map() };
    const prepared = chunk.map((raw) => {
      const result = prepareEvent(raw, preparing);
      return "problem" in result ? result.problem : seal(workspace, result.draft);
    });
    const drafts = prepared.filter((one) => "facts" in one);
    const offers = [...drafts, ...drafts.flatMap((draft) => endOfPredecessor(draft) ?? [])].map(({ facts }) => facts);
    if (offers.length === 0) return prepared as Problem[];
    const run = (book: Book): Outcome[] => prepared.map((one) => ("facts" in one ? offer(book, one) : one));
    return submit(workspace, { settingsVersion: version, needs: { offers }, run });
  });
}

/**
 * Records events as a client sent them, in order. A bad one is rejected with its index, and the rest are kept.
 * It resolves once they are on disk. If it throws, some may be stored; sending them again adds no duplicate.
 */
export async function recordEvents(
  caller: Caller,
  events: readonly unknown[],
  { source = "reported" }: { source?: "reported" | "provider" } = {},
): Promise<IngestReply> {
  authorize(caller, source === "provider" ? "finance:work" : "events:record");
  const { logId } = caller.workspace;
  const addWaiting = (count: number): unknown => waiting.set(logId, (waiting.get(logId) ?? 0) + count);
  if ((waiting.get(logId) ?? 0) >= MOST_WAITING) throw overloaded();

  addWaiting(events.length);
  const chunks: Promise<Outcome[]>[] = [];
  try {
    for (let start = 0; start < events.length; start += CHUNK) {
      // Yielding lets the database work on one chunk while the next is prepared.
      if (start > 0) await Promise.all([setImmediate(), chunks.at(-CHUNKS_AHEAD)]);
      const chunk = recordChunk(caller, events, start, source);
      chunk.catch(() => {});
      chunks.push(chunk);
    }
    const reply: IngestReply = { accepted: 0, duplicates: 0, rejected: [] };
    for (const [index, outcome] of (await Promise.all(chunks)).flat().entries()) {
      if (outcome === "accepted") reply.accepted += 1;
      else if (outcome === "duplicate") reply.duplicates += 1;
      else reply.rejected.push({ index, ...outcome });
    }
    return reply;
  } finally {
    addWaiting(-events.length);
  }
}
