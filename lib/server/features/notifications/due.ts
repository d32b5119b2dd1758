import { and, arrayContains, eq, isNull, lt, lte, or, sql } from "drizzle-orm";
import { union } from "drizzle-orm/pg-core";
import { compiled, query } from "@/db/queries";
import { logHeads } from "@/db/schema/log";
import { deliveries, destinations, escalations } from "@/db/schema/notifications";
import { everyWorkspace, installStore } from "@/db/store";

const findDue = compiled(() => {
  const isBehind = or(
    lt(destinations.cursor, logHeads.size),
    and(arrayContains(destinations.topics, ["findings"]), lt(destinations.findingsCursor, logHeads.size)),
  );
  return union(
    query
      .select({ workspaceId: destinations.workspaceId })
      .from(everyWorkspace(destinations))
      .innerJoin(everyWorkspace(logHeads), eq(logHeads.workspaceId, destinations.workspaceId))
      .where(and(isNull(destinations.removedAt), isBehind)),
    query
      .select({ workspaceId: deliveries.workspaceId })
      .from(everyWorkspace(deliveries))
      .where(and(sql`${deliveries.status} = 'pending'`, lte(deliveries.dueAt, sql`now()`))),
    query
      .select({ workspaceId: escalations.workspaceId })
      .from(everyWorkspace(escalations))
      .where(lte(escalations.dueAt, sql`now()`)),
  );
});

/** The workspaces in which something is waiting to be planned, escalated or sent. */
export const withNotificationsDue = (): Promise<{ workspaceId: number }[]> => findDue(installStore(), {});
