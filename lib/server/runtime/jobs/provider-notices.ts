import { settleDueNotices } from "@/lib/server/features/finance/notices";
import { postLedger } from "@/lib/server/features/finance/posting";
import { deleteOldDrafts } from "@/lib/server/features/finance/runs";
import { deleteStrandedUploads } from "@/lib/server/features/finance/uploads";
import type { Job } from "./job";

export const job: Job = {
  everyMs: 60_000,
  everyWorkspace: true,
  async run(caller, stopping) {
    await settleDueNotices(caller, stopping);
    await postLedger(caller, stopping);
    await deleteOldDrafts(caller);
    await deleteStrandedUploads();
  },
};
