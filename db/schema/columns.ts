import { sql } from "drizzle-orm";
import { bigint, customType, integer, timestamp } from "drizzle-orm/pg-core";
import type { Key } from "@/lib/domain/envelope";
import { workspaces } from "./workspaces";

/** A short name or an opaque id. Byte order is far cheaper to index than a locale's. */
export const label = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });

/** A keyed digest, which stands for an id. */
export const key = () => label().$type<Key>();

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
