import { and, arrayContains, eq, isNull, lt, lte, or, sql } from "drizzle-orm";
import { union } from "drizzle-orm/pg-core";
import { logHeads } from "@/db/schema/log";
import { deliveries, destinations, escalations } from "@/db/schema/notifications";
import { everyWorkspace, installStore } from "@/db/store";

/** The workspaces in which something is waiting to be planned, escalated or sent. */
export async function withNotificationsDue(): Promise<{ workspaceId: number }[]> {
  const install = installStore();
  const isBehind = or(
    lt(destinations.cursor, logHeads.size),
    and(arrayContains(destinations.topics, ["findings"]), lt(destinations.findingsCursor, logHeads.size)),
  );
  return union(
    install
      .select({ workspaceId: destinations.workspaceId })
      .from(everyWorkspace(destinations))
      .innerJoin(everyWorkspace(logHeads), eq(logHeads.workspaceId, destinations.workspaceId))
      .where(and(isNull(destinations.removedAt), isBehind)),
    install
      .select({ workspaceId: deliveries.workspaceId })
      .from(everyWorkspace(deliveries))
      .where(and(sql`${deliveries.status} = 'pending'`, lte(deliveries.dueAt, sql`now()`))),
    install
      .select({ workspaceId: escalations.workspaceId })
      .from(everyWorkspace(escalations))
      .where(lte(escalations.dueAt, sql`now()`)),
  );
}
