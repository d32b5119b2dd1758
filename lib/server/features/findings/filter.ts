import { and, eq, inArray, isNull, or, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { oneOf, type Shape } from "@/db/shapes";
import { byKey } from "@/db/store";
import { FINDING_STATUSES } from "@/lib/domain/finding-text";
import type { Caller } from "@/lib/server/platform/caller";
import { during, holds, instantsOf } from "@/lib/server/platform/conditions";
import { anyName, anyText, type FilterOf, flag, mapped, spanSchema } from "@/lib/server/platform/filters";
import { keysOf } from "@/lib/server/platform/keys";
import { FINDING_KINDS, type FindingKind } from "@/sdk/src/contract";
import { type Concerning, concerningFilter, concerningValues, concerns } from "../search/concerning";

export const findingFilterSchema = spanSchema.extend({
  status: anyName(FINDING_STATUSES),
  kind: anyName(FINDING_KINDS),
  owner: anyText.describe("A user id, `me` or `none`"),
  finance: flag("Duplicates with an amount, and findings sent to finance"),
  at_risk: flag("Findings whose money may have gone wrong"),
  currency: anyText,
  tool: anyText,
  action_id: anyText,
  trace_id: anyText,
  conversation_id: anyText,
  tenant_id: anyText,
  ...concerningFilter,
});
export type FindingFilter = Concerning<FilterOf<typeof findingFilterSchema>>;

export const isFinanceCase = sql<boolean>`(${findings.withFinance}
  or (${findings.kind} = 'duplicate_effect' and ${findings.amountMinor} is not null))`;

/** Whether what a finding describes can have reached the destination. The gate never lets a changed input by. */
export const hasRun = sql<boolean>`(${actions.attempts} + ${actions.standingEffects} > 0
  and not (${actions.gated} and ${findings.kind} = 'payload_mismatch'))`;

export const blocksAction = sql<boolean>`(${findings.kind} = 'unresolved_unknown' and ${findings.holds} and ${actions.gated})`;

const ALWAYS_AT_RISK: FindingKind[] = [
  "duplicate_effect",
  "amount_mismatch",
  "unresolved_unknown",
  "executed_after_expiry",
  "missing_approval",
  "unbacked_receipt",
];
const AT_RISK_IF_RUN: FindingKind[] = ["payload_mismatch", "denial_bypassed"];

const itsActionRan = query.select({ hasRun }).from(byKey(actions)).where(eq(actions.key, findings.actionKey));

export const putsMoneyAtRisk = sql<boolean>`(${findings.amountMinor} is not null and (${inArray(findings.kind, ALWAYS_AT_RISK)}
  or (${inArray(findings.kind, AT_RISK_IF_RUN)} and ${itsActionRan})))`;

/** A filter as the values of a query. */
export async function findingValues(caller: Caller, filter: FindingFilter) {
  const { id } = keysOf(caller.workspace);
  const owners = mapped(filter.owner, (owner) => (owner === "me" ? caller.id : owner));
  return {
    ...instantsOf(filter),
    status: filter.status,
    kind: filter.kind,
    owners,
    unowned: owners?.includes("none"),
    finance: filter.finance,
    atRisk: filter.at_risk,
    currency: mapped(filter.currency, (code) => code.toUpperCase()),
    tool: filter.tool,
    actionKeys: mapped(filter.action_id, id),
    traceKeys: mapped(filter.trace_id, id),
    conversationKeys: mapped(filter.conversation_id, id),
    tenantKeys: mapped(filter.tenant_id, id),
    ...(await concerningValues(caller.workspace, filter)),
  };
}
export type FindingValues = Awaited<ReturnType<typeof findingValues>>;

export function matchingFindings(given: Shape<FindingValues>): SQL | undefined {
  const { traceKeys, conversationKeys } = given;
  const ofAction = and(
    oneOf(actions.tool, given.tool),
    or(oneOf(actions.traceKey, traceKeys), oneOf(actions.key, traceKeys)),
    oneOf(actions.conversationKey, conversationKeys),
    oneOf(actions.tenantKey, given.tenantKeys),
    concerns(given),
  );
  const isByKey = traceKeys ?? conversationKeys ?? given.forCustomer ?? given.aboutKey;
  const itsActions = query.select({ key: actions.key }).from(isByKey ? byKey(actions) : actions);
  return and(
    during(findings.at, given),
    oneOf(findings.status, given.status),
    oneOf(findings.kind, given.kind),
    or(oneOf(findings.ownerId, given.owners), given.unowned ? isNull(findings.ownerId) : undefined),
    holds(isFinanceCase, given.finance),
    holds(putsMoneyAtRisk, given.atRisk),
    oneOf(findings.currency, given.currency),
    oneOf(findings.actionKey, given.actionKeys),
    ofAction && inArray(findings.actionKey, itsActions.where(ofAction)),
  );
}
