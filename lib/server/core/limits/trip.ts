import { storeOf } from "@/db/store";
import { MINUTE_MS } from "@/lib/domain/durations";
import { outcomeOf } from "@/lib/domain/limits/terms";
import { countsFrom, equalPause, pauseFor } from "@/lib/domain/pauses";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { type Settings, withSettings } from "../log/settings";
import { change } from "../write/change";
import { pausesIn, pausesUnderLock, tripPause } from "./pauses";
import { type Changed, findExcess, judgeByLimits, type Stretch } from "./reported";

/** A report that is older than this tells of history, which pauses nothing. */
const LIVE_MS = 5 * MINUTE_MS;

/** Pauses each bucket in which calls that were reported as they happened have passed a limit that pauses. */
async function tripOnReports(workspace: Workspace, settings: Settings, stretches: Stretch[]): Promise<void> {
  const now = Date.parse(currentTime());
  const pauses = pausesIn(settings);
  for (const stretch of stretches) {
    const { limit, bucket, timed, to } = stretch;
    if (outcomeOf(limit) !== "pause" || !timed || to < now - LIVE_MS) continue;
    if (equalPause(pauses, pauseFor(limit, bucket))) continue;
    const floor = countsFrom(pauses, limit, bucket, now - LIVE_MS);
    const range = { from: Math.max(stretch.from, now - LIVE_MS, floor), until: now + LIVE_MS, floor };
    if (!stretch.crowded || !(await findExcess(storeOf(workspace), stretch, range))) continue;
    await change(operator(workspace, "system"), async (book) => {
      const current = await pausesUnderLock(book);
      // Someone may have resumed it meanwhile.
      if (countsFrom(current, limit, bucket, now - LIVE_MS) === floor) tripPause(book, current, limit, bucket);
    });
  }
}

/** Holds calls that have just been stored against the limits. */
export const holdToLimits = (
  workspace: Workspace,
  changed: Changed,
  { history }: { history: boolean },
): Promise<void> =>
  withSettings(workspace, async (settings) => {
    const stretches = await judgeByLimits(workspace, settings.catalogue.limits, changed);
    if (!history) await tripOnReports(workspace, settings, stretches);
  });
