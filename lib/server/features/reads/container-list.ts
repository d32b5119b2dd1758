import { and, asc, count, countDistinct, eq, exists, isNull, min, or, type SQL, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions, conversations, traces } from "@/db/schema/read";
import { compiledByShape, oneOf, type Shape } from "@/db/shapes";
import { byKey, plannedAfresh, storeOf } from "@/db/store";
import { valueAt } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import { detailOf } from "@/lib/server/core/log/bounded";
import { envelopeField } from "@/lib/server/core/log/fields";
import { conversationIdOf } from "@/lib/server/core/log/read";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { during, instantsOf } from "@/lib/server/platform/conditions";
import { mapped } from "@/lib/server/platform/filters";
import { keysOf } from "@/lib/server/platform/keys";
import { newestFirst, type Paging, placeOf, toPage } from "@/lib/server/platform/paging";
import type { FindingKind, Page, State } from "@/sdk/src/contract";
import { extentOf, type FacetValues, facetsMet, isGiven, rowMatches } from "./action-filter";
import { cursorAt } from "./action-list";
import { among } from "./contents";
import type { ContainerFilter } from "./filters";

// Conversations and traces: what holds actions.

/** A row's kinds, states and findings come from no more of its actions than this. */
export const MOST_ACTIONS_SUMMED = 5000;
const MOST_KINDS = 50;
const MOST_GATHERED = 2000;

type Table = typeof conversations | typeof traces;

const linkTo = (table: Table) => (table === traces ? actions.traceKey : actions.conversationKey);

export function idValues(workspace: Workspace, filter: ContainerFilter) {
  const { id } = keysOf(workspace);
  return {
    ...instantsOf(filter),
    conversationKeys: mapped(filter.conversation_id, id),
    traceKeys: mapped(filter.trace_id, id),
    customerKeys: mapped(filter.customer_id, id),
  };
}
export type IdValues = ReturnType<typeof idValues>;

/** A common facet fills a page from the newest rows. Beside a finding it may seldom do so, and the planner decides. */
async function listValues({ workspace }: Caller, filter: ContainerFilter, paging: Paging) {
  const { state, kind, tool, agent, finding } = filter;
  const isCommon = async (facets: FacetValues): Promise<boolean> =>
    isGiven(facets) && (await extentOf(workspace, facets)).actions > MOST_GATHERED;
  const place = placeOf(paging, "number");
  const [callIsCommon, agentIsCommon] = await Promise.all([
    !finding && isCommon({ state, kind, tool }),
    isCommon({ agent }),
  ]);
  return { ...idValues(workspace, filter), ...place, state, kind, tool, agent, finding, callIsCommon, agentIsCommon };
}
type ListValues = Awaited<ReturnType<typeof listValues>>;

const ownActions = (table: Table, condition: SQL | undefined, source: typeof actions) =>
  query
    .select({ key: actions.key })
    .from(source)
    .where(and(eq(linkTo(table), table.key), condition));

/** One of its actions has these facets. If they are common, the planner may not gather all such actions first. */
const hasFacets = (table: Table, condition: SQL | undefined, areCommon: boolean): SQL | undefined =>
  condition &&
  (areCommon
    ? sql`exists (${ownActions(table, condition, byKey(actions))} offset 0)`
    : exists(ownActions(table, condition, actions)));

/** One of its actions meets a condition that leads to it by a key. */
const hasAction = (table: Table, condition: SQL | undefined): SQL | undefined =>
  condition && exists(ownActions(table, condition, byKey(actions)));

/** Nearly every conversation has a read that completed, which says nothing of how it ended. */
const tellsTheOutcome = sql`(${actions.state} <> 'completed' or ${actions.kind} is distinct from 'read')`;

function actionsMatch(table: Table, given: Shape<ListValues>): SQL | undefined {
  const { state, kind, tool, agent, finding } = given;
  const call = and(facetsMet(actions, { state, kind, tool }), kind || tool ? undefined : state && tellsTheOutcome);
  return and(
    hasFacets(table, call, given.callIsCommon),
    hasAction(table, rowMatches({ finding })),
    or(oneOf(table.agentId, agent), hasFacets(table, facetsMet(actions, { agent }), given.agentIsCommon)),
  );
}

export function conversationMatches(given: Shape<IdValues>): SQL | undefined {
  const { traceKeys } = given;
  const ofTraces = query
    .select({ key: traces.conversationKey })
    .from(byKey(traces))
    .where(oneOf(traces.key, traceKeys));
  return and(
    during(conversations.at, given),
    oneOf(conversations.key, given.conversationKeys),
    oneOf(conversations.customerKey, given.customerKeys),
    traceKeys && among(conversations.key, ofTraces),
  );
}

const traceMatches = (given: Shape<IdValues>): SQL | undefined =>
  and(
    during(traces.at, given),
    oneOf(traces.key, given.traceKeys),
    oneOf(traces.conversationKey, given.conversationKeys),
    hasAction(traces, rowMatches({ customerKeys: given.customerKeys })),
  );

/** A page of the table, under the table's own name, with what each row's actions come to. */
function summedPage(table: Table, condition: SQL | undefined, given: Shape<ListValues>) {
  const { isPast, order } = newestFirst(table.at, table.firstSeq, given);
  const page = query
    .select()
    .from(table)
    .where(and(condition, actionsMatch(table, given), isPast))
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

const readConversations = compiledByShape((given: Shape<ListValues>) => {
  const { page, summary, fields, order } = summedPage(conversations, conversationMatches(given), given);
  const { conversationId, customerKey, customerId } = conversations;
  return query
    .select({ ...fields, conversationId, customerKey, customerId })
    .from(page.as("conversations"))
    .crossJoinLateral(summary)
    .orderBy(...order);
});

const readTraces = compiledByShape((given: Shape<ListValues>) => {
  const { page, summary, fields, order } = summedPage(traces, traceMatches(given), given);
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
  authorize(caller, "log:read");
  const rows = await readConversations(plannedAfresh(caller.workspace), await listValues(caller, filter, paging));
  const page = toPage(rows, paging, cursorAt);
  const items = page.items.map((row) => ({
    conversation_id: shownId(row.conversationId, row.key),
    customer_id: shownId(row.customerId, row.customerKey),
    ...toItem(row),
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
  authorize(caller, "log:read");
  const rows = await readTraces(plannedAfresh(caller.workspace), await listValues(caller, filter, paging));
  const page = toPage(rows, paging, cursorAt);
  const items = page.items.map((row) => ({
    trace_id: shownId(row.traceId, row.key),
    conversation_id: shownId(row.conversationId, row.conversationKey),
    ...toItem(row),
  }));
  return { ...page, items };
}

const readOpenings = compiled((given: Given<{ keys: Key[] }>) => {
  const messages = query
    .select({ seq: events.seq, envelope: events.envelope })
    .from(byKey(events))
    .where(
      and(
        eq(events.conversationKey, sql`wanted.key`),
        isNull(events.actionKey),
        sql`${events.eventType} = 'message.recorded'`,
      ),
    )
    .orderBy(asc(events.seq))
    .limit(MOST_ACTIONS_SUMMED)
    .as("messages");
  // In order already, so only the envelopes up to the customer's first are parsed.
  const first = query
    .select({ seq: messages.seq })
    .from(messages)
    .where(eq(envelopeField("role", messages), "customer"))
    .orderBy(asc(messages.seq))
    .limit(1)
    .as("first");
  const detail = detailOf(first.seq);
  return query
    .select({ key: sql<Key>`wanted.key`, text: sql<string | null>`left(${detail.body}::json ->> 'text', 160)` })
    .from(sql`unnest(${given.keys}::text[]) as wanted (key)`)
    .crossJoinLateral(first)
    .crossJoinLateral(detail);
});

/** The start of each conversation's first message from the customer, by conversation id. For one page of a list. */
export async function openingLines(caller: Caller, conversationIds: string[]): Promise<Map<string, string>> {
  authorize(caller, "log:read");
  const keys = conversationIds.map(keysOf(caller.workspace).id);
  const rows = await readOpenings(storeOf(caller.workspace), { keys });
  const texts = new Map(rows.map(({ key, text }) => [key, text]));
  return new Map(
    conversationIds.flatMap((id, index) => {
      const text = valueAt(texts, keys[index]);
      return text ? [[id, text]] : [];
    }),
  );
}
