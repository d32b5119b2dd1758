import { sql } from "drizzle-orm";
import { bigint, customType, integer, timestamp } from "drizzle-orm/pg-core";
import { workspaces } from "./workspaces";

/**
 * A keyed digest or an opaque id. Byte order is far cheaper to index than a locale's.
 * Digests are keyed per workspace, so an index on one needs no workspace column.
 */
export const key = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });

export const bytes = customType<{ data: Buffer }>({ dataType: () => "bytea" });

export const whole = () => bigint({ mode: "number" });

export const instant = () => timestamp({ withTimezone: true, precision: 3 });

/**
 * The store fills it in, and narrows every query by it. It has no foreign key, for tables that the write path fills
 * in bulk, where that would cost a look-up a row.
 */
export const workspaceId = () =>
  integer()
    .notNull()
    .$defaultFn(() => sql`null`);

export const workspaceRef = () => workspaceId().references(() => workspaces.id);
