import { notify } from "../notifications/notify";
import type { Job } from "./job";

export const job: Job = { everyMs: 500, run: notify };
