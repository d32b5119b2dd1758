import { sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import type { ReviewVerdict } from "@/lib/domain/review";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import type { Paging } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";
import { newestFirst, toPage } from "../findings/paging";
import { type Subject, type SubjectRow, subjectColumns, toSubject } from "../findings/subject";

/** Gives a verdict on the trace that holds an action. A later verdict replaces it, and both stay in the log. */
export async function reviewTrace(
  caller: Caller,
  actionId: string,
  verdict: ReviewVerdict,
  note?: string,
): Promise<void> {
  authorize(caller, "traces:review");
  const key = keysOf(caller.workspace).id(actionId);
  await change(caller, async (book) => {
    await book.load([key]);
    const action = book.action(key);
    if (!action) throw notFound("action");
    const data = { subject_key: action.traceKey ?? key, verdict };
    const detail = note?.trim() ? { reason: note.trim() } : undefined;
    book.append(staffEvent(caller, "trace.reviewed", { action_key: key, data }, detail));
  });
}

export interface Review {
  subject: Subject;
  reviewer: string;
  at: string;
  note?: string;
}

export async function listReviews(caller: Caller, verdict: ReviewVerdict, paging: Paging = {}): Promise<Page<Review>> {
  authorize(caller, "log:read");
  const db = sql();
  const rows = await db<(SubjectRow & { at: Date; key: Key; reviewerId: string; body: string | null })[]>`
    select r.at, r.subject_key as key, r.reviewer_id, ${subjectColumns()},
      (select body from details where workspace_id = r.workspace_id and seq = r.seq)
    from trace_reviews r join actions a on a.workspace_id = r.workspace_id and a.key = r.action_key
    where r.workspace_id = ${caller.workspace.id} and r.verdict = ${verdict}
    ${newestFirst(db`r.at`, db`r.subject_key`, paging)}`;
  const page = toPage(rows, paging);
  const reviewerIds = page.items.map((row) => row.reviewerId);
  const names = await staffNames(caller.workspace, reviewerIds);
  const items = page.items.map((row) => ({
    subject: toSubject(row),
    reviewer: names.get(row.reviewerId) ?? row.reviewerId,
    at: row.at.toISOString(),
    note: row.body ? JSON.parse(row.body).reason : undefined,
  }));
  return { ...page, items };
}

export async function countVerdicts(caller: Caller): Promise<Partial<Record<ReviewVerdict, number>>> {
  authorize(caller, "log:read");
  const rows = await sql()<{ verdict: ReviewVerdict; count: number }[]>`
    select verdict, count(*) from trace_reviews where workspace_id = ${caller.workspace.id} group by verdict`;
  return Object.fromEntries(rows.map(({ verdict, count }) => [verdict, count]));
}
