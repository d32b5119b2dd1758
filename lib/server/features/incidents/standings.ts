import { and, count, eq, inArray, isNotNull, isNull, max, or, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { query } from "@/db/queries";
import { incidentMarks } from "@/db/schema/incidents";
import { actions, conversations } from "@/db/schema/read";
import { oneOf, type Shape, type Slot } from "@/db/shapes";
import { byKey } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import type { ActionStanding, CustomerStanding } from "@/lib/domain/incidents/model";
import type { Workspace } from "@/lib/server/platform/caller";
import { ITS_CUSTOMER } from "../findings/subject";
import { among } from "../reads/contents";
import { AFFECTS, type IncidentSet, type IncidentValues, incidentValues, inIncident } from "../reads/incident-set";

// How each of an incident's actions and customers stands, as parts of queries.

/** An incident, or one that is not opened yet and so has no marks. */
export interface Scoped {
  id?: string;
  set: IncidentSet;
}

export type Values = IncidentValues & { id: string };

export const valuesOf = async (workspace: Workspace, { id = "", set }: Scoped): Promise<Values> => ({
  id,
  ...(await incidentValues(workspace, set)),
});

export const isMember = (given: Shape<Values>): SQL | undefined => and(inIncident(given), AFFECTS);

const correction = alias(actions, "correction");

/** The actions that another has compensated. Corrections are few and have their own index, so they are read once. */
const compensated = query
  .select({ key: correction.compensatesKey })
  .from(correction)
  .where(and(isNotNull(correction.compensatesKey), inArray(correction.state, ["completed", "reconciled"])));

/** The record itself shows it corrected, whatever anyone has marked. */
export const isUndone = sql<boolean>`(${actions.state} = 'reversed' or ${actions.key} in ${compensated})`;

/** Join it to `actions` on `marksAction`. */
export const actionMark = alias(incidentMarks, "action_mark");

export const marksAction = ({ id }: Shape<Values>): SQL | undefined =>
  and(eq(actionMark.incidentId, id), eq(actionMark.subject, "action"), eq(actionMark.key, actions.key));

export const actionStanding = sql<ActionStanding>`case when ${isUndone} then 'corrected' else coalesce(${actionMark.mark}, 'open') end`;

/** A grouping by an expression with parameters can name it only by its place. */
export const FIRST_COLUMN = sql`1`;

/** `ITS_CUSTOMER` the other way round, so that indexes lead from customers to their actions. */
export function isOfCustomers(keys: Slot): SQL | undefined {
  const theirs = query
    .select({ key: conversations.key })
    .from(byKey(conversations))
    .where(oneOf(conversations.customerKey, keys));
  return or(oneOf(actions.customerKey, keys), and(isNull(actions.customerKey), among(actions.conversationKey, theirs)));
}

/** One row for each customer, or for each of `keys`, with how they stand. */
export function customersIn(given: Shape<Values>, keys?: Slot) {
  const theirs = query
    .select({
      key: sql<Key>`${ITS_CUSTOMER.customerKey}`.as("customer_key"),
      actions: count().as("their_actions"),
      harmless: sql<boolean>`bool_and(${actionMark.mark} is not distinct from 'no_harm')`.as("harmless"),
      lastSeq: max(actions.firstSeq).as("their_last_seq"),
    })
    .from(actions)
    .leftJoin(actionMark, marksAction(given))
    .where(and(isMember(given), keys && isOfCustomers(keys)))
    .groupBy(FIRST_COLUMN)
    .as("theirs");
  const { incidentId, subject, key, seq } = incidentMarks;
  // Whoever was told before their latest action was recorded has not heard of that one.
  const standing = sql<CustomerStanding>`case when ${seq} > ${theirs.lastSeq} then 'told'
    when ${theirs.harmless} then 'no_harm' else 'open' end`;
  return query
    .select({
      key: theirs.key,
      actions: theirs.actions,
      lastSeq: theirs.lastSeq,
      standing: standing.as("standing"),
      step: sql<number | null>`${seq}`.mapWith(Number).as("step"),
    })
    .from(theirs)
    .leftJoin(incidentMarks, and(eq(incidentId, given.id), eq(subject, "customer"), eq(key, theirs.key)))
    .where(isNotNull(theirs.key))
    .as("customers");
}
