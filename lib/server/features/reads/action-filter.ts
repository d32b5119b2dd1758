import { and, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { arrayOf, oneOf, type Shape } from "@/db/shapes";
import type { Workspace } from "@/lib/server/platform/caller";
import { mapped } from "@/lib/server/platform/filters";
import { keysOf } from "@/lib/server/platform/keys";
import { concerningValues, concerns } from "../search/concerning";
import { actionsIn } from "./contents";
import type { ActionFilter } from "./filters";
import { AFFECTS, incidentValuesById, inIncident } from "./incident-set";

// The part of a filter on actions that only a row can answer. `action-facets.ts` has the rest.

export async function rowValues(workspace: Workspace, filter: ActionFilter) {
  const { id, label } = keysOf(workspace);
  return {
    actionKeys: mapped(filter.action_id, id),
    traceKeys: mapped(filter.trace_id, id),
    conversationKeys: mapped(filter.conversation_id, id),
    customerKeys: mapped(filter.customer_id, id),
    tenantKeys: mapped(filter.tenant_id, id),
    targetKeys: mapped(filter.target, id),
    references: mapped(filter.external_reference, label),
    finding: filter.finding,
    answer: filter.answer,
    ...(await incidentValuesById(workspace, filter.incident_id)),
    ...(await concerningValues(workspace, filter)),
  };
}
export type RowValues = Partial<Awaited<ReturnType<typeof rowValues>>>;

export function rowMatches(given: Shape<RowValues>): SQL | undefined {
  const { traceKeys, references, finding } = given;
  const withFinding = query
    .select({ key: findings.actionKey })
    .from(findings)
    .where(and(findings.holds, oneOf(findings.kind, finding)));
  return and(
    oneOf(actions.key, given.actionKeys),
    traceKeys && actionsIn("trace", traceKeys),
    oneOf(actions.conversationKey, given.conversationKeys),
    oneOf(actions.customerKey, given.customerKeys),
    oneOf(actions.tenantKey, given.tenantKeys),
    oneOf(actions.targetKey, given.targetKeys),
    oneOf(actions.answer, given.answer),
    concerns(given),
    given.incidentFilters === undefined ? undefined : and(inIncident(given), AFFECTS),
    references && and(isNotNull(actions.refs), sql`${actions.refs} && ${arrayOf(references, "text")}`),
    finding && inArray(actions.key, withFinding),
  );
}

export const isGiven = (values: object): boolean => Object.values(values).some((value) => value !== undefined);
