import { and, eq, inArray, isNotNull, max, min, or, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { incidents } from "@/db/schema/incidents";
import { actions } from "@/db/schema/read";
import { arrayOf, compiledByShape, oneOf, type Shape } from "@/db/shapes";
import { byKey, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import type { IncidentFilter } from "@/lib/domain/incidents/model";
import { LIVE_STATES } from "@/lib/domain/twins";
import type { Workspace } from "@/lib/server/platform/caller";
import { during, type Instants, instantsOf } from "@/lib/server/platform/conditions";
import { mapped } from "@/lib/server/platform/filters";
import { keysOf } from "@/lib/server/platform/keys";
import { extentOf, type FacetValues, facetsMet, facetValues } from "./action-facets";
import { actionsIn } from "./contents";

// Which actions an incident holds, as a condition on `actions`. Its filter is judged as the list's own is, under
// other names, since a list may be narrowed by both.

export type IncidentSet = Pick<typeof incidents.$inferSelect, "filter" | "added" | "removed" | "closedAt">;

type Filtered = FacetValues & Instants & { named?: string[]; tenantKeys?: Key[] };

export type IncidentValues = { [Name in keyof Filtered as `incident.${Name}`]?: Filtered[Name] } & {
  /** Set for any incident: whether its filter can match something. */
  incidentFilters?: boolean;
  incidentAdded?: Key[];
  incidentRemoved?: Key[];
  /** All of its actions lie between these, so that no query of it reads other days. */
  incidentSince?: Date;
  incidentBefore?: Date;
};

const PREFIX = "incident.";

const prefixed = (values: Filtered): IncidentValues =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [PREFIX + name, value]));

const unprefixed = (given: Shape<IncidentValues>): Shape<Filtered> =>
  Object.fromEntries(
    Object.entries(given).flatMap(([name, slot]) =>
      name.startsWith(PREFIX) ? [[name.slice(PREFIX.length), slot]] : [],
    ),
  );

/** `payments.create_refund` may be a tool, or an operation of `payments`. */
const toolsIn = (name: string): string[] => name.split(".").map((_, last, parts) => parts.slice(0, last + 1).join("."));

const timesIn = (dates: (Date | null | undefined)[]): number[] => dates.flatMap((date) => date?.getTime() ?? []);
const earliest = (...dates: (Date | null | undefined)[]): Date => new Date(Math.min(...timesIn(dates)));
const latest = (...dates: (Date | null | undefined)[]): Date => new Date(Math.max(...timesIn(dates)));

/** Its period is cut to the days on which the roll-up has a match. Undefined if that leaves none. */
async function filtered(
  workspace: Workspace,
  filter: IncidentFilter,
  closedAt: Date | null,
): Promise<Filtered | undefined> {
  const facets = facetValues({ ...filter, tool: filter.tool?.flatMap(toolsIn) });
  const { from, to } = await extentOf(workspace, facets);
  if (from === null || to === null) return undefined;
  const [asked, seen] = [instantsOf(filter), instantsOf({ from, to })];
  return {
    ...facets,
    named: filter.tool?.some((name) => name.includes(".")) ? filter.tool : undefined,
    tenantKeys: mapped(filter.tenant_id, keysOf(workspace).id),
    since: latest(asked.since, seen.since),
    before: earliest(asked.before, seen.before, closedAt),
  };
}

const readSpan = compiledByShape((given: Shape<{ traces: Key[] }>) =>
  query
    .select({ first: min(actions.at), last: max(actions.at) })
    .from(byKey(actions))
    .where(actionsIn("trace", given.traces)),
);

export async function incidentValues(workspace: Workspace, set: IncidentSet): Promise<IncidentValues> {
  const { filter, added, removed, closedAt } = set;
  const [matches, [chosen]] = await Promise.all([
    filter && filtered(workspace, filter, closedAt),
    added.length > 0 ? readSpan(storeOf(workspace), { traces: added }) : [],
  ]);
  if (!matches && !chosen?.last) return { incidentFilters: false };
  return {
    ...prefixed(matches ?? {}),
    incidentFilters: Boolean(matches),
    incidentAdded: added.length > 0 ? added : undefined,
    incidentRemoved: removed.length > 0 ? removed : undefined,
    incidentSince: earliest(matches?.since, chosen?.first),
    incidentBefore: latest(matches?.before, chosen?.last && new Date(chosen.last.getTime() + 1)),
  };
}

/** An unknown incident holds nothing, as an unknown customer has done nothing. */
export async function incidentValuesById(workspace: Workspace, id: string | undefined): Promise<IncidentValues> {
  if (id === undefined) return {};
  const [set] = await storeOf(workspace).select().from(incidents).where(eq(incidents.id, id));
  return set ? incidentValues(workspace, set) : { incidentFilters: false };
}

function meetsFilter(given: Shape<Filtered>): SQL | undefined {
  const { named } = given;
  return and(
    facetsMet(actions, given),
    named && or(oneOf(actions.tool, named), oneOf(sql`${actions.tool} || '.' || ${actions.operation}`, named)),
    oneOf(actions.tenantKey, given.tenantKeys),
    during(actions.at, given),
  );
}

/** The changes that an incident names, whether or not they ran. */
export function inIncident(given: Shape<IncidentValues>): SQL | undefined {
  const { incidentFilters: filters, incidentAdded: added, incidentRemoved: removed } = given;
  const ways = or(filters ? meetsFilter(unprefixed(given)) : undefined, added && actionsIn("trace", added));
  return and(
    ways ?? sql`false`,
    filters && added ? during(actions.at, { since: given.incidentSince, before: given.incidentBefore }) : undefined,
    removed && sql`coalesce(${actions.traceKey}, ${actions.key}) <> all(${arrayOf(removed, "text")})`,
    sql`${actions.kind} is distinct from 'read'`,
  );
}

/** It took effect or still may, or it did and has been reversed. An incident's actions are those of its changes that do. */
export const AFFECTS = sql<boolean>`${or(isNotNull(actions.countedAt), inArray(actions.state, [...LIVE_STATES, "reversed"]))}`;
