import { desc } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import { DAY_MS } from "@/lib/domain/durations";
import { type Activity, countActivity } from "@/lib/domain/rule-activity";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { Pace } from "@/lib/server/platform/pace";
import { shared } from "@/lib/shared";
import { catalogueInForce } from "./catalogue";
import { recordedIn, type Stretch } from "./history";

export interface RecentActivity {
  /** By `activityKey`. */
  of: Record<string, Activity>;
  /** Set if the count starts later than 30 days ago, because there were too many actions. */
  since?: string;
}

const MOST_ACTIONS = 30_000;

/** A slow count is kept for this many times as long as it took, so that page views cannot keep a node busy. */
const KEPT_FOR = 20;
const QUICK_MS = 500;
const counts = shared("rule activity", () => new Map<string, Promise<RecentActivity>>());

async function count(caller: Caller): Promise<RecentActivity> {
  const catalogue = await catalogueInForce(caller);
  const [cut] = await storeOf(caller.workspace)
    .select({ at: actions.at })
    .from(actions)
    .orderBy(desc(actions.at))
    .offset(MOST_ACTIONS)
    .limit(1);
  const month = new Date(Date.now() - 30 * DAY_MS);
  const since = cut && cut.at > month ? cut.at : undefined;
  const stretch: Stretch = {
    from: since ?? month,
    to: new Date(Date.now() + DAY_MS),
    wants: ({ tool, operation, gated }) => {
      const { kind, rules } = catalogue.find(tool, operation)?.entry ?? {};
      return gated && (kind !== "read" || rules !== undefined);
    },
  };
  const of: RecentActivity["of"] = {};
  for await (const page of recordedIn(caller.workspace, stretch, new Pace())) {
    for (const { action, envelopes } of page)
      countActivity(of, action, envelopes, catalogue.find(action.tool ?? "", action.operation)?.entry);
  }
  return { of, since: since?.toISOString() };
}

/** How often each rule and limit fired at the gate in the last 30 days, and how people then decided. */
export function recentActivity(caller: Caller): Promise<RecentActivity> {
  authorize(caller, "log:read");
  const { logId } = caller.workspace;
  const known = counts.get(logId);
  if (known) return known;
  const started = performance.now();
  const counting = count(caller);
  counts.set(logId, counting);
  const forget = (): boolean => counts.delete(logId);
  counting.then(() => {
    const took = performance.now() - started;
    return took < QUICK_MS ? forget() : setTimeout(forget, took * KEPT_FOR).unref();
  }, forget);
  return counting;
}
