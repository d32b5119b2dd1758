import type { Fragment } from "postgres";
import type { Statement } from "@/db/bulk";
import type { Sql } from "@/db/client";
import type { Envelope, Key, Time } from "@/lib/domain/envelope";
import type { Outcome } from "@/lib/domain/finding-text";
import type { ReviewVerdict } from "@/lib/domain/review";
import type { Spike } from "@/lib/domain/volume";
import type { Workspace } from "@/lib/server/platform/caller";
import type { FindingKind, Money } from "@/sdk/src/contract";
import type { Projection } from "./projection";
import { volumeProjection } from "./volume";

/** A finding as it stood when someone worked on it. */
export interface Snapshot {
  kind: FindingKind;
  at: Time;
  related_key: Key | null;
  amount: Money | null;
  spike: Spike | null;
}

/** The `data` of the `finding.*` and `trace.reviewed` events. */
export type WorkData = {
  owner_id?: string;
  outcome?: Outcome;
  /** What was recovered or written off. */
  outcome_minor?: number;
  finding?: Snapshot;
  subject_key?: string;
  verdict?: ReviewVerdict;
};

const isWork = ({ event_type }: Envelope): boolean =>
  event_type.startsWith("finding.") || event_type === "trace.reviewed";

function changedColumns(tx: Sql, { event_type, recorded_at, data }: Envelope): Fragment {
  const { owner_id, outcome, outcome_minor, finding }: WorkData = data ?? {};
  if (event_type === "finding.assigned") return tx`, owner_id = ${owner_id ?? null}`;
  if (event_type === "finding.referred") return tx`, with_finance = true`;
  if (!outcome) return tx``;
  return tx`, outcome = ${outcome}, outcome_minor = ${outcome_minor ?? null},
    resolved_minor = ${finding?.amount?.minor ?? null}, resolved_at = ${recorded_at}`;
}

/** A rebuild takes many commits in one step, and so may never raise a finding that cleared. The event brings it back. */
function applyToFinding(tx: Sql, workspace: Workspace, event: Envelope): Statement[] {
  const { finding_key: key = "", action_key = "", seq } = event;
  const { kind, at, related_key, amount, spike } = (event.data as WorkData).finding as Snapshot;
  return [
    tx`insert into findings (workspace_id, key, kind, action_key, related_key, at, holds, amount_minor, currency, spike)
      values (${workspace.id}, ${key}, ${kind}, ${action_key}, ${related_key}, ${at}, false, ${amount?.minor ?? null},
        ${amount?.currency ?? null}, ${spike && JSON.stringify(spike)}::text::jsonb)
      on conflict do nothing`,
    tx`update findings set work_seqs = work_seqs || ${seq}::bigint ${changedColumns(tx, event)}
      where workspace_id = ${workspace.id} and key = ${key}`,
  ];
}

function applyReview(tx: Sql, workspace: Workspace, event: Envelope): Statement {
  const { subject_key, verdict } = event.data as Required<Pick<WorkData, "subject_key" | "verdict">>;
  return tx`
    insert into trace_reviews (workspace_id, subject_key, action_key, seq, verdict, reviewer_id, at)
    values (${workspace.id}, ${subject_key}, ${event.action_key ?? ""}, ${event.seq}, ${verdict}, ${event.by ?? ""},
      ${event.recorded_at})
    on conflict (workspace_id, subject_key) do update set action_key = excluded.action_key, seq = excluded.seq,
      verdict = excluded.verdict, reviewer_id = excluded.reviewer_id, at = excluded.at`;
}

/** What people did: owners, notes and outcomes of findings, and verdicts on sampled traces. */
const workProjection: Projection = {
  wants: ({ events }) => events.some(({ envelope }) => isWork(envelope)),
  async apply(tx, { workspace, events }) {
    const work = events.map(({ envelope }) => envelope).filter(isWork);
    const statements = work.flatMap((event) =>
      event.finding_key ? applyToFinding(tx, workspace, event) : applyReview(tx, workspace, event),
    );
    await Promise.all(statements.map((statement) => statement.execute()));
  },
  async reset(tx, workspace) {
    await tx`delete from trace_reviews where workspace_id = ${workspace.id}`;
  },
};

export const FINDING_PROJECTIONS: readonly Projection[] = [volumeProjection, workProjection];
