import { and, eq, getTableColumns, gte, lt, type SQL, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { details, events, evidence } from "@/db/schema/log";
import type { Store } from "@/db/store";

// For whatever reads long stretches of the log. An event may hold a megabyte, so a page is bounded in bytes.

/** A page ends with the event that takes it past this. */
export const PAGE_BYTES = 8 * 1024 * 1024;

/** An event's row, with the layers that it still has. */
export type StoredEvent = Omit<typeof events.$inferSelect, "workspaceId"> & {
  body: string | null;
  /** Null too, unless the evidence was asked for. */
  sealed: Buffer | null;
};

const { workspaceId: _, ...OWN_COLUMNS } = getTableColumns(events);

function pageOf(chosen: SQL | undefined, withEvidence: boolean) {
  // Subqueries, since in a join on a stretch that is newer than the statistics the planner expects one row.
  const body = query.select({ body: details.body }).from(details).where(eq(details.seq, events.seq));
  const sealed = query.select({ sealed: evidence.sealed }).from(evidence).where(eq(evidence.seq, events.seq));
  const whole = query
    .select({
      ...OWN_COLUMNS,
      body: sql<string | null>`${body}`.as("body"),
      sealed: (withEvidence ? sql<Buffer | null>`${sealed}` : sql<Buffer | null>`null::bytea`).as("sealed"),
    })
    .from(events)
    .where(chosen)
    .orderBy(events.seq)
    .as("whole");
  // The database knows a value's size without reading it.
  const bytes = sql`octet_length(${whole.envelope}) + coalesce(octet_length(${whole.body}), 0)
    + coalesce(octet_length(${whole.sealed}), 0)`;
  const before = sql`sum(${bytes}) over (order by ${whole.seq} rows unbounded preceding) - (${bytes})`;
  const weighed = query
    .select({ ...columnsOf(whole), before: before.as("before") })
    .from(whole)
    .as("weighed");
  return query
    .select(columnsOf(weighed))
    .from(weighed)
    .where(sql`${weighed.before} < ${sql.raw(`${PAGE_BYTES}`)}`)
    .orderBy(weighed.seq);
}

function columnsOf<From extends Record<keyof StoredEvent, unknown>>(from: From): Pick<From, keyof StoredEvent> {
  const names = [...Object.keys(OWN_COLUMNS), "body", "sealed"] as (keyof StoredEvent)[];
  return Object.fromEntries(names.map((name) => [name, from[name]])) as Pick<From, keyof StoredEvent>;
}

type Stretch = { start: number; end: number };
type Reader<Values> = (store: Store, values: Values) => Promise<StoredEvent[]>;

const stretchReader = (withEvidence: boolean): Reader<Stretch> =>
  compiled((given: Given<Stretch>) =>
    pageOf(and(gte(events.seq, given.start), lt(events.seq, given.end)), withEvidence),
  );
const listReader = (withEvidence: boolean): Reader<{ seqs: number[] }> =>
  compiled((given: Given<{ seqs: number[] }>) => pageOf(anyOf(events.seq, given.seqs), withEvidence));

const READERS = {
  detail: { stretch: stretchReader(false), list: listReader(false) },
  evidence: { stretch: stretchReader(true), list: listReader(true) },
};

/** The deepest layer to read. */
type Depth = keyof typeof READERS;

/** As many of the events from `start` and before `end` as a page holds, in order. */
export const storedPage = (store: Store, start: number, end: number, depth: Depth = "detail"): Promise<StoredEvent[]> =>
  READERS[depth].stretch(store, { start, end });

const LISTED_AT_ONCE = 1000;

/** Those of these events that exist, in order, a page at a time. */
export async function* storedPages(
  store: Store,
  seqs: readonly number[],
  depth: Depth = "detail",
): AsyncGenerator<StoredEvent[]> {
  const sorted = [...new Set(seqs)].sort((a, b) => a - b);
  for (let from = 0; from < sorted.length; ) {
    const asked = sorted.slice(from, from + LISTED_AT_ONCE);
    const page = await READERS[depth].list(store, { seqs: asked });
    const last = page.at(-1);
    from += last ? asked.indexOf(last.seq) + 1 : asked.length;
    if (last) yield page;
  }
}
