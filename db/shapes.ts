import { type Placeholder, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { type Compilable, compiled, type RowOf } from "./queries";
import type { Store } from "./store";

// A list's query depends on which of its filters are in use, and building it would cost as much as running it.
// So it is compiled once for each shape that its values take.

/** Stands for a value that was given. A list of one is given as that one value. */
export type Slot = Placeholder & { readonly isList: boolean };

/** What a query may know of its values while it is built: which were given, and which way each switch is set. */
export type Shape<Values> = {
  readonly [Name in keyof Values]: Values[Name] extends boolean | undefined
    ? Values[Name]
    : Slot | Extract<Values[Name], undefined>;
};

/** A caller could ask for every combination of filters, so the shapes that are kept are counted. */
const MOST_SHAPES = 200;

const unwrapped = (value: unknown): unknown => (Array.isArray(value) && value.length === 1 ? value[0] : value);

const kindOf = (value: unknown): boolean | "list" | "one" =>
  typeof value === "boolean" ? value : Array.isArray(value) ? "list" : "one";

/**
 * Like `compiled`, for a query with optional parts. `variant` names anything else that its text depends on.
 *
 *     const find = compiledByShape((given: Shape<{ tool?: string[] }>) =>
 *       query.select().from(actions).where(oneOf(actions.tool, given.tool)));
 */
export function compiledByShape<Values extends object, Q extends Compilable, Variant = void>(
  build: (given: Shape<Values>, variant: Variant) => Q,
): (store: Store, values: Values, variant: Variant) => Promise<RowOf<Q>[]> {
  const statements = new Map<string, (store: Store, values: object) => Promise<RowOf<Q>[]>>();
  return (store, values, variant) => {
    const given = Object.entries(values).flatMap(([name, value]): [string, unknown][] =>
      value === undefined ? [] : [[name, unwrapped(value)]],
    );
    const kinds = given.map(([name, value]) => [name, kindOf(value)] as const);
    const shapeName = JSON.stringify([variant, kinds]);
    let statement = statements.get(shapeName);
    if (!statement) {
      const slots = kinds.map(([name, kind]) => [
        name,
        typeof kind === "boolean" ? kind : Object.assign(sql.placeholder(name), { isList: kind === "list" }),
      ]);
      statement = compiled<object, Q>(() => build(Object.fromEntries(slots), variant));
      if (statements.size >= MOST_SHAPES) statements.clear();
      statements.set(shapeName, statement);
    }
    return statement(store, Object.fromEntries(given));
  };
}

/** No condition if nothing was given. With one value the planner can walk an index in order, unlike under `any`. */
export function oneOf(column: SQLWrapper, given: Slot): SQL;
export function oneOf(column: SQLWrapper, given: Slot | undefined): SQL | undefined;
export function oneOf(column: SQLWrapper, given: Slot | undefined): SQL | undefined {
  return given && (given.isList ? sql`${column} = any(${given})` : sql`${column} = ${given}`);
}

/** What was given as an array, whether it was one value or several. */
export const arrayOf = (given: Slot, type: "text" | "bigint"): SQL =>
  given.isList ? sql`${given}::${sql.raw(type)}[]` : sql`array[${given}::${sql.raw(type)}]`;
