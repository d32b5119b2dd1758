import {
  type AnyColumn,
  Column,
  type DriverValueDecoder,
  type GetColumnData,
  is,
  Param,
  Placeholder,
  type Query,
  SQL,
  sql,
} from "drizzle-orm";
import { toSnakeCase } from "drizzle-orm/casing";
import { rowReader } from "./rows";
import { installStore, type Store, statementOf } from "./store";

// Parts for building queries. They belong to no workspace until a store runs them.

/** Builds subqueries and compiled statements. */
export const query: Pick<
  Store,
  "select" | "selectDistinct" | "selectDistinctOn" | "insert" | "update" | "delete" | "$with" | "with"
> = installStore();

/** Unlike Drizzle's `inArray`, it sends the list as one parameter, so the statement is the same for any length. */
export const anyOf = <C extends AnyColumn>(
  column: C,
  values: readonly GetColumnData<C, "raw">[] | Placeholder,
): SQL<boolean> => sql`${column} = any(${Array.isArray(values) ? sql.param(values) : values})`;

/** In `onConflictDoUpdate`, the value that the insert would have given the column. */
export const excluded = (column: AnyColumn): SQL => sql`excluded.${sql.identifier(toSnakeCase(column.name))}`;

/** The row of a query that always gives one, such as a count. */
export function onlyRow<Row>([row]: Row[]): Row {
  if (row === undefined) throw new Error("A query that always gives a row gave none.");
  return row;
}

/** The values of a compiled statement, as its query names them. */
export type Given<Values> = { readonly [Name in keyof Values]-?: Placeholder & { readonly holds?: Values[Name] } };

export interface Compilable {
  toSQL(): Query;
  readonly _: { readonly result: unknown };
}

export type RowOf<Q> = Q extends { _: { result: (infer Row)[] } } ? Row : never;

type Decoder = DriverValueDecoder<unknown, unknown>;

function decoderOf(field: unknown): Decoder {
  if (is(field, Column)) return field;
  const expression = is(field, SQL.Aliased) ? field.sql : field;
  if (!is(expression, SQL)) throw new Error("A compiled statement selects columns and expressions, with no nesting.");
  return (expression as unknown as { decoder: Decoder }).decoder;
}

type Values = Record<string, unknown>;

/** Drizzle's `fillPlaceholders` for one parameter, with its kind worked out beforehand. */
function fillerOf(parameter: unknown): (values: Values) => unknown {
  const [slot, encoder] = is(parameter, Param) ? [parameter.value, parameter.encoder] : [parameter];
  if (!is(slot, Placeholder)) return () => parameter;
  const { name } = slot;
  return (values) => {
    if (!(name in values)) throw new Error(`No value was given for ${name}.`);
    return encoder ? encoder.mapToDriverValue(values[name]) : values[name];
  };
}

/**
 * A query that is built once, for the paths where building it each time would cost as much as running it.
 *
 *     const findTraces = compiled((given: Given<{ keys: Key[] }>) =>
 *       query.select().from(traces).where(anyOf(traces.key, given.keys)));
 *     const rows = await findTraces(store, { keys });
 */
export function compiled<Wanted, Q extends Compilable>(
  build: (given: Given<Wanted>) => Q,
): (store: Store, values: Wanted) => Promise<RowOf<Q>[]> {
  function compile() {
    const built = build(new Proxy({} as Given<Wanted>, { get: (_, name: string) => sql.placeholder(name) }));
    const { config } = built as unknown as { config: { fields?: object; returningFields?: object } };
    const selected = config.fields ?? config.returningFields ?? {};
    const fields = Object.entries(selected).map(([name, field]) => {
      const decoder = decoderOf(field);
      return { name, read: decoder.mapFromDriverValue.bind(decoder) };
    });
    const { sql: text, params } = built.toSQL();
    return { text: statementOf(text), fillers: params.map(fillerOf), rowOf: rowReader(fields) };
  }
  let statement: ReturnType<typeof compile>;
  return async (store, values) => {
    statement ??= compile();
    const { text, fillers, rowOf } = statement;
    const parameters = fillers.map((fill) => fill(values as Values));
    const rows: Values[] = [];
    for (const cells of await store.send(text, parameters)) rows.push(rowOf(cells));
    return rows as RowOf<Q>[];
  };
}
