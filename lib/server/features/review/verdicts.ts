import { and, count, eq, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { traceReviews } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, type Store, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import type { ReviewVerdict } from "@/lib/domain/review";
import { saying } from "@/lib/domain/story/phrases";
import { detailOf, parseDetail } from "@/lib/server/core/log/bounded";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { newestFirst, type Paging, type Place, placeOf, timeCursor, toPage } from "@/lib/server/platform/paging";
import { refuseIfMoved } from "@/lib/server/platform/versions";
import type { Page } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";
import { SUBJECT, type Subject, toSubject } from "../findings/subject";

export interface GivenVerdict {
  verdict: ReviewVerdict;
  note?: string;
  reviewerId: string;
  at: string;
  /** Its place in the log, which is its version. */
  seq: number;
}

/** The version of a trace that has no verdict. */
export const NO_VERDICT = "none";

async function verdictIn(store: Store, subjectKey: Key): Promise<GivenVerdict | undefined> {
  const { verdict, reviewerId, at, seq } = traceReviews;
  const detail = detailOf(seq);
  const [row] = await store
    .select({ verdict, reviewerId, at, seq, body: detail.body })
    .from(traceReviews)
    .leftJoinLateral(detail, sql`true`)
    .where(eq(traceReviews.subjectKey, subjectKey));
  if (!row) return undefined;
  const { body, ...given } = row;
  return { ...given, at: given.at.toISOString(), note: parseDetail(body)?.reason };
}

export function verdictOn(caller: Caller, traceKey: Key): Promise<GivenVerdict | undefined> {
  authorize(caller, "log:read");
  return verdictIn(storeOf(caller.workspace), traceKey);
}

/** Gives a verdict on the trace that holds an action. A later verdict replaces it, and both stay in the log. */
export async function reviewTrace(
  caller: Caller,
  actionId: string,
  verdict: ReviewVerdict,
  note?: string,
  basedOn?: string,
): Promise<void> {
  authorize(caller, "traces:review");
  const key = keysOf(caller.workspace).id(actionId);
  await change(caller, async (book) => {
    await book.load([key]);
    const action = book.action(key);
    if (!action) throw notFound("action");
    const data = { subject_key: action.traceKey ?? key, verdict };
    const earlier = await verdictIn(book.store, data.subject_key);
    await refuseIfMoved(basedOn, earlier?.seq ?? NO_VERDICT, () => ({
      what: earlier
        ? saying(`This trace has just been called ${earlier.verdict}`, earlier.note)
        : "Its verdict is gone.",
      by: earlier?.reviewerId,
      at: earlier?.at,
    }));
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
