import { eq, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import { findings, traceReviews } from "@/db/schema/findings";
import type { Store } from "@/db/store";
import { type Envelope, ofType } from "@/lib/domain/envelope";
import type { Projection } from "./projection";

export const FINDING_WORK = [
  "finding.assigned",
  "finding.noted",
  "finding.referred",
  "finding.resolved",
  "finding.reopened",
] as const;
export type FindingWork = (typeof FINDING_WORK)[number];

const isWork = ofType(...FINDING_WORK, "trace.reviewed");

function changedBy(event: Envelope<FindingWork>): PgUpdateSetSource<typeof findings> {
  switch (event.event_type) {
    case "finding.assigned":
      return { ownerId: event.data.owner_id ?? null };
    case "finding.noted":
      return {};
    case "finding.referred":
      return { withFinance: true };
    case "finding.reopened":
      return { outcome: null, outcomeMinor: null, resolvedMinor: null, resolvedAt: null };
    case "finding.resolved":
      return {
        outcome: event.data.outcome,
        outcomeMinor: event.data.outcome_minor ?? null,
        resolvedMinor: event.data.finding.amount?.minor ?? null,
        resolvedAt: new Date(event.recorded_at),
      };
  }
}

/** A rebuild takes many commits in one step, and so may never raise a finding that cleared. The event brings it back. */
function applyToFinding(store: Store, event: Envelope<FindingWork>): PromiseLike<unknown>[] {
  const { finding_key: key, action_key: actionKey, seq } = event;
  const { kind, at, related_key: relatedKey, amount, spike } = event.data.finding;
  const about = { key, kind, actionKey, relatedKey, at: new Date(at), spike };
  return [
    store
      .insert(findings)
      .values({ ...about, holds: false, amountMinor: amount?.minor, currency: amount?.currency })
      .onConflictDoNothing(),
    store
      .update(findings)
      .set({ workSeqs: sql`${findings.workSeqs} || ${seq}::bigint`, ...changedBy(event) })
      .where(eq(findings.key, key)),
  ];
}

function applyReview(store: Store, event: Envelope<"trace.reviewed">): PromiseLike<unknown> {
  const { action_key: actionKey, seq, by: reviewerId = "", recorded_at, data } = event;
  const review = { actionKey, seq, verdict: data.verdict, reviewerId, at: new Date(recorded_at) };
  return store
    .insert(traceReviews)
    .values({ subjectKey: data.subject_key, ...review })
    .onConflictDoUpdate({ target: [traceReviews.workspaceId, traceReviews.subjectKey], set: review });
}

/** What people did: owners, notes and outcomes of findings, and verdicts on sampled traces. */
export const workProjection: Projection = {
  wants: ({ events }) => events.some(isWork),
  async apply(store, { events }) {
    await Promise.all(
      events
        .filter(isWork)
        .flatMap(({ envelope }) =>
          envelope.event_type === "trace.reviewed" ? applyReview(store, envelope) : applyToFinding(store, envelope),
        ),
    );
  },
};
