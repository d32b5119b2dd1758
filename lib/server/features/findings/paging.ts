import type { Fragment } from "postgres";
import { z } from "zod";
import { sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import { badCursor, cutPage, DEFAULT_LIMIT, type Paging } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";

const CURSOR = /^(-?\d{1,14})\.([\w-]+)$/;

/** How a page's address carries the cursor. */
export const afterSchema = z.string().regex(CURSOR, "is not a place in this list").optional();

/** Keeps the rows past `cursor`, newest first, with one to spare so that `toPage` can tell whether more follow. */
export function newestFirst(time: Fragment, key: Fragment, { cursor, limit = DEFAULT_LIMIT }: Paging): Fragment {
  const db = sql();
  const order = db`order by ${time} desc, ${key} desc limit ${limit + 1}`;
  if (!cursor) return order;
  const [, ms, lastKey = ""] = CURSOR.exec(cursor) ?? [];
  if (!ms) throw badCursor();
  const last = new Date(Number(ms));
  return db`and ${time} <= ${last} and (${time} < ${last} or ${key} < ${lastKey}) ${order}`;
}

export const toPage = <Row extends { at: Date; key: Key }>(rows: Row[], paging: Paging): Page<Row> =>
  cutPage(rows, paging, ({ key }) => key);
