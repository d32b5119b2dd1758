import { type Sql, sql } from "@/db/client";
import type { Detail, Key } from "@/lib/domain/envelope";
import { searchForm } from "@/lib/domain/search-terms";
import { layerOf } from "@/lib/server/core/log/read";
import type { Workspace } from "@/lib/server/platform/caller";
import { arrayLiteral, type Term, type Terms, termsFor } from "./terms";

const BATCH_EVENTS = 500;

export interface IndexProgress {
  /** How many events the log holds. */
  size: number;
  /** How many of them are not in the index yet. */
  lag: number;
}

export async function indexProgress(workspace: Workspace): Promise<IndexProgress> {
  const [progress] = await sql()<IndexProgress[]>`
    select size, size - coalesce(indexed, 0) as lag
    from log_heads left join search_cursors using (workspace_id)
    where workspace_id = ${workspace.id}`;
  return progress ?? { size: 0, lag: 0 };
}

/** Holds off other nodes, and an erasure, until the transaction ends. */
async function lockCursor(tx: Sql, workspace: Workspace): Promise<number> {
  const [cursor] = await tx<{ indexed: number }[]>`
    insert into search_cursors (workspace_id) values (${workspace.id})
    on conflict (workspace_id) do update set indexed = search_cursors.indexed
    returning indexed`;
  return cursor?.indexed ?? 0;
}

interface Unindexed {
  seq: number;
  envelope: string | null;
  body: string;
  actionKey: Key | null;
  containerKey: Key | null;
}

/** The read tables find an action, a trace or a conversation by its exact id, and a search tries its own form there. */
function withoutPlainIds(detail: Detail, { actionKey }: Unindexed): Detail {
  for (const field of ["conversation_id", "trace_id", "action_id"] as const) {
    const id = detail[field];
    if (id === searchForm(id ?? "") && (field !== "action_id" || actionKey)) detail[field] = undefined;
  }
  return detail;
}

/** Events repeat the ids of their action and trace. One entry leads there, so the repeats within a batch are left out. */
function entriesFor(rows: readonly Unindexed[], terms: Terms): Map<number, string> {
  const placeOf = new Map<Term, Key | null>();
  const entries = new Map<number, string>();
  for (const row of rows) {
    const fresh: Term[] = [];
    const detail = withoutPlainIds(JSON.parse(row.body), row);
    for (const [term, field] of terms.ofEvent(JSON.parse(row.envelope ?? "{}"), detail)) {
      const place = field === "conversation_id" || field === "trace_id" ? row.containerKey : row.actionKey;
      const isId = field !== "text" && field !== "contact";
      if (isId && place !== null && placeOf.get(term) === place) continue;
      if (isId) placeOf.set(term, place);
      fresh.push(term);
    }
    if (fresh.length > 0) entries.set(row.seq, arrayLiteral(fresh));
  }
  return entries;
}

/** Indexes the next events before `end`, and says how many are indexed now. */
function indexBatch(workspace: Workspace, terms: Terms, end: number): Promise<number> {
  return sql().begin(async (tx) => {
    const from = await lockCursor(tx, workspace);
    const to = Math.min(from + BATCH_EVENTS, end);
    if (from >= to) return from;
    // The entries and the cursor are lost together in a crash, and made again, so neither waits for the disk.
    const [, rows] = await Promise.all([
      tx`set local synchronous_commit = off`,
      tx<Unindexed[]>`
        select e.seq, case when e.envelope like '%"external_reference"%' then e.envelope end as envelope, d.body,
          e.action_key, coalesce(e.trace_key, e.conversation_key) as container_key
        from events e, ${layerOf(tx, "details")} d
        where e.workspace_id = ${workspace.id} and e.seq >= ${from} and e.seq < ${to}
          and coalesce(e.action_key, e.trace_key, e.conversation_key) is not null`,
    ]);
    const entries = entriesFor(rows, terms);
    await Promise.all([
      tx`insert into search_entries (workspace_id, seq, terms)
         select ${workspace.id}, seq, terms::bigint[]
         from unnest(${arrayLiteral(entries.keys())}::text::bigint[], string_to_array(${[...entries.values()].join(" ")}, ' '))
           as entry (seq, terms)`,
      tx`update search_cursors set indexed = ${to} where workspace_id = ${workspace.id}`,
    ]);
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
export async function dropFromSearchIndex(tx: Sql, workspace: Workspace, seqs: readonly number[]): Promise<void> {
  await lockCursor(tx, workspace);
  await tx`
    delete from search_entries
    where workspace_id = ${workspace.id} and seq = any(${arrayLiteral(seqs)}::text::bigint[])`;
}

/** Empties the index. `catchUp`, or the background job, fills it again from the log. */
export async function resetSearchIndex(workspace: Workspace): Promise<void> {
  await sql().begin(async (tx) => {
    await lockCursor(tx, workspace);
    await tx`delete from search_entries where workspace_id = ${workspace.id}`;
    await tx`update search_cursors set indexed = 0 where workspace_id = ${workspace.id}`;
  });
}
