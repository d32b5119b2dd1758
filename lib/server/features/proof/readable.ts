import { and, desc, eq, ne, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { details, events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { byKey, sifting } from "@/db/store";
import type { Detail } from "@/lib/domain/envelope";

/** The detail of the event in `events`. */
export const bodyOfEvent = query.select({ body: details.body }).from(details).where(eq(details.seq, events.seq));

/** As the write path fills it: from the gate's proposal, or else from the first detail that has the field. */
function told(field: keyof Detail): SQL {
  const isProposal = sql`(${and(eq(events.eventType, "action.proposed"), ne(events.source, "reported"))})`;
  const value = sql`${bodyOfEvent}::json ->> ${field}::text`;
  return sql`${query
    .select({ value })
    .from(byKey(events))
    .where(and(eq(events.actionKey, actions.key), sql`${value} <> ''`))
    .orderBy(desc(isProposal), sifting(events.seq))
    .limit(1)}`;
}

/** What the readable columns of the row in `actions` should hold, going by the detail that remains. */
export const READABLE_COLUMNS = {
  actionId: told("action_id"),
  customerId: told("customer_id"),
  tenantId: told("tenant_id"),
  target: told("target"),
  consequence: told("consequence"),
};
