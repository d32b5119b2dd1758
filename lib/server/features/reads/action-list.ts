import { and, type SQL, sql } from "drizzle-orm";
import type { PgSelect } from "drizzle-orm/pg-core";
import { query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, plannedAfresh, type Store } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { type Named, named } from "@/lib/domain/named";
import { titleOf } from "@/lib/domain/story/phrases";
import { withPaidNote } from "@/lib/domain/took-effect";
import { countedCurrency } from "@/lib/server/core/limits/counted";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { during, type Instants, instantsOf } from "@/lib/server/platform/conditions";
import { type Paging, timeCursor, toPage } from "@/lib/server/platform/paging";
import {
  byFigure,
  byText,
  isByTime,
  type Ordering,
  ordering,
  type SortedPaging,
  type SortedPlace,
  type Sorts,
  sortedCursor,
  sortedPlace,
} from "@/lib/server/platform/sorting";
import type { Page } from "@/sdk/src/contract";
import { ITS_CUSTOMER, releaseOf, SUBJECT, type Subject, toSubject } from "../findings/subject";
import { extentOf, type FacetValues, facetsMet, facetValues } from "./action-facets";
import { isGiven, type RowValues, rowMatches, rowValues } from "./action-filter";
import { among } from "./contents";
import type { ActionFilter } from "./filters";

export type ActionValues = FacetValues & RowValues & Instants;
export type ListValues = ActionValues & SortedPlace;

/** An id's own index leads straight to a few rows, where the index by time would be walked to its end. */
export function actionsFor(given: Shape<ActionValues>): typeof actions {
  const { actionKeys, conversationKeys, traceKeys, references, aboutKey } = given;
  return (actionKeys ?? conversationKeys ?? traceKeys ?? references ?? aboutKey) ? byKey(actions) : actions;
}

export const matchingActions = (given: Shape<ActionValues>): SQL | undefined =>
  and(during(actions.at, given), facetsMet(actions, given), rowMatches(given));

export const ACTION_SORTS: Sorts = {
  state: actions.state,
  amount: byFigure(sql`coalesce(${actions.paidMinor}, ${actions.amountMinor})`, countedCurrency),
  customer: byText(ITS_CUSTOMER.customerId),
  target: byText(actions.target),
  agent: byText(releaseOf(actions)),
  tool: byText(sql`${actions.tool} || coalesce('.' || ${actions.operation}, '')`),
  attempts: actions.attempts,
};

const orderingOf = (given: Shape<ListValues>, sort?: string): Ordering =>
  ordering(ACTION_SORTS, sort, [actions.at, actions.firstSeq], given);

/** Narrows a select from `actionsFor` to the first that match, past the cursor if there is one. */
export function newest<Select extends PgSelect>(select: Select, given: Shape<ListValues>, sort?: string): Select {
  const { isPast, order } = orderingOf(given, sort);
  return select
    .where(and(matchingActions(given), isPast))
    .orderBy(...order)
    .limit(given.rows);
}

/** The filter's span, cut to the days on which its facets occur. That spares a retired tool a walk through all since. */
async function spanOf({ workspace }: Caller, filter: ActionFilter): Promise<(Instants & FacetValues) | undefined> {
  const [asked, facets] = [instantsOf(filter), facetValues(filter)];
  if (!isGiven(facets)) return asked;
  const { from, to, traitSets } = await extentOf(workspace, facets);
  if (from === null || to === null) return undefined;
  const { since, before } = instantsOf({ from, to });
  return {
    since: asked.since && since && asked.since > since ? asked.since : since,
    before: asked.before && before && asked.before < before ? asked.before : before,
    traitSets: (facets.isRare && traitSets) || undefined,
  };
}

export interface Placed {
  at: Date;
  firstSeq: number;
}

export const cursorAt = ({ at, firstSeq }: Placed): string => timeCursor(at, firstSeq);

/** A filter as the values of a query. Undefined if the roll-up knows that nothing matches. */
export async function actionValues(caller: Caller, filter: ActionFilter): Promise<ActionValues | undefined> {
  authorize(caller, "log:read");
  const span = await spanOf(caller, filter);
  return span && { ...facetValues(filter), ...(await rowValues(caller.workspace, filter)), ...span };
}

/** A page's rows, with one to spare. */
async function readRows<Row>(
  caller: Caller,
  filter: ActionFilter,
  paging: SortedPaging,
  read: (store: Store, values: ListValues) => Promise<Row[]>,
): Promise<Row[]> {
  const values = await actionValues(caller, filter);
  const place = sortedPlace(paging, "number");
  return values ? read(plannedAfresh(caller.workspace), { ...values, ...place }) : [];
}

const PLACED = { at: actions.at, firstSeq: actions.firstSeq };

const readKeys = compiledByShape((given: Shape<ListValues>) =>
  newest(
    query
      .select({ ...PLACED, key: actions.key })
      .from(actionsFor(given))
      .$dynamic(),
    given,
  ),
);

export const readActionKeys = (
  caller: Caller,
  filter: ActionFilter,
  paging: Paging,
): Promise<(Placed & { key: Key })[]> => readRows(caller, filter, paging, readKeys);

export interface ActionItem extends Subject {
  kind: string | null;
  target: Named | null;
  /** It has a standing effect, so its amount is in the totals. */
  tookEffect: boolean;
}

const readItems = compiledByShape((given: Shape<ListValues>, sort: string | undefined) => {
  const { kind, target, targetKey, standingEffects } = actions;
  const { sortValue, order } = orderingOf(given, sort);
  const fields = { ...SUBJECT, ...PLACED, kind, target, targetKey, standingEffects, sortValue };
  if (isByTime(sort)) return newest(query.select(fields).from(actionsFor(given)).$dynamic(), given, sort);
  // Every match is sorted, so only the keys are, and the rest is read for one page.
  const keys = newest(query.select({ key: actions.key }).from(actionsFor(given)).$dynamic(), given, sort);
  return query
    .select(fields)
    .from(byKey(actions))
    .where(among(actions.key, keys))
    .orderBy(...order)
    .$dynamic();
});

/** For the screen. It reads no event. */
export async function listActions(
  caller: Caller,
  filter: ActionFilter,
  paging: SortedPaging = {},
): Promise<Page<ActionItem>> {
  const { sort } = paging;
  const rows = await readRows(caller, filter, paging, (store, values) => readItems(store, values, sort));
  const page = toPage(rows, paging, ({ at, firstSeq, sortValue }) => sortedCursor(sort, at, firstSeq, sortValue));
  const items = page.items.map((row) => {
    const subject = toSubject(row);
    const title = titleOf({ ...row, amount: subject.amount }, row.consequence, row.target);
    return {
      ...subject,
      label: withPaidNote(title, subject),
      kind: row.kind,
      target: named(row.target, row.targetKey),
      tookEffect: row.standingEffects > 0,
    };
  });
  return { ...page, items };
}
