import { count, desc, eq, inArray, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, onlyRow, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actions, conversations } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, plannedAfresh, storeOf } from "@/db/store";
import { addTo } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { CHANGE_OUTCOMES, type Selection } from "@/lib/domain/measures";
import { type ListSummary, rhythmOf } from "@/lib/domain/slots";
import { type Totals, totalsFrom } from "@/lib/domain/totals";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { edgesValue, extentIn, MOST_SUMMED, slotOf, slotsFor } from "@/lib/server/platform/rhythm";
import type { State } from "@/sdk/src/contract";
import { extentOf } from "./action-facets";
import { type ActionValues, actionsFor, actionValues, matchingActions } from "./action-list";
import { type ContainerValues, containerValues, matchingConversations } from "./container-filter";
import type { ActionFilter, ContainerFilter } from "./filters";
import { adderFor, lotsOf } from "./lots";

// The chart and the totals of a whole list, however many pages it has.

type Summing = { edges?: string; most?: number };

/** Finding the newest costs a sort, which a workspace with fewer actions than the bound is spared. */
const boundIn = async ({ workspace }: Caller): Promise<number | undefined> =>
  (await extentOf(workspace, {})).actions < MOST_SUMMED ? undefined : MOST_SUMMED;

const readActionExtent = compiledByShape((given: Shape<ActionValues>) =>
  query.select(extentIn(actions.at)).from(actionsFor(given)).where(matchingActions(given)),
);

const readActionLots = compiledByShape((given: Shape<ActionValues & Summing>) =>
  lotsOf(
    actionsFor(given),
    matchingActions(given),
    given.edges ? slotOf(actions.at, given.edges) : sql<number>`1`,
    given.most,
  ),
);

const UNFOUND = "More actions may name it than have been found.";

function withCaveatOf({ targetIsPartial }: { targetIsPartial?: boolean }, totals: Totals): Totals {
  return targetIsPartial ? { ...totals, caveat: `${totals.caveat ?? ""} ${UNFOUND}`.trim() } : totals;
}

export async function totalsOfActions(caller: Caller, filter: ActionFilter, most = MOST_SUMMED): Promise<Totals> {
  const values = await actionValues(caller, filter);
  if (!values) return totalsFrom([]);
  const lots = await readActionLots(plannedAfresh(caller.workspace), { ...values, most });
  return withCaveatOf(values, (await adderFor(caller, lots, most))(lots));
}

const untimedIn = (groups: { timed: boolean; count: number }[]): number =>
  groups.reduce((sum, { timed, count }) => sum + (timed ? 0 : count), 0);

function seriesOf({ kind, state, isFlagged }: { kind: string | null; state: State; isFlagged: boolean }): string {
  if (kind === "read") return "read";
  const byState = Object.entries<{ rows: Selection }>(CHANGE_OUTCOMES).find(([, { rows }]) =>
    rows.state?.includes(state),
  );
  return isFlagged || !byState ? "finding" : byState[0];
}

/** Its chart's series are the outcomes of changes, as on Home, and `read`. */
export async function summarizeActions(caller: Caller, filter: ActionFilter, zone: string): Promise<ListSummary> {
  const [store, values] = [plannedAfresh(caller.workspace), await actionValues(caller, filter)];
  const slots = values && slotsFor(filter, onlyRow(await readActionExtent(store, values)), zone);
  if (!values || !slots) return {};
  const lots = await readActionLots(store, { ...values, edges: edgesValue(slots), most: await boundIn(caller) });
  const groups = lots.map((lot) => ({ slot: lot.part, series: seriesOf(lot), count: lot.count }));
  return {
    rhythm: rhythmOf(slots, groups, MOST_SUMMED),
    totals: withCaveatOf(values, (await adderFor(caller, lots, MOST_SUMMED))(lots)),
    untimed: untimedIn(lots),
  };
}

const readConversationExtent = compiledByShape((given: Shape<ContainerValues>) =>
  query.select(extentIn(conversations.at)).from(conversations).where(matchingConversations(given)),
);

const readConversationSlots = compiledByShape((given: Shape<ContainerValues & { edges: string }>) => {
  const flagged = query
    .select({ key: actions.conversationKey })
    .from(findings)
    .innerJoin(byKey(actions), eq(actions.key, findings.actionKey))
    .where(eq(findings.holds, true));
  const each = query
    .select({
      slot: slotOf(conversations.at, given.edges).as("slot"),
      isFlagged: sql<boolean>`(${inArray(conversations.key, flagged)}) is true`.as("is_flagged"),
      timed: conversations.timed,
    })
    .from(conversations)
    .where(matchingConversations(given))
    .orderBy(desc(conversations.at))
    .limit(MOST_SUMMED)
    .as("each_conversation");
  const { slot, isFlagged, timed } = each;
  return query.select({ slot, isFlagged, timed, count: count() }).from(each).groupBy(slot, isFlagged, timed);
});

const readConversationLots = compiledByShape((given: Shape<ContainerValues & Summing>) => {
  const listed = query.select({ key: conversations.key }).from(conversations).where(matchingConversations(given));
  return lotsOf(actions, inArray(actions.conversationKey, listed), sql<number>`1`, given.most);
});

/** Its totals are of every action in those conversations. */
export async function summarizeConversations(
  caller: Caller,
  filter: ContainerFilter,
  zone: string,
): Promise<ListSummary> {
  authorize(caller, "log:read");
  const [store, values] = [plannedAfresh(caller.workspace), await containerValues(caller.workspace, filter)];
  const slots = slotsFor(filter, onlyRow(await readConversationExtent(store, values)), zone);
  if (!slots) return {};
  const most = await boundIn(caller);
  const [groups, lots] = await Promise.all([
    readConversationSlots(store, { ...values, edges: edgesValue(slots) }),
    readConversationLots(store, { ...values, most }),
  ]);
  const series = groups.map(({ isFlagged, ...group }) => ({ ...group, series: isFlagged ? "flagged" : "other" }));
  return {
    rhythm: rhythmOf(slots, series, MOST_SUMMED),
    totals: withCaveatOf(values, (await adderFor(caller, lots, MOST_SUMMED))(lots)),
    untimed: untimedIn(groups),
  };
}

const readLotsByConversation = compiled((given: Given<{ keys: Key[]; most: number }>) =>
  lotsOf(byKey(actions), anyOf(actions.conversationKey, given.keys), sql<Key>`${actions.conversationKey}`, given.most),
);

/** For one page of a list. */
export async function totalsByConversation(caller: Caller, keys: Key[]): Promise<(key: Key) => Totals> {
  const lots = await readLotsByConversation(storeOf(caller.workspace), { keys, most: MOST_SUMMED });
  const add = await adderFor(caller, lots, MOST_SUMMED);
  const lotsIn = new Map<Key, typeof lots>();
  for (const lot of lots) addTo(lotsIn, lot.part, lot);
  return (key) => add(lotsIn.get(key) ?? []);
}
