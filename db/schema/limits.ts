import { jsonb, pgTable, primaryKey } from "drizzle-orm/pg-core";
import type { Total } from "@/lib/domain/limits/buckets";
import { key, whole, workspaceId } from "./columns";

/**
 * A cache for the buckets that hold many actions: "from this place in time on, the bucket holds this total". Any row
 * can be deleted, and is worked out again when it is next needed.
 */
export const limitMarks = pgTable(
  "limit_marks",
  {
    workspaceId: workspaceId(),
    /** The digest of its limit's scope and window, and of its bucket. */
    key: key().notNull(),
    /** The same without the bucket. */
    scopeKey: key().notNull(),
    /** As in `actions.counted_at`, with `first_seq` to break ties. */
    fromAt: whole().notNull(),
    fromSeq: whole().notNull(),
    total: jsonb().$type<Total>().notNull(),
  },
  (t) => [primaryKey({ columns: [t.key, t.workspaceId] })],
);
