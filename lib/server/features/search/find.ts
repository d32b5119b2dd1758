import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { searchEntries } from "@/db/schema/search";
import { byKey, inTransaction, type Store, sifting, statementOf, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { catchUp } from "./index-maintenance";
import { arrayLiteral, type Term, termsFor } from "./terms";

const RECENT_ENTRIES = 4000;
/** It reads on, if at the rate so far this many times as far would be enough. */
const FARTHER = 10;
const MOST_MATCHES_SORTED = 20_000;

const listOf = (terms: readonly Term[]): SQL => sql`${arrayLiteral(terms)}::text::bigint[]`;

const NO_SCANS = statementOf("set local enable_seqscan = off");

/** The planner guesses that any term is in one row of 200, and would then scan the table to fill a LIMIT. */
function usingTermIndex<Row>(workspace: Workspace, ask: (store: Store) => PromiseLike<Row[]>): Promise<Row[]> {
  return inTransaction(workspace, async (store) => {
    const [, rows] = await Promise.all([store.send(NO_SCANS), ask(store)]);
    return rows;
  });
}

interface Sought {
  /** As `arrayLiteral` writes them. */
  terms: string;
  limit: number;
  before: number;
}

const amongNewest = compiled((given: Given<Sought & { entries: number }>) => {
  const newest = query
    .select({ seq: searchEntries.seq, terms: searchEntries.terms })
    .from(searchEntries)
    .where(lt(searchEntries.seq, given.before))
    .orderBy(desc(searchEntries.seq))
    .limit(given.entries)
    .as("newest");
  return query
    .select({ seq: newest.seq })
    .from(newest)
    .where(sql`${newest.terms} @> ${given.terms}::text::bigint[]`)
    .limit(given.limit);
});

const amongAll = compiled((given: Given<Sought>) => {
  const { seq, terms } = searchEntries;
  const found = query
    .select({ seq })
    .from(byKey(searchEntries))
    .where(sql`${terms} @> ${given.terms}::text::bigint[] and ${sifting(seq)} < ${given.before}::bigint`)
    .limit(MOST_MATCHES_SORTED)
    .as("found");
  return query.select({ seq: found.seq }).from(found).orderBy(desc(found.seq)).limit(given.limit);
});

/** The newest events, of those `before` one, that hold all the terms. Its cost is bounded however common they are. */
export async function newestWith(
  workspace: Workspace,
  terms: readonly Term[],
  limit: number,
  before: number,
): Promise<number[]> {
  const sought = { terms: arrayLiteral(terms), limit, before };
  const readBack = (entries: number) => amongNewest(storeOf(workspace), { ...sought, entries });
  // The inverted index knows no order, so common words are found sooner by reading back from the end of the log.
  let recent = await readBack(RECENT_ENTRIES);
  if (recent.length < limit && recent.length * FARTHER >= limit) recent = await readBack(2 * FARTHER * RECENT_ENTRIES);
  if (recent.length === limit) return recent.map((row) => row.seq);
  const older = await usingTermIndex(workspace, (store) => amongAll(store, sought));
  return [...new Set([...recent, ...older].map((row) => row.seq))].slice(0, limit);
}

/** Those of these conversations in which one event holds all the terms. */
export async function conversationsWith(
  workspace: Workspace,
  keys: readonly Key[],
  terms: readonly Term[],
): Promise<Set<Key | null>> {
  const entry = query
    .select({ terms: searchEntries.terms })
    .from(searchEntries)
    .where(eq(searchEntries.seq, events.seq));
  const rows = await storeOf(workspace)
    .selectDistinct({ key: events.conversationKey })
    .from(byKey(events))
    .where(and(anyOf(events.conversationKey, keys), sql`${events.actionKey} is null and ${entry} @> ${listOf(terms)}`));
  return new Set(rows.map(({ key }) => key));
}

export interface Mention {
  seq: number;
  actionKey: Key | null;
  traceKey: Key | null;
  conversationKey: Key | null;
}

/** Every event that holds one of these ids or e-mail addresses, oldest first, or any `most` of them. It misses no recent write. */
export async function allMentions(
  workspace: Workspace,
  texts: readonly string[],
  most = 2 ** 31 - 1,
): Promise<Mention[]> {
  await catchUp(workspace);
  return indexedMentions(workspace, texts, most);
}

/** The same, as far as the index has come. */
export function indexedMentions(workspace: Workspace, texts: readonly string[], most: number): Promise<Mention[]> {
  const found = query
    .select({ seq: searchEntries.seq })
    .from(byKey(searchEntries))
    .where(sql`${searchEntries.terms} && ${listOf(texts.map(termsFor(workspace).of))}`)
    .limit(most);
  const { seq, actionKey, traceKey, conversationKey } = events;
  return usingTermIndex(workspace, (store) =>
    store
      .select({ seq, actionKey, traceKey, conversationKey })
      .from(events)
      .where(sql`${seq} = any(array${found})`)
      .orderBy(seq),
  );
}
