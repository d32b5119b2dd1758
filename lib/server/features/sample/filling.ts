import { settingsOf } from "@/lib/server/core/log/settings";
import type { Workspace } from "@/lib/server/platform/caller";

/** True while the month is being played, and for good if that was cut short. */
export const FILLING = "sample_filling";

/** Its requests are backdated, so a sweep at the real time would expire them before their approvers could answer. */
export async function isBeingFilled(workspace: Workspace): Promise<boolean> {
  return workspace.sample && (await settingsOf(workspace)).values[FILLING] === true;
}
