import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import type { Page } from "@/sdk/src/contract";
import { invalid, type Refusal } from "../errors";
import { DEFAULT_LIMIT, type Paging } from "../findings/paging";

const DAY_MS = 86_400_000;

/** The last row's time in milliseconds, and its place in the log. */
export const CURSOR = /^(-?\d{1,14}|\d{15})\.(\d{1,15})$/;

export const isDay = (text: string): boolean => text.length === "2026-07-15".length;

export type Condition = Fragment | false | undefined | "";

export const allOf = (conditions: Condition[]): Fragment =>
  conditions.reduce<Fragment>((all, condition) => (condition ? sql()`${all} and ${condition}` : all), sql()`true`);

/** With one value the planner can walk an index in order, which it cannot under `any`. */
export const oneOf = (column: Fragment, values: readonly string[] | undefined): Condition =>
  values && (values.length === 1 ? sql()`${column} = ${values[0] ?? ""}` : sql()`${column} = any(${values}::text[])`);

export function during(time: Fragment, { from, to }: { from?: string; to?: string }): Fragment {
  return allOf([
    from && sql()`${time} >= ${new Date(from)}`,
    to && sql()`${time} < ${new Date(Date.parse(to) + (isDay(to) ? DAY_MS : 0))}`,
  ]);
}

export const badCursor = (): Refusal =>
  invalid("This cursor is not one that this list gave. Start again from its first page.");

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

export function toPage<Row extends Placed>(rows: Row[], { limit = DEFAULT_LIMIT }: Paging): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), next_cursor: last ? `${last.at.getTime()}.${last.firstSeq}` : null };
}
