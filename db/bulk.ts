import { getTableColumns, getTableName } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgTable } from "drizzle-orm/pg-core";
import type postgres from "postgres";
import type { Sql } from "./client";

export type Statement = postgres.PendingQuery<postgres.Row[]>;

// Each column travels as one delimited string. Array literals would need every quote of every JSON text escaped.
const SEPARATOR = "\x1f";
const NULL = "\x1e";
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the two marks above
const MARKS = /[\x1e\x1f]/g;

const withoutMarks = (text: string): string =>
  text.includes(SEPARATOR) || text.includes(NULL) ? text.replace(MARKS, " ") : text;

interface Codec {
  /** Absent where `join` writes the value as it should be. */
  encode?(value: never): string | number;
  decode(column: string): string;
}

function codecFor(type: string): Codec {
  if (type === "bytea")
    return { encode: (value: Buffer) => value.toString("base64"), decode: (c) => `decode(${c}, 'base64')` };
  if (type === "text[]") {
    const element = (text: string): string => `"${withoutMarks(text).replace(/["\\]/g, "\\$&")}"`;
    return { encode: (value: string[]) => `{${value.map(element).join(",")}}`, decode: (c) => `${c}::text[]` };
  }
  if (type === "text") return { encode: withoutMarks, decode: (c) => c };
  if (type.startsWith("timestamp")) {
    return { encode: (value: Date) => value.getTime(), decode: (c) => `to_timestamp(${c}::float8 / 1000)` };
  }
  // JSON text escapes both marks, and a `key` column holds a digest or a printable label.
  return { decode: (c) => (type.startsWith("text") ? c : `${c}::${type}`) };
}

/**
 * One prepared statement that inserts any number of rows. `conflict` gets the columns' SQL names, and `json` names
 * a column of JSON text.
 * Drizzle's own insert builder is four times slower, and prepares a new statement for each row count.
 */
export function bulkInsert<Table extends PgTable, Name extends keyof Table["$inferInsert"] & string>(
  table: Table,
  options: {
    only?: readonly Name[];
    json?: keyof Table["$inferInsert"];
    conflict?: (columns: string[]) => string;
  } = {},
): (tx: Sql, rows: readonly Pick<Table["$inferInsert"], Name>[]) => Statement[] {
  const columns = Object.entries(getTableColumns(table))
    .filter(([name]) => options.only?.includes(name as Name) ?? true)
    .map(([name, column]) => ({
      name: name as Name,
      sqlName: `"${toSnakeCase(name)}"`,
      ...codecFor(name === options.json ? "text json" : column.getSQLType()),
    }));
  const names = columns.map(({ sqlName }) => sqlName);
  const given = names.map((name, at) => `unnest(string_to_array($${at + 1}, '${SEPARATOR}', '${NULL}')) as ${name}`);
  // A last row of nulls keeps a lone empty string from reading as no rows at all.
  const text = `insert into ${getTableName(table)} (${names.join(", ")})
    select ${columns.map(({ sqlName, decode }) => decode(sqlName)).join(", ")}
    from (select ${given.join(", ")}) as given where ${names[0]} is not null
    ${options.conflict?.(names) ?? ""}`;

  return (tx, rows) => {
    if (rows.length === 0) return [];
    const values = columns.map(({ name, encode }) => {
      const cells = rows.map((row): unknown => {
        const value = row[name];
        if (value === null || value === undefined) return NULL;
        return encode ? encode(value as never) : value;
      });
      cells.push(NULL);
      return cells.join(SEPARATOR);
    });
    return [tx.unsafe(text, values, { prepare: true })];
  };
}

/** A `conflict` clause that overwrites every column but the key's. */
export const overwriteOn =
  (...key: string[]) =>
  (columns: string[]): string => {
    const rest = columns.filter((column) => !key.includes(column.slice(1, -1)));
    return `on conflict (${key.join(", ")}) do update set ${rest.map((c) => `${c} = excluded.${c}`).join(", ")}`;
  };
