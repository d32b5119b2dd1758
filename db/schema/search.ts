import { index, pgTable, primaryKey } from "drizzle-orm/pg-core";
import { whole, workspaceId, workspaceRef } from "./columns";

/** What each event can be found by. A term is 48 bits of a digest keyed per workspace, so nothing here is readable. */
export const searchEntries = pgTable(
  "search_entries",
  { workspaceId: workspaceId(), seq: whole().notNull(), terms: whole().array().notNull() },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.seq] }),
    // Every search reads the whole pending list, so it is kept to a quarter of its usual size.
    index("search_by_term").using("gin", t.terms).with({ gin_pending_list_limit: 1024 }),
  ],
);

/** How many of the log's events are indexed. Whoever changes a workspace's entries holds this row's lock. */
export const searchCursors = pgTable("search_cursors", {
  workspaceId: workspaceRef().primaryKey(),
  indexed: whole().notNull().default(0),
});
