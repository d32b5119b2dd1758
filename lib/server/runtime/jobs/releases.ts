import { judgeReleases } from "@/lib/server/features/agents/verdicts";
import { isBeingFilled } from "@/lib/server/features/sample/filling";
import type { Job } from "./job";

export const job: Job = {
  everyMs: 10_000,
  async run(caller) {
    if (!(await isBeingFilled(caller.workspace))) await judgeReleases(caller);
  },
};
