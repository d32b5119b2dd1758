import type { Action } from "@/lib/domain/action";
import { addMs, type Draft, proposalIn } from "@/lib/domain/envelope";
import type { GateCommand } from "@/lib/domain/gate/decide";
import { standingsOn, totalQuestions, trippedBy } from "@/lib/domain/gate/holds";
import { bucketOf, type Call, type TotalQuestion } from "@/lib/domain/limits/buckets";
import type { Limit } from "@/lib/domain/limits/schema";
import { outcomeOf } from "@/lib/domain/limits/terms";
import { currentTime, pretendedTime } from "@/lib/server/platform/clock";
import { holdsIn, pausesIn, tripPause } from "../limits/pauses";
import type { Settings } from "../log/settings";
import type { Book } from "../write/book";

/** The database's clock may be a little behind this node's. A guess that is too late costs one more round trip. */
const CLOCK_SKEW_MS = 20;

/** The totals that the gate will probably ask for, so that they can travel with the lock. */
export const likelyTotals = (settings: Settings, call: Call): TotalQuestion[] =>
  totalQuestions(holdsIn(settings), call, pretendedTime() ?? addMs(currentTime(), -CLOCK_SKEW_MS));

/** Starts the pauses that the logged decisions call for, in the same commit. */
export function tripPauses(book: Book, settings: Settings, logged: readonly Draft[]): void {
  let pauses = pausesIn(settings);
  for (const draft of logged) {
    for (const limit of trippedBy(draft, settings.catalogue.limits)) {
      const entry = draft.event.action_key && book.set.entries.get(draft.event.action_key);
      const action = entry && book.action(entry.key);
      const bucket = action && bucketOf(limit, action);
      const tenant = entry && (entry.row?.tenantId ?? proposalIn(entry.events)?.detail?.tenant_id);
      if (bucket) pauses = tripPause(book, pauses, limit, bucket, bucket.tenantKey ? tenant : undefined);
    }
  }
}

/** The limits that only alert, and that a granted attempt has passed. */
export function alertsAfter(book: Book, command: GateCommand, action: Action): Limit[] {
  const alerts = (limit: Limit): boolean => outcomeOf(limit) === "alert";
  if (command.type !== "begin" || !command.request.call.holds.limits.some(alerts)) return [];
  const standings = standingsOn(book, action, command.request.call);
  return standings.flatMap(({ limit, passed }) => (passed && alerts(limit) ? limit : []));
}
