import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { asc, inArray, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Shape } from "@/db/shapes";
import { NO_DECIMALS, THREE_DECIMALS } from "@/lib/domain/money";
import { keyring } from "./keyring";
import { badCursor, isTimeCursor, newestFirst, type Paging, type Place, placeOf, timeCursor } from "./paging";

// A list in another order than newest first. `sort` names a column, with a minus before it for descending. Rows with
// no value come last either way, and rows that tie are newest first.

/** What a list can be sorted by, other than `when`. */
export type Sorts = Record<string, SQLWrapper>;

export interface SortedPaging extends Paging {
  sort?: string;
}

export const sortNames = (sorts: Sorts): string[] =>
  ["when", ...Object.keys(sorts)].flatMap((name) => [name, `-${name}`]);

export const isByTime = (sort = "when"): boolean => sort === "when" || sort === "-when";

/** Text sorts by its start, so that a cursor stays short. */
export const byText = (text: SQLWrapper): SQL => sql`left(${text}, 64)`;

/** Amounts sort by the figure that is shown, since nothing here knows a rate of exchange. */
export const byFigure = (minor: SQLWrapper, currency: SQLWrapper): SQL => sql`(${minor}::float8 / case
  when ${currency} in ('USD', 'EUR') then 100
  when length(${currency}) > 3 or ${inArray(currency, [...NO_DECIMALS]).inlineParams()} then 1
  when ${inArray(currency, [...THREE_DECIMALS]).inlineParams()} then 1000 else 100 end)`;

// A cursor holds its row's value, which may be a customer's id. It is sealed, so that no address shows one.

const CIPHER = "aes-256-gcm";
const cursorKey = (): Buffer => hash("sha256", `cursor ${keyring().digest}`, "buffer");

function seal(sort: string, value: string | null): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, cursorKey(), nonce).setAAD(Buffer.from(sort));
  const body = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url");
}

function unseal(sort: string, text: string): string | null | undefined {
  const bytes = Buffer.from(text, "base64url");
  try {
    const cipher = createDecipheriv(CIPHER, cursorKey(), bytes.subarray(0, 12), { authTagLength: 16 });
    cipher.setAAD(Buffer.from(sort)).setAuthTag(bytes.subarray(12, 28));
    return JSON.parse(Buffer.concat([cipher.update(bytes.subarray(28)), cipher.final()]).toString());
  } catch {
    return undefined;
  }
}

export function sortedCursor(sort = "-when", at: Date, tiebreak: string | number, value: string | null): string {
  return timeCursor(at, tiebreak) + (isByTime(sort) ? "" : `~${seal(sort, value)}`);
}

/** Undefined unless the cursor is one that a list in this order gave. */
export function readCursor(cursor: string, sort = "-when"): { time: string; value: string | null } | undefined {
  const [time = "", sealed] = cursor.split("~");
  const value = isByTime(sort) ? (sealed === undefined ? null : undefined) : unseal(sort, sealed ?? "");
  return value !== undefined && isTimeCursor(time) ? { time, value } : undefined;
}

export interface SortedPlace extends Place {
  lastValue?: string;
}

export function sortedPlace({ sort, cursor, limit }: SortedPaging, tiebreak: "number" | "key"): SortedPlace {
  if (!cursor) return placeOf({ limit }, tiebreak);
  const last = readCursor(cursor, sort);
  if (!last) throw badCursor();
  return { ...placeOf({ limit, cursor: last.time }, tiebreak), lastValue: last.value ?? undefined };
}

export interface Ordering {
  isPast: SQL | undefined;
  order: SQL[];
  /** To select, for the next cursor. */
  sortValue: SQL.Aliased<string | null>;
}

/** With no name of its own it could take that of its column, and the rows would then be ordered by the text. */
const asText = (value: SQLWrapper): Ordering["sortValue"] => sql<string | null>`(${value})::text`.as("sort_value");

export function ordering(
  sorts: Sorts,
  sort = "-when",
  [time, tiebreak]: [SQLWrapper, SQLWrapper],
  given: Shape<SortedPlace>,
): Ordering {
  const { lastAt, lastTiebreak, lastValue } = given;
  const byTime = newestFirst(time, tiebreak, given);
  const isDescending = sort.startsWith("-");
  const value = sorts[sort.replace("-", "")];
  if (!value) {
    const isPast = lastAt && sql`(${time}, ${tiebreak}) > (${lastAt}, ${lastTiebreak})`;
    return { ...(isDescending ? byTime : { isPast, order: [asc(time), asc(tiebreak)] }), sortValue: asText(sql`null`) };
  }
  const [beyond, direction] = isDescending ? [sql`<`, sql`desc`] : [sql`>`, sql`asc`];
  const isPast = lastValue
    ? sql`coalesce(${value} ${beyond} ${lastValue} or (${value} = ${lastValue} and ${byTime.isPast}), true)`
    : sql`(${value} is null and ${byTime.isPast})`;
  return {
    isPast: lastAt && isPast,
    order: [sql`${value} ${direction} nulls last`, ...byTime.order],
    sortValue: asText(value),
  };
}
