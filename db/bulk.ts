import { getTableColumns, getTableName, type SQL } from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { rowWriter } from "./rows";
import { dialect, THE_WORKSPACE } from "./scope";
import { type Statement, type Store, statementOf } from "./store";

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
  if (type === "bigint[]")
    return { encode: (value: number[]) => `{${value.join(",")}}`, decode: (c) => `${c}::${type}` };
  if (type === "text") return { encode: withoutMarks, decode: (c) => c };
  if (type.startsWith("timestamp")) {
    return { encode: (value: Date) => value.getTime(), decode: (c) => `to_timestamp(${c}::float8 / 1000)` };
  }
  // JSON text escapes both marks, and a `key` column holds a digest or a printable label.
  return { decode: (c) => (type.startsWith("text") ? c : `${c}::${type}`) };
}

interface Conflict<Table extends PgTable> {
  target: PgColumn[];
  /** What a stored row becomes. Without it, it is overwritten. With no columns at all, it is left as it is. */
  set?: { [Name in keyof Table["$inferInsert"]]?: SQL };
  where?: SQL;
}

const sqlNameOf = (name: string): string => `"${toSnakeCase(name)}"`;

const textOf = (fragment: SQL): string => dialect.sqlToQuery(fragment.inlineParams()).sql;

function conflictClause<Table extends PgTable>({ target, set, where }: Conflict<Table>, inserted: string[]): string {
  const key = target.map(({ name }) => sqlNameOf(name));
  const changes = set
    ? Object.entries(set).map(([name, value]) => `${sqlNameOf(name)} = ${textOf(value as SQL)}`)
    : inserted.flatMap((name) => (key.includes(name) ? [] : `${name} = excluded.${name}`));
  const action = changes.length > 0 ? `update set ${changes.join(", ")}` : "nothing";
  return `on conflict (${key.join(", ")}) do ${action}${where ? ` where ${textOf(where)}` : ""}`;
}

/** Up to this many rows, as in a gate call, go as plain values. Splitting strings would cost more than storing them. */
const FEW = 4;

/**
 * Prepared statements that insert any number of rows into a workspace's table. `json` names a column of JSON text.
 * Drizzle's own insert builder is four times slower, and prepares a new statement for each row count.
 */
export function bulkInsert<Table extends PgTable, Name extends keyof Table["$inferInsert"] & string>(
  table: Table,
  options: { only?: readonly Name[]; json?: keyof Table["$inferInsert"]; conflict?: Conflict<Table> } = {},
): (store: Store, rows: readonly Pick<Table["$inferInsert"], Name>[]) => Promise<unknown> {
  const columns = Object.entries(getTableColumns(table))
    .filter(([name]) => name !== "workspaceId" && (options.only?.includes(name as Name) ?? true))
    .map(([name, column]) => ({
      name: name as Name,
      sqlName: sqlNameOf(name),
      ...codecFor(name === options.json ? "text json" : column.getSQLType()),
    }));
  const names = columns.map(({ sqlName }) => sqlName);
  const statementFor = (rows: string): Statement =>
    statementOf(`insert into ${getTableName(table)} (workspace_id, ${names.join(", ")}) ${rows}
      ${options.conflict ? conflictClause(options.conflict, names) : ""}`);

  const given = names.map((name, at) => `unnest(string_to_array($${at + 2}, '${SEPARATOR}', '${NULL}')) as ${name}`);
  // A last row of nulls keeps a lone empty string from reading as no rows at all.
  const forMany = statementFor(`select $1::integer, ${columns.map(({ sqlName, decode }) => decode(sqlName)).join(", ")}
    from (select ${given.join(", ")}) as given where coalesce(${names.join(", ")}) is not null`);
  const oneRow = `($1::integer, ${columns.map(({ decode }, at) => decode(`$${at + 2}::text`)).join(", ")})`;
  const forFew = Array.from({ length: FEW }, (_, more) =>
    statementFor(`values ${`${oneRow}, `.repeat(more)}${oneRow}`),
  );

  const fields = columns.map(({ name, encode }) => ({ name, write: encode ?? ((value: never) => value) }));
  const [valuesOf, cellsOf] = [rowWriter(fields, null), rowWriter(fields, NULL)];
  const lastRow = cellsOf({});

  return async (store, rows) => {
    if (rows.length === 0) return;
    const statement = forFew[rows.length - 1];
    if (statement) {
      const values: unknown[] = [];
      for (const row of rows) values.push(THE_WORKSPACE, ...valuesOf(row));
      return store.send(statement, values);
    }
    const all = [...rows.map(cellsOf), lastRow];
    const lists = columns.map((_, at) => all.map((cells) => cells[at]).join(SEPARATOR));
    return store.send(forMany, [THE_WORKSPACE, ...lists]);
  };
}
