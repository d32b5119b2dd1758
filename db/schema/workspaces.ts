import { boolean, integer, pgTable, text, timestamp } from "drizzle-orm/pg-core";

export const workspaces = pgTable("workspaces", {
  id: integer().primaryKey().generatedAlwaysAsIdentity(),
  name: text().notNull().unique(),
  /** Random and permanent: it names the log in checkpoints, and its keys are derived with it. */
  logId: text().notNull().unique(),
  sample: boolean().notNull().default(false),
  createdAt: timestamp({ withTimezone: true }).notNull().defaultNow(),
});

/** Selects a `Workspace`. */
export const WORKSPACE = {
  id: workspaces.id,
  name: workspaces.name,
  logId: workspaces.logId,
  sample: workspaces.sample,
};
