import { revisits } from "@/db/schema/history";
import { everyWorkspace, installStore } from "@/db/store";
import { takeOverRevisits } from "@/lib/server/core/write/revisit";
import type { Job } from "./job";

/** A process finishes its own commits' revisits. This is for those that it left, by dying or in an outage. */
export const job: Job = {
  everyMs: 5000,
  due: () => installStore().selectDistinct({ workspaceId: revisits.workspaceId }).from(everyWorkspace(revisits)),
  run: ({ workspace }) => takeOverRevisits(workspace),
};
