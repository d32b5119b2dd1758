import type { Fragment } from "postgres";
import { z } from "zod";
import { sql } from "@/db/client";
import { type QuestionId, RETRY_GROUPS, type RetryGroup } from "@/lib/domain/questions";
import type { Period } from "@/lib/domain/trend";
import type { Caller } from "@/lib/server/platform/caller";
import { during } from "@/lib/server/platform/conditions";
import type { FindingKind } from "@/sdk/src/contract";
import { filterText, periodSchema } from "../findings/filter";

/** `release` and `focus` narrow the rows only, so that the chart above them keeps its context. */
export const questionFilterSchema = periodSchema.extend({
  by: z.enum(RETRY_GROUPS).optional(),
  release: filterText.optional(),
  /** One bar of a ranking: a tool, a customer, a tenant or an agent. */
  focus: filterText.optional(),
});
export type QuestionFilter = z.infer<typeof questionFilterSchema>;

/** The actions `a` that answer a question. Each source is served by an index that holds only such rows. */
export interface Source {
  /** `from` and `where`. */
  rows: Fragment;
  time: Fragment;
  /** The earlier action that a row follows, if any. */
  relatedKey: Fragment;
}

export function sourceOf({ workspace }: Caller, id: QuestionId, period: Period): Source {
  const db = sql();
  const withFinding = (kind: FindingKind, condition = db`true`): Source => ({
    rows: db`from findings f left join actions a on a.workspace_id = f.workspace_id and a.key = f.action_key
      where f.workspace_id = ${workspace.id} and f.kind = ${kind} and f.holds and ${condition}
      and ${during(db`f.at`, period)}`,
    time: db`f.at`,
    relatedKey: db`f.related_key`,
  });
  const where = (condition: Fragment): Source => ({
    rows: db`from actions a where a.workspace_id = ${workspace.id} and ${condition} and ${during(db`a.at`, period)}`,
    time: db`a.at`,
    relatedKey: db`null`,
  });
  const sources: Record<QuestionId, () => Source> = {
    "after-timeout": () => withFinding("effect_after_timeout"),
    "several-references": () => where(db`cardinality(a.refs) > 1 and a.kind is distinct from 'read'`),
    "changed-hash": () => withFinding("payload_mismatch"),
    "unknown-rate": () => where(db`a.unknown_attempts > 0`),
    retries: () => where(db`a.attempts > 1`),
    "after-expiry": () => withFinding("executed_after_expiry", db`a.state in ('completed', 'reconciled', 'reversed')`),
    "after-denial": () => withFinding("denial_bypassed", db`f.related_key is not null`),
  };
  return sources[id]();
}

/** `from` and `where` over the daily sums `a`. */
export function dailySums({ workspace }: Caller, { from, to }: Period): Fragment {
  return sql()`from action_counts a where a.workspace_id = ${workspace.id} and a.actions > 0
    and a.day between ${from ?? "-infinity"}::text::date and ${to ?? "infinity"}::text::date`;
}

/** The column that groups retries, and the readable id, which erasure may have removed. */
export function retryColumns(by: RetryGroup): { key: Fragment; id: Fragment } {
  const db = sql();
  return { key: db`a.${db(by === "agent" ? "agent_id" : `${by}_key`)}`, id: db`a.${db(`${by}_id`)}` };
}
