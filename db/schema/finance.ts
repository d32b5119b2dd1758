import { sql } from "drizzle-orm";
import { boolean, date, index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { DEFAULT_ACCOUNT } from "@/lib/domain/ledger/accounts";
import type { EntryType } from "@/lib/domain/ledger/entries";
import type { Explanations } from "@/lib/domain/matching/loose-ends";
import type { LineOutcome, Pair, ProviderRow } from "@/lib/domain/matching/model";
import type { Summary } from "@/lib/domain/matching/totals";
import type { Mapping } from "@/lib/sources/statements/mapping";
import type { FileFacts } from "@/lib/sources/statements/statement";
import { instant, key, label, whole, workspaceId, workspaceRef } from "./columns";

// These tables hold references, amounts, times and keys only, so erasure has nothing to remove from them.

/** One statement over one period. Its id follows from its rows, so the same statement is the same run. */
export const statementRuns = pgTable(
  "statement_runs",
  {
    workspaceId: workspaceRef(),
    id: label().notNull(),
    account: label().notNull().default(DEFAULT_ACCOUNT),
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
    explained: jsonb().$type<Explanations>().notNull().default({}),
    /** The event that took it back. Its lines stay to be read, and count for nothing. */
    takenBackSeq: whole(),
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
    /** The action that its row is tied to, while the run stands. */
    actionKey: key(),
    /** A `SavedLine`, as JSON. */
    body: text().notNull(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.runId, t.outcome, t.place] }),
    index("statement_suggestions").on(t.workspaceId, t.runId, t.place).where(sql`suggested`),
    index("statement_lines_of_action").on(t.actionKey).where(sql`action_key is not null`),
  ],
);

/** Rows that no reference ties to the log, and the refunds that they were found or confirmed to be, or not to be. */
export const statementPairs = pgTable(
  "statement_pairs",
  {
    workspaceId: workspaceId(),
    rowId: label().notNull(),
    actionKey: key().notNull(),
    account: label().notNull().default(DEFAULT_ACCOUNT),
    tiedBy: label().$type<Pair["by"]>().notNull().default("pair"),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.rowId, t.actionKey] }),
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

/** The books. They follow the log by cursor, and an entry that counts in a closed month is never written again. */
export const ledgerEntries = pgTable(
  "ledger_entries",
  {
    workspaceId: workspaceId(),
    actionKey: key().notNull(),
    place: integer().notNull(),
    type: label().$type<EntryType>().notNull(),
    kind: label().notNull(),
    account: label().notNull(),
    minor: whole().notNull(),
    currency: label().notNull(),
    reference: text(),
    at: instant().notNull(),
    /** `at`, or for an adjustment the start of the first month that was open. */
    countsAt: instant().notNull(),
    adjusts: boolean().notNull(),
  },
  (t) => [
    primaryKey({ columns: [t.actionKey, t.place, t.workspaceId] }),
    index("ledger_by_time").on(t.workspaceId, t.countsAt),
    index("ledger_of_cases").on(t.workspaceId, t.countsAt).where(sql`type <> 'paid'`),
  ],
);

export const ledgerCursors = pgTable("ledger_cursors", {
  workspaceId: workspaceRef().primaryKey(),
  /** How many events have been posted. */
  size: whole().notNull(),
  /** A digest of what else the entries depend on. When it changes, all are posted again. */
  basis: text().notNull(),
});
