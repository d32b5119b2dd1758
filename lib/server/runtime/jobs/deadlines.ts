import { lte, type SQL, sql } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { byKey, everyWorkspace, installStore, storeOf } from "@/db/store";
import { applyDeadlines } from "@/lib/server/core/gate/watch";
import { isBeingFilled } from "@/lib/server/features/sample/filling";
import { pretendedTime } from "@/lib/server/platform/clock";
import type { Job } from "./job";

const STEP = 200;

/** By the database's clock, as the gate goes by it. */
const isDue = (): SQL => lte(actions.dueAt, sql`coalesce(${pretendedTime() ?? null}::timestamptz, now())`);

/** Puts passed deadlines in the log, for screens and findings. The gate judges them itself, sweep or no sweep. */
export const job: Job = {
  everyMs: 1000,
  due: () =>
    installStore().selectDistinct({ workspaceId: actions.workspaceId }).from(everyWorkspace(actions)).where(isDue()),
  async run(caller, stopping) {
    // A sample is written with times in the past, which would expire in mid-story.
    if (await isBeingFilled(caller.workspace)) return;
    for (let more = true; more && !stopping.aborted; ) {
      const due = await storeOf(caller.workspace)
        .select({ key: actions.key })
        .from(byKey(actions))
        .where(isDue())
        .orderBy(actions.dueAt)
        .limit(STEP);
      await Promise.all(due.map(({ key }) => applyDeadlines(caller, key)));
      more = due.length === STEP;
    }
  },
};
