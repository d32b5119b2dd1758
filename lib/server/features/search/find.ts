import { type Sql, sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { catchUp } from "./index-maintenance";
import { arrayLiteral, type Term, termsFor } from "./terms";

const RECENT_ENTRIES = 4000;
/** It reads on, if at the rate so far this many times as far would be enough. */
const FARTHER = 10;
const MOST_MATCHES_SORTED = 20_000;

/** The newest events that hold all the terms. Its cost is bounded however common they are. */
export async function newestWith(workspace: Workspace, terms: readonly Term[], limit: number): Promise<number[]> {
  const wanted = arrayLiteral(terms);
  const amongNewest = (entries: number) => sql()<{ seq: number }[]>`
    select seq
    from (select seq, terms from search_entries where workspace_id = ${workspace.id}
          order by seq desc limit ${entries}) as newest
    where terms @> ${wanted}::text::bigint[] limit ${limit}`;
  // The inverted index knows no order, so common words are found sooner by reading back from the end of the log.
  let recent = await amongNewest(RECENT_ENTRIES);
  if (recent.length < limit && recent.length * FARTHER >= limit)
    recent = await amongNewest(2 * FARTHER * RECENT_ENTRIES);
  if (recent.length === limit) return recent.map((row) => row.seq);
  const older = await usingTermIndex<{ seq: number }>(
    (tx) => tx`
      select seq
      from (select workspace_id, seq from search_entries where terms @> ${wanted}::text::bigint[]
            limit ${MOST_MATCHES_SORTED}) as found
      where workspace_id = ${workspace.id} order by seq desc limit ${limit}`,
  );
  return [...new Set([...recent, ...older].map((row) => row.seq))].slice(0, limit);
}

/** The planner guesses that any term is in one row of 200, and would then scan the table to fill a LIMIT. */
function usingTermIndex<Row extends object>(query: (tx: Sql) => PromiseLike<readonly object[]>): Promise<Row[]> {
  return sql().begin(async (tx) => {
    const [, rows] = await Promise.all([tx`set local enable_seqscan = off`, query(tx)]);
    return [...rows] as Row[];
  });
}

export interface Mention {
  seq: number;
  actionKey: Key | null;
  traceKey: Key | null;
  conversationKey: Key | null;
}

/** Every event that holds one of these ids or e-mail addresses, oldest first, or any `most` of them. It misses no recent write. */
export async function allMentions(workspace: Workspace, texts: readonly string[], most?: number): Promise<Mention[]> {
  await catchUp(workspace);
  const wanted = arrayLiteral(texts.map(termsFor(workspace).of));
  return usingTermIndex<Mention>(
    (tx) => tx`
      with found as materialized (
        select workspace_id, seq from search_entries where terms && ${wanted}::text::bigint[] limit ${most ?? null})
      select seq, action_key, trace_key, conversation_key
      from found join events using (workspace_id, seq)
      where workspace_id = ${workspace.id} order by seq`,
  );
}
