import { integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant, workspaceRef } from "./columns";

/** Every version of the tool catalogue. Its `tools.applied` event holds the SHA-256 of `body`. */
export const catalogues = pgTable(
  "catalogues",
  {
    workspaceId: workspaceRef(),
    version: integer().notNull(),
    body: text().notNull(),
    appliedBy: text().notNull(),
    appliedAt: instant().notNull(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.version] })],
);

/** A workspace's small settings, such as its pauses, by name. */
export const settings = pgTable(
  "settings",
  { workspaceId: workspaceRef(), name: text().notNull(), value: jsonb().notNull() },
  (t) => [primaryKey({ columns: [t.workspaceId, t.name] })],
);
