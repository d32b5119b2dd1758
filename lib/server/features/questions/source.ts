import { and, eq, gt, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import type { PgColumn, SelectedFields } from "drizzle-orm/pg-core";
import { z } from "zod";
import { query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actionCounts, actions } from "@/db/schema/read";
import { oneOf, type Shape } from "@/db/shapes";
import { byKey } from "@/db/store";
import { type QuestionId, RETRY_GROUPS, type RetryGroup } from "@/lib/domain/questions";
import type { Period } from "@/lib/domain/trend";
import { during, type Instants } from "@/lib/server/platform/conditions";
import { filterText, periodSchema } from "@/lib/server/platform/filters";
import type { FindingKind } from "@/sdk/src/contract";
import { releaseOf } from "../findings/subject";

export const questionFilterSchema = periodSchema.extend({
  by: z.enum(RETRY_GROUPS).optional(),
  /** One agent version. It narrows the total, the chart and the rows. */
  release: filterText.optional(),
  /** One bar of a ranking: a tool, a customer, a tenant or an agent. It narrows the rows only. */
  focus: filterText.optional(),
});
export type QuestionFilter = z.infer<typeof questionFilterSchema>;

/** The actions that answer a question: those with a finding of one kind, or those that meet a condition, or both. */
interface Source {
  finding?: FindingKind;
  condition?: SQL;
}

/** Numbers are written out, since the planner matches a partial index only to its very text. */
const SOURCES: Record<QuestionId, Source> = {
  "after-timeout": { finding: "effect_after_timeout" },
  "several-references": {
    condition: sql`cardinality(${actions.refs}) > 1 and ${actions.kind} is distinct from 'read'`,
  },
  "changed-hash": { finding: "payload_mismatch" },
  "unknown-rate": { condition: sql`${actions.unknownAttempts} > 0` },
  retries: { condition: sql`${actions.attempts} > 1` },
  "after-expiry": {
    finding: "executed_after_expiry",
    condition: inArray(actions.state, ["completed", "reconciled", "reversed"]),
  },
  "after-denial": { finding: "denial_bypassed", condition: isNotNull(findings.relatedKey) },
};

/** The time by which a question's rows are indexed. */
export const timeOf = (id: QuestionId): typeof findings.at | typeof actions.at =>
  SOURCES[id].finding ? findings.at : actions.at;

/** The earlier action that a row follows, if any. */
export const relatedKeyOf = (id: QuestionId) =>
  (SOURCES[id].finding ? sql`${findings.relatedKey}` : sql`null`).mapWith(findings.relatedKey);

export type SourceValues = Instants & { release?: string };

/** Selects from the actions that answer a question. Each source is served by an index that holds only such rows. */
export function answering<Fields extends SelectedFields>(
  id: QuestionId,
  fields: Fields,
  given: Shape<SourceValues>,
  ...conditions: (SQL | undefined)[]
) {
  const { finding, condition } = SOURCES[id];
  const select = query
    .select(fields)
    .from(finding ? byKey(actions) : actions)
    .$dynamic();
  if (finding) {
    // A join changes the builder itself. An inner one leaves the type of its rows as it is.
    select.innerJoin(findings, and(eq(findings.actionKey, actions.key), eq(findings.kind, finding), findings.holds));
  }
  return select.where(
    and(condition, during(timeOf(id), given), oneOf(releaseOf(actions), given.release), ...conditions),
  );
}

/** On `action_counts`: the daily sums of a period, and of one agent version if it is given. */
export const summedIn = ({ from, to, release }: Shape<Period & { release?: string }>): SQL | undefined =>
  and(
    gt(actionCounts.actions, sql`0`),
    from && sql`${actionCounts.day} >= ${from}::text::date`,
    to && sql`${actionCounts.day} <= ${to}::text::date`,
    oneOf(releaseOf(actionCounts), release),
  );

/** The column that groups retries, and the readable id, which erasure may have removed. */
export const RETRY_COLUMNS = {
  customer: { key: actions.customerKey, id: actions.customerId },
  tenant: { key: actions.tenantKey, id: actions.tenantId },
  agent: { key: actions.agentId, id: actions.agentId },
} satisfies Record<RetryGroup, Record<"key" | "id", PgColumn>>;
