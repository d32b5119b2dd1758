import { and, type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { z } from "zod";
import { actionCounts, actions } from "@/db/schema/read";
import { oneOf, type Shape } from "@/db/shapes";
import { QUESTIONS, type QuestionId, RETRY_GROUPS, type RetryGroup } from "@/lib/domain/questions";
import { bitsOf } from "@/lib/domain/traits";
import type { Period } from "@/lib/domain/trend";
import { during, type Instants } from "@/lib/server/platform/conditions";
import { filterText, periodSchema } from "@/lib/server/platform/filters";
import { inDays } from "../agents/cells";
import { releaseOf } from "../findings/subject";

export const questionFilterSchema = periodSchema.extend({
  by: z.enum(RETRY_GROUPS).optional(),
  /** One agent version. It narrows the total, the chart and the rows. */
  release: filterText.optional(),
  /** One bar of a ranking: a tool, a customer, a tenant or an agent. It narrows the rows only. */
  focus: filterText.optional(),
});
export type QuestionFilter = z.infer<typeof questionFilterSchema>;

export const hasTrait = (row: typeof actions | typeof actionCounts, id: QuestionId): SQL =>
  sql`${row.traits} & ${sql.raw(`${bitsOf([QUESTIONS[id].trait])}`)} <> 0`;

export type SourceValues = Instants & { release?: string };

/** On `actions`: those of a period, and of one agent version if it is given. */
export const rowsIn = (given: Shape<SourceValues>): SQL | undefined =>
  and(during(actions.at, given), oneOf(releaseOf(actions), given.release));

/** The same on `action_counts`. */
export const summedIn = (given: Shape<Period & { release?: string }>): SQL | undefined =>
  and(inDays(given), oneOf(releaseOf(actionCounts), given.release));

/** The column that groups retries, and the readable id, which erasure may have removed. */
export const RETRY_COLUMNS = {
  customer: { key: actions.customerKey, id: actions.customerId },
  tenant: { key: actions.tenantKey, id: actions.tenantId },
  agent: { key: actions.agentId, id: actions.agentId },
} satisfies Record<RetryGroup, Record<"key" | "id", PgColumn>>;
