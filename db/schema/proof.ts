import { pgTable, text } from "drizzle-orm/pg-core";
import { whole, workspaceRef } from "./columns";

/** The newest signed checkpoint, so that a backup or a new node has one. Only the copies outside show a rollback. */
export const checkpoints = pgTable("checkpoints", {
  workspaceId: workspaceRef().primaryKey(),
  size: whole().notNull(),
  note: text().notNull(),
});
