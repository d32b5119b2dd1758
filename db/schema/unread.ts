import { pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant, label, whole, workspaceRef } from "./columns";

export type Way = "file" | "otlp" | "events";

/** What arrived and was left out, one row for each cause and shape. It holds names of fields, and no values. */
export const unreadInput = pgTable(
  "unread_input",
  {
    workspaceId: workspaceRef(),
    id: label().notNull(),
    way: label().$type<Way>().notNull(),
    message: text().notNull(),
    example: text(),
    count: whole().notNull(),
    lastAt: instant().notNull(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.id] })],
);
