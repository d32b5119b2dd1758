import type { Fragment } from "postgres";
import { z } from "zod";
import { sql } from "@/db/client";
import { FINDING_STATUSES } from "@/lib/domain/finding-text";
import type { Caller } from "@/lib/server/platform/caller";
import { allOf, during } from "@/lib/server/platform/conditions";
import { keysOf } from "@/lib/server/platform/keys";
import { FINDING_KINDS, LIMITS } from "@/sdk/src/contract";

export const filterText = z
  .string()
  .max(2 * LIMITS.idLength + 1)
  .regex(/^\P{Cc}*$/u, "must be printable");

const day = z.iso.date().refine((text) => text >= "1970" && text < "9999", "must be in the years 1970 to 9998");

export const periodSchema = z.object({ from: day.optional(), to: day.optional() });

/** The page, its CSV and the API all read their filters with this. */
export const findingFilterSchema = periodSchema.extend({
  status: z.enum(FINDING_STATUSES).optional(),
  kind: z.enum(FINDING_KINDS).optional(),
  owner: filterText.optional().describe("A user id, `me` or `none`"),
  finance: z.stringbool().optional().describe("Duplicates with an amount, and findings sent to finance"),
  at_risk: z.stringbool().optional().describe("Findings whose money may have gone wrong"),
  currency: filterText.optional(),
  tool: filterText.optional(),
  action_id: filterText.optional(),
  trace_id: filterText.optional(),
  conversation_id: filterText.optional(),
});
export type FindingFilter = z.infer<typeof findingFilterSchema>;

/** Of a row `f` of `findings`. */
export const isFinanceCase = (): Fragment =>
  sql()`(f.with_finance or (f.kind = 'duplicate_effect' and f.amount_minor is not null))`;

/** Whether what a finding `f` describes can have reached the destination. The gate never lets a changed input by. */
export const hasRun = (): Fragment =>
  sql()`(a.attempts + a.standing_effects > 0 and not (a.gated and f.kind = 'payload_mismatch'))`;

/** A changed input or a sidestepped denial puts money at risk only if the action ran. */
export const putsMoneyAtRisk = (): Fragment => sql()`(f.amount_minor is not null and (
  f.kind in ('duplicate_effect', 'unresolved_unknown', 'executed_after_expiry', 'missing_approval', 'unbacked_receipt')
  or (f.kind in ('payload_mismatch', 'denial_bypassed') and (
    select ${hasRun()} from actions a where workspace_id = f.workspace_id and key = f.action_key))))`;

function ownedBy(caller: Caller, owner: string): Fragment {
  return owner === "none" ? sql()`f.owner_id is null` : sql()`f.owner_id = ${owner === "me" ? caller.id : owner}`;
}

/** The `from` and `where` of a query over findings `f` and their actions `a`. An unused join costs nothing. */
export function matchingFindings(caller: Caller, filter: FindingFilter): Fragment {
  const db = sql();
  const keys = keysOf(caller.workspace);
  const is = (condition: Fragment, wanted?: boolean) => wanted !== undefined && db`${condition} = ${wanted}`;
  const conditions = [
    during(db`f.at`, filter),
    filter.status && db`f.status = ${filter.status}`,
    filter.kind && db`f.kind = ${filter.kind}`,
    filter.owner && ownedBy(caller, filter.owner),
    is(isFinanceCase(), filter.finance),
    is(putsMoneyAtRisk(), filter.at_risk),
    filter.currency && db`f.currency = ${filter.currency.toUpperCase()}`,
    filter.tool && db`a.tool = ${filter.tool}`,
    filter.action_id && db`f.action_key = ${keys.id(filter.action_id)}`,
    filter.trace_id && db`(a.trace_key = ${keys.id(filter.trace_id)} or a.key = ${keys.id(filter.trace_id)})`,
    filter.conversation_id && db`a.conversation_key = ${keys.id(filter.conversation_id)}`,
  ];
  return db`
    from findings f left join actions a on a.workspace_id = f.workspace_id and a.key = f.action_key
    where f.workspace_id = ${caller.workspace.id} and ${allOf(conditions)}`;
}
