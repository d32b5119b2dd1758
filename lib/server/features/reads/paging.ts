import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import { badCursor, cutPage, DEFAULT_LIMIT, type Paging } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";

/** The last row's time in milliseconds, and its place in the log. */
export const CURSOR = /^(-?\d{1,14}|\d{15})\.(\d{1,15})$/;

/** Rows of `table` past the cursor, newest first. The place in the log orders those with the same time. */
export function pageOfRows(table: Fragment, { cursor, limit = DEFAULT_LIMIT }: Paging): Fragment {
  const db = sql();
  const order = db`order by ${table}.at desc, ${table}.first_seq desc limit ${limit + 1}`;
  if (!cursor) return order;
  const [, ms, seq] = CURSOR.exec(cursor) ?? [];
  if (!ms) throw badCursor();
  const at = db`'epoch'::timestamptz + ${`${ms} milliseconds`}::text::interval`;
  return db`and (${table}.at, ${table}.first_seq) < (${at}, ${Number(seq)}::bigint) ${order}`;
}

export interface Placed {
  at: Date;
  firstSeq: number;
}

export const toPage = <Row extends Placed>(rows: Row[], paging: Paging): Page<Row> =>
  cutPage(rows, paging, ({ firstSeq }) => firstSeq);
