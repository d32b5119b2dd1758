import type { Job } from "./job";

export const job: Job = { everyMs: 60_000, async run() {} };
