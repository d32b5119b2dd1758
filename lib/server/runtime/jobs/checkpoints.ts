import { watchLog } from "@/lib/server/features/proof/watch";
import { type Job, MORE } from "./job";

export const job: Job = {
  everyMs: 2000,
  everyNode: true,
  run: async ({ workspace }) => (await watchLog(workspace)).isBehind && MORE,
};
