import type { EntryName } from "@/lib/domain/catalogue-edits";
import { pausesOn } from "@/lib/domain/pauses";
import { pausesIn } from "@/lib/server/core/limits/pauses";
import type { Settings } from "@/lib/server/core/log/settings";

/** The entry, if a pause holds all of its calls, whoever makes them. */
export function pausedAs(settings: Settings, { tool, operation }: EntryName): EntryName | undefined {
  const { kind } = settings.catalogue.find(tool, operation)?.entry ?? {};
  const byPeople = pausesIn(settings).inForce.filter(({ limit }) => !limit);
  return pausesOn(byPeople, { tool, operation, kind }).length > 0 ? { tool, operation } : undefined;
}
