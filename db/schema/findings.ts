import { sql } from "drizzle-orm";
import { boolean, index, jsonb, numeric, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import type { Outcome } from "@/lib/domain/finding-text";
import type { Exceeded } from "@/lib/domain/limits/excess";
import type { Regression } from "@/lib/domain/releases";
import type { ReviewVerdict } from "@/lib/domain/review";
import type { Spike } from "@/lib/domain/volume";
import type { Decision, FindingKind } from "@/sdk/src/contract";
import { instant, key, label, whole, workspaceId } from "./columns";

/** A read table. The first columns follow from the facts; the rest from people's `finding.*` events. */
export const findings = pgTable(
  "findings",
  {
    workspaceId: workspaceId(),
    key: key().notNull(),
    kind: label().$type<FindingKind>().notNull(),
    actionKey: key().notNull(),
    /** The earlier action of a finding that spans two. */
    relatedKey: key(),
    /** The time of its action. */
    at: instant().notNull(),
    /** False once later facts have explained it. */
    holds: boolean().notNull(),
    amountMinor: whole(),
    currency: label(),
    /** Set on a missing approval: what the gate would have done. */
    verdict: label().$type<Decision>(),
    /** Set on an anomaly of volume, which is about an hour and names only that hour's first action. */
    spike: jsonb().$type<Spike>(),
    /** Set on a `limit_exceeded`, which is about a bucket and names only the first call past the limit. */
    exceeded: jsonb().$type<Exceeded>(),
    /** Set on a `release_regressed`, which is about a version and names only its first action. */
    regression: jsonb().$type<Regression>(),

    /** The `finding.*` events about it. Notes stay in their erasable detail. */
    workSeqs: whole().array(),
    ownerId: text(),
    withFinance: boolean().notNull().default(false),
    outcome: text().$type<Outcome>(),
    outcomeMinor: whole(),
    resolvedAt: instant(),
    /** Its amount when it was resolved. If the excess grows past that, it is open again. */
    resolvedMinor: whole(),
    status: label()
      .$type<"open" | "resolved" | "cleared">()
      .notNull()
      .generatedAlwaysAs(
        sql`case when resolved_at is not null and (not holds or coalesce(amount_minor, 0) <= coalesce(resolved_minor, 0)) then 'resolved' when holds then 'open' else 'cleared' end`,
      ),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.key] }),
    index("findings_of_action").on(t.workspaceId, t.actionKey),
    index("findings_by_status").on(t.workspaceId, t.status, t.at),
    index("findings_by_kind").on(t.workspaceId, t.kind, t.at),
  ],
);

/** A read table: what each `alert` tool did, by hour. '' stands for "none". */
export const toolHours = pgTable(
  "tool_hours",
  {
    workspaceId: workspaceId(),
    tool: label().notNull(),
    operation: label().notNull(),
    hour: instant().notNull(),
    currency: label().notNull(),
    count: whole().notNull(),
    /** Wider than bigint, so that no absurd amounts can make a commit fail. */
    minor: numeric({ mode: "number" }).notNull(),
    /** The hour stands out from its past week, and has a finding. */
    flagged: boolean().notNull().default(false),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.tool, t.operation, t.hour, t.currency] })],
);

/** A read table: the latest verdict on each reviewed trace. */
export const traceReviews = pgTable(
  "trace_reviews",
  {
    workspaceId: workspaceId(),
    /** The trace's key, or the action's if it has no trace. */
    subjectKey: key().notNull(),
    actionKey: key().notNull(),
    seq: whole().notNull(),
    verdict: label().$type<ReviewVerdict>().notNull(),
    reviewerId: text().notNull(),
    at: instant().notNull(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.subjectKey] }),
    index("trace_reviews_by_verdict").on(t.workspaceId, t.verdict, t.at),
  ],
);
