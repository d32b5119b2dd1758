import { notify, sendsSettled } from "@/lib/server/features/notifications/notify";
import type { Job } from "./job";

export const job: Job = { everyMs: 500, run: notify, settled: sendsSettled };
