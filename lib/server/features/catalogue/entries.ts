import type { EntryName } from "@/lib/domain/catalogue-edits";
import { isPaused } from "@/lib/server/core/gate/pause";
import type { Settings } from "@/lib/server/core/log/settings";

/** What must be resumed for this entry's calls to run again, if it is paused. */
export function pausedAs(settings: Settings, { tool, operation }: EntryName): EntryName | undefined {
  return [{ tool }, { tool, operation }].find((name) => isPaused(settings, name));
}
