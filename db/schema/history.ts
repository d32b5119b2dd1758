import { jsonb, pgTable, primaryKey } from "drizzle-orm/pg-core";
import type { Revisit } from "@/lib/domain/history/revisits";
import { key, label, whole, workspaceId, workspaceRef } from "./columns";

/** A read table: where the gate and the findings look for twins and denials. See `lib/domain/history/filings.ts`. */
export const filings = pgTable(
  "filings",
  {
    workspaceId: workspaceId(),
    ends: whole().notNull(),
    under: key().notNull(),
    heading: label().notNull(),
    section: label().notNull(),
    place: label().notNull(),
    actionKey: key().notNull(),
    conversationKey: key(),
  },
  (t) => [primaryKey({ name: "filings_pk", columns: [t.under, t.workspaceId, t.heading, t.section, t.place] })],
);

/** What a commit left to be worked out again, since there could be too much of it to do under one lock. */
export const revisits = pgTable(
  "revisits",
  {
    workspaceId: workspaceRef(),
    id: whole().generatedAlwaysAsIdentity(),
    subjects: jsonb().$type<Revisit[]>().notNull(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.id] })],
);
