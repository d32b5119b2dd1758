import { eq, gt, sql } from "drizzle-orm";
import { compiled, query } from "@/db/queries";
import { logHeads } from "@/db/schema/log";
import { searchCursors } from "@/db/schema/search";
import { everyWorkspace, installStore } from "@/db/store";
import { catchUp, indexProgress } from "@/lib/server/features/search/index-maintenance";
import type { Job } from "./job";

/** A log that grew by this much since the last run is taking a burst, which needs the processor more than search. */
const BURST_EVENTS = 1000;
const LONGEST_LAG = 50_000;
/** One workspace's backlog must not keep the others waiting. */
const TURN_MS = 5000;

const lastSizes = new Map<number, number>();

const findBehind = compiled(() =>
  query
    .select({ workspaceId: logHeads.workspaceId })
    .from(everyWorkspace(logHeads))
    .leftJoin(everyWorkspace(searchCursors), eq(searchCursors.workspaceId, logHeads.workspaceId))
    .where(gt(logHeads.size, sql`coalesce(${searchCursors.indexed}, 0)`)),
);

export const job: Job = {
  everyMs: 1000,
  due: () => findBehind(installStore(), {}),
  async run({ workspace }, signal) {
    const { size, lag } = await indexProgress(workspace);
    const growth = size - (lastSizes.get(workspace.id) ?? size);
    lastSizes.set(workspace.id, size);
    if (lag <= 0 || (growth > BURST_EVENTS && lag < LONGEST_LAG)) return;
    await catchUp(workspace, { signal: AbortSignal.any([signal, AbortSignal.timeout(TURN_MS)]) });
  },
};
