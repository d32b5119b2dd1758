import type { Fragment } from "postgres";
import type { Statement } from "@/db/bulk";
import type { Sql } from "@/db/client";
import type { Envelope } from "@/lib/domain/envelope";
import type { Outcome } from "@/lib/domain/finding-text";
import type { ReviewVerdict } from "@/lib/domain/review";
import type { Workspace } from "../access/caller";
import type { Projection } from "../write/projection";
import { volumeProjection } from "./volume";

/** The `data` of the `finding.*` and `trace.reviewed` events. */
export type WorkData = {
  owner_id?: string;
  outcome?: Outcome;
  /** What was recovered or written off. */
  outcome_minor?: number;
  /** The finding's amount when it was resolved. */
  finding_minor?: number;
  subject_key?: string;
  verdict?: ReviewVerdict;
};

const isWork = ({ event_type }: Envelope): boolean =>
  event_type.startsWith("finding.") || event_type === "trace.reviewed";

function changedColumns(tx: Sql, { event_type, recorded_at, data }: Envelope): Fragment {
  const { owner_id, outcome, outcome_minor, finding_minor }: WorkData = data ?? {};
  if (event_type === "finding.assigned") return tx`, owner_id = ${owner_id ?? null}`;
  if (event_type === "finding.referred") return tx`, with_finance = true`;
  if (!outcome) return tx``;
  return tx`, outcome = ${outcome}, outcome_minor = ${outcome_minor ?? null},
    resolved_minor = ${finding_minor ?? null}, resolved_at = ${recorded_at}`;
}

const applyToFinding = (tx: Sql, workspace: Workspace, event: Envelope): Statement => tx`
  update findings set work_seqs = work_seqs || ${event.seq}::bigint ${changedColumns(tx, event)}
  where workspace_id = ${workspace.id} and key = ${event.finding_key ?? ""}`;

function applyReview(tx: Sql, workspace: Workspace, event: Envelope): Statement {
  const { subject_key, verdict } = event.data as Required<WorkData>;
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
    const apply = (event: Envelope) =>
      (event.finding_key ? applyToFinding : applyReview)(tx, workspace, event).execute();
    await Promise.all(work.map(apply));
  },
  async reset(tx, workspace) {
    await tx`delete from trace_reviews where workspace_id = ${workspace.id}`;
  },
};

export const FINDING_PROJECTIONS: readonly Projection[] = [volumeProjection, workProjection];
