import { desc, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { z } from "zod";
import type { Shape } from "@/db/shapes";
import { LIMITS, type Page } from "@/sdk/src/contract";
import { invalid, type Refusal } from "./errors";

const DEFAULT_LIMIT = 50;

/** What every list takes. A page may hold fewer than `limit` items, so only a null `next_cursor` ends a list. */
export const pagingSchema = z.object({
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(DEFAULT_LIMIT),
  cursor: z.string().max(200).optional(),
});
export type Paging = Partial<z.output<typeof pagingSchema>>;

export const badCursor = (): Refusal =>
  invalid("This cursor is not one that this list gave. Start again from its first page.");

/** One more than a page holds, so that the rows themselves tell whether more follow. */
export const rowsToRead = ({ limit = DEFAULT_LIMIT }: Paging): number => limit + 1;

/** `rows` were read with one to spare. `fitting` ends the page early, when only that many fit into a reply. */
export function toPage<Row>(
  rows: Row[],
  paging: Paging,
  cursorAt: (last: Row) => string,
  fitting = Infinity,
): Page<Row> {
  const items = rows.slice(0, Math.min(rowsToRead(paging) - 1, fitting));
  const last = items.at(-1);
  return { items, next_cursor: last && rows.length > items.length ? cursorAt(last) : null };
}

const WHOLE_NUMBER = /^\d{1,15}$/;

/** The cursor of a list that is in the order of one number: a place in the log, or in a ranking. */
export function numberIn({ cursor }: Paging): number | undefined {
  if (cursor && !WHOLE_NUMBER.test(cursor)) throw badCursor();
  return cursor ? Number(cursor) : undefined;
}

// Most lists are newest first. Their cursor is the last row's time, and what orders the rows of that time.

const LATEST_MS = Date.parse("9999-12-31T23:59:59.999Z");
const TIME_CURSOR = /^(-\d{1,13}|\d{1,15})\.([\w-]{1,64})$/;

export const isTimeCursor = (text: string): boolean => Number(TIME_CURSOR.exec(text)?.[1]) <= LATEST_MS;

export const timeCursor = (at: Date, tiebreak: string | number): string => `${at.getTime()}.${tiebreak}`;

export interface Place {
  rows: number;
  lastAt?: Date;
  lastTiebreak?: string;
}

/** Where a page starts, as the values of its query. */
export function placeOf(paging: Paging, tiebreak: "number" | "key"): Place {
  const rows = rowsToRead(paging);
  if (!paging.cursor) return { rows };
  const [ms, lastTiebreak = ""] = paging.cursor.split(".");
  if (!isTimeCursor(paging.cursor) || (tiebreak === "number" && !WHOLE_NUMBER.test(lastTiebreak))) throw badCursor();
  return { rows, lastAt: new Date(Number(ms)), lastTiebreak };
}

/** The condition and the order of a page that is newest first. */
export function newestFirst(
  time: SQLWrapper,
  tiebreak: SQLWrapper,
  { lastAt, lastTiebreak }: Shape<Place>,
): { isPast: SQL | undefined; order: SQL[] } {
  return {
    isPast: lastAt && sql`(${time}, ${tiebreak}) < (${lastAt}, ${lastTiebreak})`,
    order: [desc(time), desc(tiebreak)],
  };
}

/** Every item of a list, read a page at a time. */
export async function* everyItem<Item>(
  read: (paging: Paging) => Promise<Page<Item>>,
  limit: number = LIMITS.pageSize,
): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await read({ cursor, limit });
    yield* page.items;
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
}
