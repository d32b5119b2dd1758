import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import { DAY_MS } from "@/lib/domain/durations";
import { isDay } from "@/lib/domain/zones";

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
