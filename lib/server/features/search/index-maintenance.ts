import { and, gte, lt, sql } from "drizzle-orm";
import { bulkInsert } from "@/db/bulk";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { logHeads } from "@/db/schema/log";
import { searchCursors, searchEntries } from "@/db/schema/search";
import { inTransaction, type Store, statementOf, storeOf } from "@/db/store";
import { type AnyFields, type Detail, fieldsOf, type Key } from "@/lib/domain/envelope";
import { searchForm } from "@/lib/domain/search-terms";
import { parseEnvelope } from "@/lib/server/core/log/fields";
import { type StoredEvent, storedPage } from "@/lib/server/core/log/stored";
import type { Workspace } from "@/lib/server/platform/caller";
import { type Term, type Terms, termsFor } from "./terms";

const BATCH_EVENTS = 500;

export interface IndexProgress {
  /** How many events the log holds. */
  size: number;
  /** How many of them are not in the index yet. */
  lag: number;
}

const readProgress = compiled(() =>
  query
    .select({ size: logHeads.size, indexed: searchCursors.indexed })
    .from(logHeads)
    .leftJoin(searchCursors, sql`true`),
);

export async function indexProgress(workspace: Workspace): Promise<IndexProgress> {
  const [{ size = 0, indexed = 0 } = {}] = await readProgress(storeOf(workspace), {});
  return { size, lag: size - (indexed ?? 0) };
}

const takeCursor = compiled(() =>
  query
    .insert(searchCursors)
    .values({})
    .onConflictDoUpdate({ target: searchCursors.workspaceId, set: { indexed: sql`${searchCursors.indexed}` } })
    .returning({ indexed: searchCursors.indexed }),
);

/** Holds off other nodes, and an erasure, until the transaction ends. */
const lockCursor = async (store: Store): Promise<number> => (await takeCursor(store, {}))[0]?.indexed ?? 0;

const moveCursor = compiled((given: Given<{ to: number }>) =>
  query.update(searchCursors).set({ indexed: sql`${given.to}` }),
);

const addEntries = bulkInsert(searchEntries);
const WITHOUT_WAITING = statementOf("set local synchronous_commit = off");

/** The read tables find an action, a trace or a conversation by its exact id, and a search tries its own form there. */
function withoutPlainIds(detail: Detail, { actionKey }: StoredEvent): Detail {
  for (const field of ["conversation_id", "trace_id", "action_id"] as const) {
    const id = detail[field];
    if (id === searchForm(id ?? "") && (field !== "action_id" || actionKey)) detail[field] = undefined;
  }
  return detail;
}

type Entry = typeof searchEntries.$inferInsert;

/** Few events have one, and the rest need not be parsed. */
const referenceIn = ({ actionKey, envelope }: StoredEvent): Pick<AnyFields, "external_reference"> =>
  actionKey && envelope.includes("external_reference" satisfies keyof AnyFields)
    ? fieldsOf(parseEnvelope(envelope))
    : {};

/** Events repeat the ids of their action and trace. One entry leads there, so the repeats within a batch are left out. */
function entriesFor(rows: readonly StoredEvent[], terms: Terms): Entry[] {
  const placeOf = new Map<Term, Key | null>();
  const entries: Entry[] = [];
  for (const row of rows) {
    const containerKey = row.traceKey ?? row.conversationKey;
    if (row.body === null || (row.actionKey ?? containerKey) === null) continue;
    const fresh: Term[] = [];
    const detail = withoutPlainIds(JSON.parse(row.body), row);
    for (const [term, field] of terms.ofEvent(referenceIn(row), detail)) {
      const place = field === "conversation_id" || field === "trace_id" ? containerKey : row.actionKey;
      const isId = field !== "text" && field !== "contact";
      if (isId && place !== null && placeOf.get(term) === place) continue;
      if (isId) placeOf.set(term, place);
      fresh.push(term);
    }
    if (fresh.length > 0) entries.push({ seq: row.seq, terms: fresh });
  }
  return entries;
}

/** The entries of a batch of events that starts at `from`, and where the next batch starts. */
async function batchFrom(store: Store, terms: Terms, from: number, end: number): Promise<[Entry[], to: number]> {
  const most = Math.min(from + BATCH_EVENTS, end);
  // The entries and the cursor are lost together in a crash, and made again, so neither waits for the disk.
  const [, rows] = await Promise.all([store.send(WITHOUT_WAITING), storedPage(store, from, most)]);
  return [entriesFor(rows, terms), (rows.at(-1)?.seq ?? most - 1) + 1];
}

/** Indexes the next events before `end`, and says how many are indexed now. */
function indexBatch(workspace: Workspace, terms: Terms, end: number): Promise<number> {
  return inTransaction(workspace, async (store) => {
    const from = await lockCursor(store);
    if (from >= end) return from;
    const [entries, to] = await batchFrom(store, terms, from, end);
    await Promise.all([addEntries(store, entries), moveCursor(store, { to })]);
    return to;
  });
}

/** Indexes everything that the log holds now. */
export async function catchUp(
  workspace: Workspace,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: (lag: number) => void } = {},
): Promise<void> {
  const { size, lag } = await indexProgress(workspace);
  if (lag <= 0) return;
  const terms = termsFor(workspace);
  let indexed = size - lag;
  while (indexed < size && !signal?.aborted) {
    onProgress?.(size - indexed);
    indexed = await indexBatch(workspace, terms, size);
  }
}

/** Call it in the transaction that deletes these events' detail, so that no node can index them again meanwhile. */
export async function dropFromSearchIndex(store: Store, seqs: readonly number[]): Promise<void> {
  await lockCursor(store);
  await store.delete(searchEntries).where(anyOf(searchEntries.seq, seqs));
}

/** Drops what claims to be indexed beyond the cursor or the log, and says how many events are indexed. */
const trimIndex = (workspace: Workspace): Promise<number> =>
  inTransaction(workspace, async (store) => {
    const indexed = await lockCursor(store);
    const [{ size = 0 } = {}] = await readProgress(store, {});
    const to = Math.min(indexed, size);
    await Promise.all([store.delete(searchEntries).where(gte(searchEntries.seq, to)), moveCursor(store, { to })]);
    return to;
  });

/** Replaces the entries a batch at a time, so that searches go on finding everything. */
export async function remakeSearchIndex(
  workspace: Workspace,
  onProgress?: (done: number, total: number) => unknown,
): Promise<void> {
  const [terms, end] = [termsFor(workspace), await trimIndex(workspace)];
  for (let from = 0; from < end; ) {
    from = await inTransaction(workspace, async (store) => {
      await lockCursor(store);
      const [entries, to] = await batchFrom(store, terms, from, end);
      await store.delete(searchEntries).where(and(gte(searchEntries.seq, from), lt(searchEntries.seq, to)));
      await addEntries(store, entries);
      return to;
    });
    await onProgress?.(from, end);
  }
}

/** Up to this many new events are indexed before a search, so that what was just written is found. */
const LAG_WORTH_WAITING_FOR = 5000;

/** Says whether the index now holds the whole log. */
export async function catchUpIfNear(workspace: Workspace): Promise<boolean> {
  const { lag } = await indexProgress(workspace);
  if (lag > 0 && lag <= LAG_WORTH_WAITING_FOR) await catchUp(workspace);
  return lag <= LAG_WORTH_WAITING_FOR;
}
