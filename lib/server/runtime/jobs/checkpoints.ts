import { watchLog } from "@/lib/server/features/proof/watch";
import type { Job } from "./job";

export const job: Job = { everyMs: 2000, everyNode: true, run: ({ workspace }) => watchLog(workspace) };
