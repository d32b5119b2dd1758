import type { Fragment } from "postgres";
import { z } from "zod";
import { sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import type { Day } from "@/lib/domain/trend";
import { LIMITS, type Page } from "@/sdk/src/contract";
import { invalid } from "../errors";

export interface Paging {
  limit?: number;
  cursor?: string;
}

/** UTC days, both included. */
export interface Period {
  from?: Day;
  to?: Day;
}

export const DEFAULT_LIMIT = 50;

const CURSOR = /^(-?\d{1,14})\.([\w-]+)$/;

/** How a page's address carries the cursor. */
export const afterSchema = z.string().regex(CURSOR, "is not a place in this list").optional();

/** Keeps the rows past `cursor`, newest first, with one to spare so that `toPage` can tell whether more follow. */
export function newestFirst(time: Fragment, key: Fragment, { cursor, limit = DEFAULT_LIMIT }: Paging): Fragment {
  const db = sql();
  const order = db`order by ${time} desc, ${key} desc limit ${limit + 1}`;
  if (!cursor) return order;
  const [, ms, lastKey = ""] = CURSOR.exec(cursor) ?? [];
  if (!ms) throw invalid("This cursor is not one that this list gave. Start again from its first page.");
  const last = new Date(Number(ms));
  return db`and ${time} <= ${last} and (${time} < ${last} or ${key} < ${lastKey}) ${order}`;
}

export function toPage<Row extends { at: Date; key: Key }>(rows: Row[], { limit = DEFAULT_LIMIT }: Paging): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), next_cursor: last ? `${last.at.getTime()}.${last.key}` : null };
}

/** Every item of a list, read a page at a time. */
export async function* everyItem<Item>(read: (paging: Paging) => Promise<Page<Item>>): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await read({ cursor, limit: LIMITS.pageSize });
    yield* page.items;
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
}
