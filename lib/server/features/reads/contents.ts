import { and, isNull, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions, traces } from "@/db/schema/read";
import { oneOf, type Slot } from "@/db/shapes";
import { byKey } from "@/db/store";

// What belongs to a trace or a conversation. Its notes are the events that belong to no action, such as messages.

export type Container = "trace" | "conversation";

/** The subquery is run first and once, and an index then leads from each of its values to the rows. */
export const among = (column: SQLWrapper, subquery: SQLWrapper): SQL => sql`${column} = any(array(${subquery}))`;

/** A condition on `actions`. An action with no trace is a trace of its own. */
export const actionsIn = (container: Container, keys: Slot): SQL =>
  container === "conversation"
    ? oneOf(actions.conversationKey, keys)
    : sql`(${oneOf(actions.traceKey, keys)} or (${oneOf(actions.key, keys)} and ${isNull(actions.traceKey)}))`;

/** The places in the log of the events that meet a condition on one of their keys. */
export const seqsWhere = (condition: SQL | undefined) =>
  query.select({ seq: events.seq }).from(byKey(events)).where(condition);

/** A condition on `events`. A conversation's notes may name only their trace. */
export function notesIn(container: Container, keys: Slot): SQL | undefined {
  if (container === "trace") return and(isNull(events.actionKey), oneOf(events.traceKey, keys));
  const itsTraces = query.select({ key: traces.key }).from(byKey(traces)).where(oneOf(traces.conversationKey, keys));
  return and(isNull(events.actionKey), or(oneOf(events.conversationKey, keys), among(events.traceKey, itsTraces)));
}

export function eventSeqsIn(container: Container, keys: Slot): SQLWrapper {
  const itsActions = query.select({ key: actions.key }).from(byKey(actions)).where(actionsIn(container, keys));
  return sql`${seqsWhere(notesIn(container, keys))} union all ${seqsWhere(among(events.actionKey, itsActions))}`;
}
