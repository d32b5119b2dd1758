import { and, eq, exists, inArray, or, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { actions, conversations, traces } from "@/db/schema/read";
import { oneOf, type Shape } from "@/db/shapes";
import { byKey } from "@/db/store";
import type { Workspace } from "@/lib/server/platform/caller";
import { during, instantsOf } from "@/lib/server/platform/conditions";
import { mapped } from "@/lib/server/platform/filters";
import { keysOf } from "@/lib/server/platform/keys";
import { concerningValues, concerns } from "../search/concerning";
import { extentOf, type FacetValues, facetsMet } from "./action-facets";
import { isGiven, rowMatches } from "./action-filter";
import { among } from "./contents";
import type { ContainerFilter } from "./filters";

// Which conversations and traces a filter means.

const MOST_GATHERED = 2000;

export type Table = typeof conversations | typeof traces;

export const linkTo = (table: Table) => (table === traces ? actions.traceKey : actions.conversationKey);

export async function idValues(workspace: Workspace, filter: ContainerFilter) {
  const { id } = keysOf(workspace);
  return {
    ...instantsOf(filter),
    conversationKeys: mapped(filter.conversation_id, id),
    traceKeys: mapped(filter.trace_id, id),
    customerKeys: mapped(filter.customer_id, id),
    tenantKeys: mapped(filter.tenant_id, id),
    ...(await concerningValues(workspace, filter)),
  };
}
export type IdValues = Awaited<ReturnType<typeof idValues>>;

/**
 * A common facet fills a page from the newest rows. Beside a finding it may seldom do so, and the planner decides, as
 * it does unless `stopsEarly`: a sum, or another order, needs every row.
 */
export async function containerValues(workspace: Workspace, filter: ContainerFilter, stopsEarly = false) {
  const { state, kind, tool, agent, finding } = filter;
  const isCommon = async (facets: FacetValues): Promise<boolean> =>
    stopsEarly && isGiven(facets) && (await extentOf(workspace, facets)).actions > MOST_GATHERED;
  const [ids, callIsCommon, agentIsCommon] = await Promise.all([
    idValues(workspace, filter),
    !finding && isCommon({ state, kind, tool }),
    isCommon({ agent }),
  ]);
  return { ...ids, state, kind, tool, agent, finding, callIsCommon, agentIsCommon };
}
export type ContainerValues = Awaited<ReturnType<typeof containerValues>>;

const ownActions = (table: Table, condition: SQL | undefined, source: typeof actions) =>
  query
    .select({ key: actions.key })
    .from(source)
    .where(and(eq(linkTo(table), table.key), condition));

/** One of its actions has these facets. If they are common, the planner may not gather all such actions first. */
const hasFacets = (table: Table, condition: SQL | undefined, areCommon: boolean): SQL | undefined =>
  condition &&
  (areCommon
    ? sql`exists (${ownActions(table, condition, byKey(actions))} offset 0)`
    : exists(ownActions(table, condition, actions)));

/** One of its actions meets a condition that leads to it by a key. */
const hasAction = (table: Table, condition: SQL | undefined): SQL | undefined =>
  condition && exists(ownActions(table, condition, byKey(actions)));

/** Nearly every conversation has a read that completed, which says nothing of how it ended. */
const tellsTheOutcome = sql`(${actions.state} <> 'completed' or ${actions.kind} is distinct from 'read')`;

function actionsMatch(table: Table, given: Shape<ContainerValues>): SQL | undefined {
  const { state, kind, tool, agent, finding } = given;
  const call = and(facetsMet(actions, { state, kind, tool }), kind || tool ? undefined : state && tellsTheOutcome);
  return and(
    hasFacets(table, call, given.callIsCommon),
    hasAction(table, rowMatches({ finding })),
    or(oneOf(table.agentId, agent), hasFacets(table, facetsMet(actions, { agent }), given.agentIsCommon)),
  );
}

export function conversationMatches(given: Shape<IdValues>): SQL | undefined {
  const { traceKeys, tenantKeys, forCustomer, aboutKey, namingKeys } = given;
  const ofActions = (condition: SQL | undefined) =>
    query.select({ key: actions.conversationKey }).from(byKey(actions)).where(condition);
  // A conversation's row names only its first customer.
  const ofCustomer = sql`${ofActions(oneOf(actions.customerKey, forCustomer))} union ${query
    .select({ key: conversations.key })
    .from(byKey(conversations))
    .where(oneOf(conversations.customerKey, forCustomer))}`;
  const ofTraces = query
    .select({ key: traces.conversationKey })
    .from(byKey(traces))
    .where(oneOf(traces.key, traceKeys));
  return and(
    during(conversations.at, given),
    oneOf(conversations.key, given.conversationKeys),
    oneOf(conversations.customerKey, given.customerKeys),
    traceKeys && among(conversations.key, ofTraces),
    forCustomer && sql`${conversations.key} in (${ofCustomer})`,
    aboutKey && inArray(conversations.key, ofActions(concerns({ aboutKey, namingKeys }))),
    hasAction(conversations, rowMatches({ tenantKeys })),
  );
}

export const matchingConversations = (given: Shape<ContainerValues>): SQL | undefined =>
  and(conversationMatches(given), actionsMatch(conversations, given));

export function matchingTraces(given: Shape<ContainerValues>): SQL | undefined {
  const { customerKeys, tenantKeys, forCustomer, aboutKey, namingKeys } = given;
  return and(
    during(traces.at, given),
    oneOf(traces.key, given.traceKeys),
    oneOf(traces.conversationKey, given.conversationKeys),
    hasAction(traces, rowMatches({ customerKeys, tenantKeys, forCustomer, aboutKey, namingKeys })),
    actionsMatch(traces, given),
  );
}
