import type { Fragment, PendingQuery } from "postgres";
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

/** Runs a filtered query with a plan for these very values. One that suits a common tool would scan for a rare one. */
export async function plannedForItsValues<Row extends object>(query: PendingQuery<Row[]>): Promise<Row[]> {
  const [, rows] = await sql().batch([sql()`select set_config('plan_cache_mode', 'force_custom_plan', true)`, query]);
  return rows;
}
