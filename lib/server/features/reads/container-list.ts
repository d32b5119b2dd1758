import { and, count, countDistinct, eq, getTableColumns, isNotNull, isNull, min, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { actions, conversations, traces } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, plannedAfresh } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { type Named, named } from "@/lib/domain/named";
import { shownId } from "@/lib/domain/shown-id";
import { conversationIdOf } from "@/lib/server/core/log/read";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { type Paging, toPage } from "@/lib/server/platform/paging";
import {
  byFigure,
  byText,
  isByTime,
  ordering,
  type SortedPaging,
  type SortedPlace,
  type Sorts,
  sortedCursor,
  sortedPlace,
} from "@/lib/server/platform/sorting";
import type { FindingKind, Page, State } from "@/sdk/src/contract";
import { cursorAt } from "./action-list";
import {
  type ContainerValues,
  containerValues,
  linkTo,
  matchingConversations,
  matchingTraces,
  type Table,
} from "./container-filter";
import type { ContainerFilter } from "./filters";

// Conversations and traces: what holds actions.

/** A row's kinds, states and findings come from no more of its actions than this. */
export const MOST_ACTIONS_SUMMED = 5000;
const MOST_KINDS = 50;

type ListValues = ContainerValues & SortedPlace;

async function listValues(caller: Caller, filter: ContainerFilter, paging: SortedPaging): Promise<ListValues> {
  authorize(caller, "log:read");
  return {
    ...sortedPlace(paging, "number"),
    ...(await containerValues(caller.workspace, filter, isByTime(paging.sort))),
  };
}

/** The largest sum that took effect in each conversation, of one kind and in one currency. */
function largestSums() {
  const { conversationKey, kind, paidMinor, paidCurrency, compensatesKey } = actions;
  const sums = query
    .select({ key: conversationKey, figure: byFigure(sql`sum(${paidMinor}::float8)`, paidCurrency).as("figure") })
    .from(actions)
    .where(and(isNotNull(paidMinor), sql`${kind} is distinct from 'read'`))
    .groupBy(conversationKey, kind, paidCurrency, isNull(compensatesKey))
    .as("sums");
  return query
    .select({ key: sql`${sums.key}`.as("summed_key"), figure: sql`max(${sums.figure})`.as("largest_figure") })
    .from(sums)
    .groupBy(sums.key)
    .as("largest");
}

export const CONVERSATION_SORTS: Sorts = {
  amount: sql`largest_figure`,
  customer: byText(conversations.customerId),
};

/** A page of the table, under the table's own name, with what each row's actions come to. */
function summedPage(table: Table, condition: SQL | undefined, given: Shape<ListValues>, sort?: string) {
  const { isPast, order, sortValue } = ordering(CONVERSATION_SORTS, sort, [table.at, table.firstSeq], given);
  const needsSums = sort?.endsWith("amount");
  const largest = largestSums();
  const rows = query
    .select({ ...getTableColumns(table), ...(needsSums && { figure: largest.figure }) })
    .from(table)
    .$dynamic();
  const page = (needsSums ? rows.leftJoin(largest, eq(largest.key, table.key)) : rows)
    .where(and(condition, isPast))
    .orderBy(...order)
    .limit(given.rows);
  const isOwn = eq(linkTo(table), table.key);
  const { key, kind, tool, state, agentId, findingKinds } = actions;
  const own = query
    .select({ key, kind, tool, state, agentId, findingKinds })
    .from(byKey(actions))
    .where(isOwn)
    .limit(MOST_ACTIONS_SUMMED)
    .as("own");
  const changes = sql`filter (where ${own.kind} is distinct from 'read')`;
  const summary = query
    .select({
      summed: countDistinct(own.key).as("summed"),
      kinds: sql<
        string[] | null
      >`array_remove(array_agg(distinct coalesce(${own.kind}, ${own.tool})) ${changes}, null)`.as("kinds"),
      states: sql<State[] | null>`array_agg(distinct ${own.state}) ${changes}`.as("states"),
      findings: sql<FindingKind[] | null>`array_remove(array_agg(distinct finding_kind), null)`.as("findings_held"),
      actor: min(own.agentId).as("actor"),
    })
    .from(own)
    .leftJoin(sql`unnest(${own.findingKinds}) as finding_kind`, sql`true`)
    .as("summary");
  const all = query.select({ count: count() }).from(byKey(actions)).where(isOwn);
  const fields = {
    key: table.key,
    at: table.at,
    firstSeq: table.firstSeq,
    timed: table.timed,
    agent: sql<string | null>`coalesce(${table.agentId}, ${summary.actor})`,
    actions: sql`case when ${summary.summed} < ${MOST_ACTIONS_SUMMED} then ${summary.summed} else ${all} end`.mapWith(
      Number,
    ),
    kinds: sql<string[] | null>`${summary.kinds}[:${sql.raw(`${MOST_KINDS}`)}]`,
    states: summary.states,
    findings: summary.findings,
    sortValue,
  };
  return { page, summary, fields, order };
}

interface ContainerItem {
  /** When it began. Null if no time was recorded. */
  at: string | null;
  agent: string | null;
  actions: number;
  /** Of its actions that are not reads. */
  kinds: string[];
  states: State[];
  findings: FindingKind[];
}

const readConversations = compiledByShape((given: Shape<ListValues>, sort: string | undefined) => {
  const { page, summary, fields, order } = summedPage(conversations, matchingConversations(given), given, sort);
  const { conversationId, customerKey, customerId } = conversations;
  return query
    .select({ ...fields, conversationId, customerKey, customerId })
    .from(page.as("conversations"))
    .crossJoinLateral(summary)
    .orderBy(...order);
});

const readTraces = compiledByShape((given: Shape<ListValues>) => {
  const { page, summary, fields, order } = summedPage(traces, matchingTraces(given), given);
  const { traceId, conversationKey } = traces;
  return query
    .select({ ...fields, traceId, conversationKey, conversationId: conversationIdOf(conversationKey) })
    .from(page.as("traces"))
    .crossJoinLateral(summary)
    .orderBy(...order);
});

type SummedRow = Awaited<ReturnType<typeof readConversations | typeof readTraces>>[number];

const toItem = (row: SummedRow): ContainerItem => ({
  at: row.timed ? row.at.toISOString() : null,
  agent: row.agent,
  actions: row.actions,
  kinds: row.kinds ?? [],
  states: row.states ?? [],
  findings: row.findings ?? [],
});

export interface ConversationItem extends ContainerItem {
  conversation_id: string;
  customer_id: string | null;
}

export async function listConversations(
  caller: Caller,
  filter: ContainerFilter,
  paging: Paging = {},
): Promise<Page<ConversationItem>> {
  const page = await conversationPage(caller, filter, paging);
  return { ...page, items: page.items.map(({ item }) => item) };
}

/** Each item of the API's list, with what else a screen needs of its row. */
export async function conversationPage(
  caller: Caller,
  filter: ContainerFilter,
  paging: SortedPaging,
): Promise<Page<{ item: ConversationItem; key: Key; customer: Named | null }>> {
  const { sort } = paging;
  const rows = await readConversations(plannedAfresh(caller.workspace), await listValues(caller, filter, paging), sort);
  const page = toPage(rows, paging, ({ at, firstSeq, sortValue }) => sortedCursor(sort, at, firstSeq, sortValue));
  const items = page.items.map((row) => ({
    key: row.key,
    customer: named(row.customerId, row.customerKey),
    item: {
      conversation_id: shownId(row.conversationId, row.key),
      customer_id: shownId(row.customerId, row.customerKey),
      ...toItem(row),
    },
  }));
  return { ...page, items };
}

export interface TraceItem extends ContainerItem {
  trace_id: string;
  conversation_id: string | null;
}

export async function listTraces(
  caller: Caller,
  filter: ContainerFilter,
  paging: Paging = {},
): Promise<Page<TraceItem>> {
  const rows = await readTraces(plannedAfresh(caller.workspace), await listValues(caller, filter, paging));
  const page = toPage(rows, paging, cursorAt);
  const items = page.items.map((row) => ({
    trace_id: shownId(row.traceId, row.key),
    conversation_id: shownId(row.conversationId, row.conversationKey),
    ...toItem(row),
  }));
  return { ...page, items };
}
