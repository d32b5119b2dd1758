import { replayErasures } from "@/lib/server/features/privacy/carry-out";
import { applyRetention } from "@/lib/server/features/privacy/expiry";
import type { Job } from "./job";

export const job: Job = {
  everyMs: 10 * 60_000,
  everyWorkspace: true,
  // Each node keeps its own journal of erasures. Two that apply retention at once take turns under the lock.
  everyNode: true,
  async run(caller, stopping) {
    await replayErasures(caller.workspace);
    await applyRetention(caller, stopping);
  },
};
