import { and, count, eq, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { traceReviews } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, storeOf } from "@/db/store";
import type { ReviewVerdict } from "@/lib/domain/review";
import { detailOf, parseDetail } from "@/lib/server/core/log/bounded";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { newestFirst, type Paging, type Place, placeOf, timeCursor, toPage } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";
import { SUBJECT, type Subject, toSubject } from "../findings/subject";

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

const readReviews = compiledByShape((given: Shape<Place & { verdict: ReviewVerdict }>) => {
  const { at, subjectKey, reviewerId } = traceReviews;
  const { isPast, order } = newestFirst(at, subjectKey, given);
  const detail = detailOf(traceReviews.seq);
  return query
    .select({ ...SUBJECT, at, subjectKey, reviewerId, body: detail.body })
    .from(traceReviews)
    .innerJoin(byKey(actions), eq(actions.key, traceReviews.actionKey))
    .leftJoinLateral(detail, sql`true`)
    .where(and(eq(traceReviews.verdict, given.verdict), isPast))
    .orderBy(...order)
    .limit(given.rows);
});

export async function listReviews(caller: Caller, verdict: ReviewVerdict, paging: Paging = {}): Promise<Page<Review>> {
  authorize(caller, "log:read");
  const rows = await readReviews(storeOf(caller.workspace), { verdict, ...placeOf(paging, "key") });
  const page = toPage(rows, paging, ({ at, subjectKey }) => timeCursor(at, subjectKey));
  const reviewerIds = page.items.map((row) => row.reviewerId);
  const names = await staffNames(caller.workspace, reviewerIds);
  const items = page.items.map((row) => ({
    subject: toSubject(row),
    reviewer: names.get(row.reviewerId) ?? row.reviewerId,
    at: row.at.toISOString(),
    note: parseDetail(row.body)?.reason,
  }));
  return { ...page, items };
}

export async function countVerdicts(caller: Caller): Promise<Partial<Record<ReviewVerdict, number>>> {
  authorize(caller, "log:read");
  const rows = await storeOf(caller.workspace)
    .select({ verdict: traceReviews.verdict, count: count() })
    .from(traceReviews)
    .groupBy(traceReviews.verdict);
  return Object.fromEntries(rows.map(({ verdict, count }) => [verdict, count]));
}
