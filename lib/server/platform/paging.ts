import { LIMITS, type Page } from "@/sdk/src/contract";
import { invalid, type Refusal } from "./errors";

export interface Paging {
  limit?: number;
  cursor?: string;
}

export const DEFAULT_LIMIT = 50;

export const badCursor = (): Refusal =>
  invalid("This cursor is not one that this list gave. Start again from its first page.");

/** Cuts rows that were read with one to spare. The cursor is the last row's time, and what orders rows of that time. */
export function cutPage<Row extends { at: Date }>(
  rows: Row[],
  { limit = DEFAULT_LIMIT }: Paging,
  tiebreak: (row: Row) => string | number,
): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit), next_cursor: last ? `${last.at.getTime()}.${tiebreak(last)}` : null };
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
