import { withNotificationsDue } from "@/lib/server/features/notifications/due";
import { notify, sendsSettled } from "@/lib/server/features/notifications/notify";
import type { Job } from "./job";

export const job: Job = { everyMs: 500, due: withNotificationsDue, run: notify, settled: sendsSettled };
