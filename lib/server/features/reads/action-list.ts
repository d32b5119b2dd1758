import { and } from "drizzle-orm";
import type { PgSelect } from "drizzle-orm/pg-core";
import { query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, plannedAfresh, type Store } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { titleOf } from "@/lib/domain/story/phrases";
import { withPaidNote } from "@/lib/domain/took-effect";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { during, type Instants, instantsOf } from "@/lib/server/platform/conditions";
import { newestFirst, type Paging, type Place, placeOf, timeCursor, toPage } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { SUBJECT, type Subject, toSubject } from "../findings/subject";
import {
  extentOf,
  type FacetValues,
  facetsMet,
  facetValues,
  isGiven,
  type RowValues,
  rowMatches,
  rowValues,
} from "./action-filter";
import type { ActionFilter } from "./filters";

export type ListValues = FacetValues & RowValues & Instants & Place;

/** An id's own index leads straight to a few rows, where the index by time would be walked to its end. */
export const actionsFor = (given: Shape<ListValues>): typeof actions =>
  (given.actionKeys ?? given.conversationKeys ?? given.traceKeys ?? given.references) ? byKey(actions) : actions;

/** Narrows a select from `actionsFor` to the newest that match, past the cursor if there is one. */
export function newest<Select extends PgSelect>(select: Select, given: Shape<ListValues>): Select {
  const { isPast, order } = newestFirst(actions.at, actions.firstSeq, given);
  return select
    .where(and(during(actions.at, given), facetsMet(actions, given), rowMatches(given), isPast))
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
    traitSets: (facets.withTraits && traitSets) || undefined,
  };
}

export interface Placed {
  at: Date;
  firstSeq: number;
}

export const cursorAt = ({ at, firstSeq }: Placed): string => timeCursor(at, firstSeq);

/** A page's rows, with one to spare. */
async function readRows<Row>(
  caller: Caller,
  filter: ActionFilter,
  paging: Paging,
  read: (store: Store, values: ListValues) => Promise<Row[]>,
): Promise<Row[]> {
  authorize(caller, "log:read");
  const place = placeOf(paging, "number");
  const span = await spanOf(caller, filter);
  const values = { ...facetValues(filter), ...rowValues(caller.workspace, filter), ...span, ...place };
  return span ? read(plannedAfresh(caller.workspace), values) : [];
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
  read: boolean;
}

const readItems = compiledByShape((given: Shape<ListValues>) => {
  const { kind, target } = actions;
  const fields = { ...SUBJECT, ...PLACED, kind, target };
  return newest(query.select(fields).from(actionsFor(given)).$dynamic(), given);
});

/** For the screen. It reads no event. */
export async function listActions(
  caller: Caller,
  filter: ActionFilter,
  paging: Paging = {},
): Promise<Page<ActionItem>> {
  const page = toPage(await readRows(caller, filter, paging, readItems), paging, cursorAt);
  const items = page.items.map((row) => {
    const subject = toSubject(row);
    const title = titleOf({ ...row, amount: subject.amount }, row.consequence, row.target);
    return { ...subject, label: withPaidNote(title, subject), read: row.kind === "read" };
  });
  return { ...page, items };
}
