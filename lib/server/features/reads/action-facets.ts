import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import { onlyRow, query } from "@/db/queries";
import { actionCounts, type actions } from "@/db/schema/read";
import { compiledByShape, oneOf, type Shape } from "@/db/shapes";
import { storeOf } from "@/db/store";
import { bitsOf, RARE_TRAITS, type Trait } from "@/lib/domain/traits";
import type { Day } from "@/lib/domain/trend";
import { countedCurrency } from "@/lib/server/core/limits/counted";
import type { Workspace } from "@/lib/server/platform/caller";
import { holds } from "@/lib/server/platform/conditions";
import type { ActionFilter } from "./filters";

// The part of a filter on actions that the daily roll-up can answer too. `action-filter.ts` has the rest.

/** The bits that an action must have, and those that it must lack. */
export function traitValues({ is = [], is_not = [], retried, was_unknown }: ActionFilter) {
  const flagged = (wanted: boolean): Trait[] => [
    ...(retried === wanted ? ["retried" as const] : []),
    ...(was_unknown === wanted ? ["was_unknown" as const] : []),
  ];
  const wanted = bitsOf([is, flagged(true)].flat());
  return {
    withTraits: wanted || undefined,
    isRare: (wanted & RARE_TRAITS) !== 0 || undefined,
    withoutTraits: bitsOf([is_not, flagged(false)].flat()) || undefined,
  };
}

export function facetValues(filter: ActionFilter) {
  const { state, kind, tool, operation, agent, agent_version, currency, gated, read } = filter;
  return { state, kind, tool, operation, agent, agent_version, currency, gated, read, ...traitValues(filter) };
}
/** `traitSets` are an extent's. They narrow nothing further, but lead the planner to rare traits through their index. */
export type FacetValues = Partial<ReturnType<typeof facetValues>> & { traitSets?: number[] };

export const currencyOf = (row: typeof actions | typeof actionCounts): SQL<string | null> =>
  "paidCurrency" in row ? countedCurrency : sql`${row.currency}`;

export const facetsMet = (row: typeof actions | typeof actionCounts, given: Shape<FacetValues>): SQL | undefined =>
  and(
    oneOf(row.state, given.state),
    oneOf(row.kind, given.kind),
    oneOf(row.tool, given.tool),
    oneOf(row.operation, given.operation),
    oneOf(row.agentId, given.agent),
    oneOf(row.agentVersion, given.agent_version),
    oneOf(currencyOf(row), given.currency),
    holds(row.gated, given.gated),
    holds(eq(row.kind, "read"), given.read),
    // Written out, since the planner matches a partial index only to its very text.
    given.isRare ? sql`${row.traits} & ${sql.raw(`${RARE_TRAITS}`)} <> 0` : undefined,
    given.withTraits && sql`${row.traits} & ${given.withTraits} = ${given.withTraits}`,
    given.withoutTraits && sql`${row.traits} & ${given.withoutTraits} = 0`,
    oneOf(row.traits, given.traitSets),
  );

export interface Extent {
  actions: number;
  /** The first and last day with a match. */
  from: Day | null;
  to: Day | null;
  /** Every value of `traits` among the matches. */
  traitSets: number[] | null;
}

const readExtent = compiledByShape((given: Shape<FacetValues>) =>
  query
    .select({
      actions: sql`coalesce(sum(${actionCounts.actions}), 0)`.mapWith(Number),
      from: sql<Day | null>`min(${actionCounts.day})::text`,
      to: sql<Day | null>`max(${actionCounts.day})::text`,
      traitSets: sql<number[] | null>`json_agg(distinct ${actionCounts.traits})`,
    })
    .from(actionCounts)
    .where(and(gt(actionCounts.actions, 0), facetsMet(actionCounts, given))),
);

/** What the roll-up knows of the actions with these facets, and the planner could only guess. */
export const extentOf = async (workspace: Workspace, facets: FacetValues): Promise<Extent> =>
  onlyRow(await readExtent(storeOf(workspace), facets));
