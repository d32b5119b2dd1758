import { sql } from "drizzle-orm";
import { boolean, date, index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import type { LineOutcome, ProviderRow } from "@/lib/domain/matching/model";
import type { Summary } from "@/lib/domain/matching/totals";
import type { Mapping } from "@/lib/sources/statements/mapping";
import type { FileFacts } from "@/lib/sources/statements/statement";
import { instant, key, label, workspaceId, workspaceRef } from "./columns";

// These tables hold references, amounts, times and keys only, so erasure has nothing to remove from them.

/** One statement over one period. Its id follows from its rows, so the same statement is the same run. */
export const statementRuns = pgTable(
  "statement_runs",
  {
    workspaceId: workspaceRef(),
    id: label().notNull(),
    /** A dry run, kept for a day so that it can be applied without the file. */
    draft: boolean().notNull(),
    fromDay: date().notNull(),
    toDay: date().notNull(),
    timeZone: text().notNull(),
    file: jsonb().$type<FileFacts>().notNull(),
    summary: jsonb().$type<Summary>().notNull(),
    /** The events that it added to the log, or for a dry run would add. */
    events: integer().notNull(),
    runBy: text().notNull(),
    runAt: instant().notNull(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.id] })],
);

export const statementLines = pgTable(
  "statement_lines",
  {
    workspaceId: workspaceId(),
    runId: label().notNull(),
    outcome: label().$type<LineOutcome>().notNull(),
    place: integer().notNull(),
    suggested: boolean().notNull(),
    /** A `SavedLine`, as JSON. */
    body: text().notNull(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.runId, t.outcome, t.place] }),
    index("statement_suggestions").on(t.workspaceId, t.runId, t.place).where(sql`suggested`),
  ],
);

/** Rows with no reference, and the refunds that they were found or confirmed to be. */
export const statementPairs = pgTable(
  "statement_pairs",
  { workspaceId: workspaceId(), rowId: label().notNull(), actionKey: key().notNull(), reference: text() },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.rowId] }),
    index("statement_pairs_of_action").on(t.workspaceId, t.actionKey),
  ],
);

export const statementMappings = pgTable(
  "statement_mappings",
  { workspaceId: workspaceRef(), signature: label().notNull(), mapping: jsonb().$type<Mapping>().notNull() },
  (t) => [primaryKey({ columns: [t.workspaceId, t.signature] })],
);

/** What webhooks said of refunds that the log does not know yet. */
export const providerNotices = pgTable(
  "provider_notices",
  {
    workspaceId: workspaceRef(),
    reference: label().notNull(),
    reversal: boolean().notNull(),
    row: jsonb().$type<ProviderRow>().notNull(),
    receivedAt: instant().notNull().defaultNow(),
    lookAt: instant().notNull().defaultNow(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.reference, t.reversal] }),
    index("provider_notices_due").on(t.workspaceId, t.lookAt),
  ],
);
