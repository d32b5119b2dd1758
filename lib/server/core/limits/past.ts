import { and, eq, gt, lt, or, type SQL, sql } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { plannedAfresh } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { type Bucket, bucketOf, noTotal, type Total } from "@/lib/domain/limits/buckets";
import { judgeLimits, totalsForRules } from "@/lib/domain/limits/judge";
import type { Limit } from "@/lib/domain/limits/schema";
import type { Situation } from "@/lib/domain/rules";
import type { Workspace } from "@/lib/server/platform/caller";
import { countedAt, inBucket, laneOf, sumOf, UNTIMED } from "./counted";

// Totals at the moment of a reported call, for rules that read them. No lock is held.

const momentOf = (action: Action): number => (action.timed ? (countedAt(action) ?? Date.parse(action.at)) : UNTIMED);

/** By key within a millisecond, so that the order of arrival cannot matter. With no times, only arrival gives an order. */
function cameBefore(action: Action): SQL | undefined {
  if (!action.timed) return and(eq(actions.countedAt, UNTIMED), lt(actions.firstSeq, action.firstSeq));
  const at = momentOf(action);
  return or(lt(actions.countedAt, at), and(eq(actions.countedAt, at), lt(actions.key, action.key)));
}

export async function totalsBefore(
  workspace: Workspace,
  limits: readonly Limit[],
  action: Action,
): Promise<Situation["totals"]> {
  const totals = new Map<Limit, Total>();
  for (const limit of limits) {
    const bucket = bucketOf(limit, action);
    const since = Math.max(momentOf(action) - limit.within_s * 1000, UNTIMED) + 1;
    const question = bucket && { limit, bucket, since, conversationKey: action.conversationKey };
    if (question) totals.set(limit, await sumOf(workspace, question, action.key, cameBefore(action)));
  }
  return totalsForRules(judgeLimits(limits, action, (limit) => totals.get(limit) ?? noTotal()));
}

/** How many threads are judged again for one call that came late: those that followed it soonest. */
const MOST_THREADS = 200;

/** The reported calls whose totals this one is part of. */
export async function countedAfter(workspace: Workspace, limit: Limit, bucket: Bucket, action: Action) {
  const at = momentOf(action);
  const { key, conversationKey, traceKey } = actions;
  return plannedAfresh(workspace)
    .select({ key, conversationKey, traceKey })
    .from(actions)
    .where(
      and(
        inBucket(limit, bucket, laneOf(bucket)),
        gt(actions.countedAt, at - 1),
        lt(actions.countedAt, at + Math.ceil(limit.within_s * 1000)),
        sql`not ${actions.gated}`,
      ),
    )
    .orderBy(actions.countedAt)
    .limit(MOST_THREADS);
}
