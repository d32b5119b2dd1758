import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import { countFacets, type Facets, type Group } from "@/lib/domain/facets";
import { shownId } from "@/lib/domain/shown-id";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { allOf, type Condition, during, plannedForItsValues } from "@/lib/server/platform/conditions";
import { keysOf } from "@/lib/server/platform/keys";
import type { Paging } from "@/lib/server/platform/paging";
import type { FindingKind, Page, State } from "@/sdk/src/contract";
import { extentOf, facetConditions, rowConditions } from "./action-list";
import type { ContainerFilter } from "./filters";
import { type Placed, pageOfRows, toPage } from "./paging";

// Conversations and traces: what holds actions. In the queries, either one is the row `c`.

const MOST_COUNTED = 1000;
const MOST_ACTIONS_SUMMED = 5000;
const MOST_GATHERED = 2000;

type Link = "conversation_key" | "trace_key";

/** One of its actions meets the conditions. With `oneByOne`, the planner may not gather all such actions first. */
function hasAction({ workspace }: Caller, link: Link, conditions: Condition[], oneByOne = false): Condition {
  const db = sql();
  return (
    conditions.length > 0 &&
    db`exists (select from actions a where a.${db(link)} = c.key and a.workspace_id = ${workspace.id}
      and ${allOf(conditions)} ${oneByOne ? db`offset 0` : db``})`
  );
}

/** Each facet may be met by another of its actions. */
async function facetsMet(caller: Caller, link: Link, filter: ContainerFilter): Promise<Condition[]> {
  const { state, kind, tool, agent, finding } = filter;
  const isAlone = [state, kind, tool, finding].filter(Boolean).length === 1;
  // A common value fills a page from the newest rows. Two common ones may seldom meet, so the planner decides those.
  const isCommon = async (facet: ContainerFilter): Promise<boolean> =>
    (await extentOf(caller, facetConditions(facet))).actions > MOST_GATHERED;
  const oneByOne = isAlone && !finding && (await isCommon({ state, kind, tool }));
  const agentActed = agent && hasAction(caller, link, facetConditions({ agent }), await isCommon({ agent }));
  return [
    ...[{ state }, { kind }, { tool }].map((one) => hasAction(caller, link, facetConditions(one), oneByOne)),
    hasAction(caller, link, rowConditions(caller, { finding })),
    agent && agentActed && sql()`(c.agent_id = any(${agent}::text[]) or ${agentActed})`,
  ];
}

function conversationsWhere({ workspace }: Caller, filter: ContainerFilter): Fragment {
  const db = sql();
  const { id } = keysOf(workspace);
  const { conversation_id: conversationId, trace_id: traceId, customer_id: customerId } = filter;
  return db`from conversations c where c.workspace_id = ${workspace.id} and ${allOf([
    during(db`c.at`, filter),
    conversationId !== undefined && db`c.key = ${id(conversationId)}`,
    customerId !== undefined && db`c.customer_key = ${id(customerId)}`,
    traceId !== undefined && db`c.key = (select conversation_key from traces where key = ${id(traceId)} limit 1)`,
  ])}`;
}

interface Summary {
  actions: number;
  /** Of its actions that are not reads. */
  kinds: string[];
  states: State[];
  findings: FindingKind[];
}

const summaryOf = (link: Link): Fragment => sql()`left join lateral (
  select count(distinct a.key) as actions,
    array_remove(array_agg(distinct coalesce(a.kind, a.tool)) filter (where a.kind is distinct from 'read'), null) as kinds,
    array_agg(distinct a.state) filter (where a.kind is distinct from 'read') as states,
    array_remove(array_agg(distinct finding), null) as findings,
    min(a.agent_id) as actor
  from (select * from actions a where a.${sql()(link)} = c.key and a.workspace_id + 0 = c.workspace_id limit ${MOST_ACTIONS_SUMMED}) a
  left join lateral unnest(a.finding_kinds) finding on true
) summary on true`;

interface ContainerRow extends Placed, Record<"kinds" | "states" | "findings", string[] | null> {
  key: Key;
  timed: boolean;
  actions: number;
  agentId: string | null;
  actor: string | null;
  conversationId: string | null;
}

interface ContainerItem extends Summary {
  /** When it began. Null if no time was recorded. */
  at: string | null;
  agent: string | null;
}

const toItem = (row: ContainerRow): ContainerItem => ({
  at: row.timed ? row.at.toISOString() : null,
  agent: row.agentId ?? row.actor,
  actions: row.actions,
  kinds: row.kinds ?? [],
  states: (row.states ?? []) as State[],
  findings: (row.findings ?? []) as FindingKind[],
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
  const db = sql();
  const rows = await plannedForItsValues(db<(ContainerRow & { customerKey: Key | null; customerId: string | null })[]>`
    select * from (
      select c.* ${conversationsWhere(caller, filter)} and ${allOf(await facetsMet(caller, "conversation_key", filter))}
      ${pageOfRows(db`c`, paging)}
    ) c ${summaryOf("conversation_key")} order by c.at desc, c.first_seq desc`);
  const page = toPage(rows, paging);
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
  const db = sql();
  const { id } = keysOf(caller.workspace);
  const { conversation_id: conversationId, trace_id: traceId, customer_id } = filter;
  const conditions = [
    during(db`c.at`, filter),
    traceId !== undefined && db`c.key = ${id(traceId)}`,
    conversationId !== undefined && db`c.conversation_key = ${id(conversationId)}`,
    hasAction(caller, "trace_key", rowConditions(caller, { customer_id })),
    ...(await facetsMet(caller, "trace_key", filter)),
  ];
  const rows = await plannedForItsValues(db<(ContainerRow & { traceId: string | null; conversationKey: Key | null })[]>`
    select *, (select conversation_id from conversations where key = c.conversation_key limit 1)
    from (
      select c.* from traces c where c.workspace_id = ${caller.workspace.id} and ${allOf(conditions)} ${pageOfRows(db`c`, paging)}
    ) c ${summaryOf("trace_key")} order by c.at desc, c.first_seq desc`);
  const page = toPage(rows, paging);
  const items = page.items.map((row) => ({
    trace_id: shownId(row.traceId, row.key),
    conversation_id: shownId(row.conversationId, row.conversationKey),
    ...toItem(row),
  }));
  return { ...page, items };
}

/** Counted among the newest conversations, since no roll-up holds them. */
export async function conversationFacets(caller: Caller, filter: ContainerFilter): Promise<Facets> {
  authorize(caller, "log:read");
  const db = sql();
  const distinct = (value: Fragment): Fragment => db`array_remove(array_agg(distinct ${value}), null)`;
  const rows = await db<(Group["values"] & { count: number })[]>`
    select state, kind, tool, finding, agent, count(*) from (
      select ${distinct(db`a.state`)} as state, ${distinct(db`a.kind`)} as kind, ${distinct(db`a.tool`)} as tool,
        ${distinct(db`finding`)} as finding, ${distinct(db`c.agent_id`)} || ${distinct(db`a.agent_id`)} as agent
      from (
        select c.key, c.agent_id ${conversationsWhere(caller, filter)} order by c.at desc, c.first_seq desc limit ${MOST_COUNTED}
      ) c
      left join lateral (select * from actions where conversation_key = c.key limit ${MOST_ACTIONS_SUMMED}) a on true
      left join lateral unnest(a.finding_kinds) finding on true
      group by c.key
    ) each_conversation group by 1, 2, 3, 4, 5`;
  const groups = rows.map(({ count, ...values }) => ({
    count,
    values: { ...values, agent: [...new Set(values.agent)] },
  }));
  const { state, kind, tool, finding, agent } = filter;
  const cut = groups.reduce((sum, { count }) => sum + count, 0) === MOST_COUNTED;
  return { ...countFacets(groups, { state, finding, kind, tool, agent }), countedOnly: cut ? MOST_COUNTED : undefined };
}

/** The start of each conversation's first message from the customer, by conversation id. For one page of a list. */
export async function openingLines(caller: Caller, conversationIds: string[]): Promise<Map<string, string>> {
  authorize(caller, "log:read");
  const keys = conversationIds.map(keysOf(caller.workspace).id);
  const rows = await sql()<{ place: number; text: string | null }[]>`
    select place, left(d.body::json ->> 'text', 160) as text
    from unnest(${keys}::text[]) with ordinality as wanted (key, place)
    join lateral (
      select seq from events
      where conversation_key = wanted.key and action_key is null and workspace_id + 0 = ${caller.workspace.id}
        and event_type = 'message.recorded' and envelope like '%"role":"customer"%'
      order by seq + 0 limit 1
    ) first on true
    join lateral (select body from details where workspace_id = ${caller.workspace.id} and seq = first.seq limit 1) d on true`;
  return new Map(rows.flatMap(({ place, text }) => (text ? [[conversationIds[place - 1] ?? "", text]] : [])));
}
