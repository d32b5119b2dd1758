import { boolean, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "./columns";

/** One row: which keyring this database was written with. */
export const install = pgTable("install", {
  single: boolean().primaryKey().default(true),
  keyringFingerprint: text().notNull(),
});

/** One row: which node runs the background jobs, and until when. */
export const jobLease = pgTable("job_lease", {
  single: boolean().primaryKey().default(true),
  node: text().notNull(),
  expiresAt: instant().notNull(),
});
