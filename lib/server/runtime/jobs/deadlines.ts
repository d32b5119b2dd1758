import { sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import { applyDeadlines } from "@/lib/server/core/gate/watch";
import { isBeingFilled } from "@/lib/server/features/sample/filling";
import { currentTime } from "@/lib/server/platform/clock";
import type { Job } from "./job";

const STEP = 200;

/** Puts passed deadlines in the log, for screens and findings. The gate judges them itself, sweep or no sweep. */
export const job: Job = {
  everyMs: 1000,
  async run(caller, stopping) {
    // A sample is written with times in the past, which would expire in mid-story.
    if (await isBeingFilled(caller.workspace)) return;
    for (let more = true; more && !stopping.aborted; ) {
      const due = await sql()<{ key: Key }[]>`
        select key from actions where due_at <= ${currentTime()} and workspace_id + 0 = ${caller.workspace.id}
        order by due_at limit ${STEP}`;
      await Promise.all(due.map(({ key }) => applyDeadlines(caller, key)));
      more = due.length === STEP;
    }
  },
};
