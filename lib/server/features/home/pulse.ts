import { count, eq, sql } from "drizzle-orm";
import { compiled, onlyRow, query } from "@/db/queries";
import { logHeads } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { settings } from "@/db/schema/settings";
import { storeOf } from "@/db/store";
import { PAUSES } from "@/lib/server/core/limits/pauses";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { pendingChanges } from "../two-person/requests";

/** What every open page follows. */
export interface Pulse {
  /** How many events the workspace's log holds. */
  size: number;
  /** How many actions await approval, counted up to 1,000, and changes that await a second admin. */
  waiting: number;
  pauseIds: string[];
}

/** The state is written out, since the planner matches a partial index only to its very text. */
export const awaitsApproval = sql`${actions.state} = 'awaiting_approval' and ${actions.gated}`;

const readCounts = compiled(() => {
  const requests = query.select({ key: actions.key }).from(actions).where(awaitsApproval).limit(1000).as("requests");
  const waiting = sql`${query.select({ count: count() }).from(requests)}`.mapWith(Number);
  const paused = query
    .select({ ids: sql`jsonb_path_query_array(${settings.value}, '$.inForce[*].id')` })
    .from(settings)
    .where(eq(settings.name, PAUSES));
  const pauseIds = sql<string[]>`coalesce(${paused}, '[]')`;
  return query.select({ size: logHeads.size, waiting, pauseIds }).from(logHeads);
});

export async function readPulse(caller: Caller): Promise<Pulse> {
  authorize(caller, "log:read");
  const pulse = onlyRow(await readCounts(storeOf(caller.workspace), {}));
  const changes = can(caller, "changes:confirm") ? await pendingChanges(caller) : [];
  return { ...pulse, waiting: pulse.waiting + changes.length };
}
