import { settleDueNotices } from "../finance/notices";
import { deleteOldDrafts } from "../finance/runs";
import { deleteStrandedUploads } from "../finance/uploads";
import type { Job } from "./job";

export const job: Job = {
  everyMs: 60_000,
  async run(caller, stopping) {
    await settleDueNotices(caller, stopping);
    await deleteOldDrafts(caller);
    await deleteStrandedUploads();
  },
};
