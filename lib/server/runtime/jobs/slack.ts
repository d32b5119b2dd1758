import { followApp, socketsClosed } from "@/lib/server/features/notifications/slack/sockets";
import type { Job } from "./job";

/** Every node keeps a socket open, so that clicks are answered while another node is down. */
export const job: Job = { everyMs: 1000, everyNode: true, due: async () => [], run: followApp, settled: socketsClosed };
