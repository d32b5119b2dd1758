import { count, sql } from "drizzle-orm";
import { compiled, onlyRow, query } from "@/db/queries";
import { logHeads } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { pendingChanges } from "../two-person/requests";

/** What every open page follows. */
export interface Pulse {
  /** How many events the workspace's log holds. */
  size: number;
  /** How many actions await approval, counted up to 1,000, and changes that await a second admin. */
  waiting: number;
}

/** The state is written out, since the planner matches a partial index only to its very text. */
export const awaitsApproval = sql`${actions.state} = 'awaiting_approval' and ${actions.gated}`;

const readCounts = compiled(() => {
  const requests = query.select({ key: actions.key }).from(actions).where(awaitsApproval).limit(1000).as("requests");
  const waiting = sql`${query.select({ count: count() }).from(requests)}`.mapWith(Number);
  return query.select({ size: logHeads.size, waiting }).from(logHeads);
});

export async function readPulse(caller: Caller): Promise<Pulse> {
  authorize(caller, "log:read");
  const pulse = onlyRow(await readCounts(storeOf(caller.workspace), {}));
  const changes = can(caller, "changes:confirm") ? await pendingChanges(caller) : [];
  return { size: pulse.size, waiting: pulse.waiting + changes.length };
}
