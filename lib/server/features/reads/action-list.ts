import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import { countFacets, type Facets, type Group } from "@/lib/domain/facets";
import { titleOf } from "@/lib/domain/story/phrases";
import { isDay } from "@/lib/domain/zones";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { allOf, type Condition, during, oneOf, plannedForItsValues } from "@/lib/server/platform/conditions";
import { keysOf } from "@/lib/server/platform/keys";
import type { Paging } from "@/lib/server/platform/paging";
import type { FindingKind, Page } from "@/sdk/src/contract";
import { type Subject, type SubjectRow, subjectColumns, toSubject } from "../findings/subject";
import type { ActionFilter } from "./filters";
import { type Placed, pageOfRows, toPage } from "./paging";

const MOST_COUNTED = 5000;

const holds = (condition: Fragment, wanted: boolean | undefined): Condition =>
  wanted !== undefined && (wanted ? condition : sql()`(${condition}) is not true`);

/** On a row `a` of `actions` or of `action_counts`, which share these columns. */
export function facetConditions(filter: ActionFilter): Condition[] {
  const db = sql();
  return [
    oneOf(db`a.state`, filter.state),
    oneOf(db`a.kind`, filter.kind),
    oneOf(db`a.tool`, filter.tool),
    oneOf(db`a.operation`, filter.operation),
    oneOf(db`a.agent_id`, filter.agent),
    oneOf(db`a.agent_version`, filter.agent_version),
    holds(db`a.gated`, filter.gated),
    holds(db`a.kind = 'read'`, filter.read),
  ].filter(Boolean);
}

/** On a row `a` of `actions`: what `action_counts` cannot answer. */
export function rowConditions({ workspace }: Caller, filter: ActionFilter): Condition[] {
  const db = sql();
  const keys = keysOf(workspace);
  const is = (column: Fragment, id: string | undefined): Condition =>
    id !== undefined && db`${column} = ${keys.id(id)}`;
  const { finding, trace_id: traceId, external_reference: reference } = filter;
  return [
    is(db`a.key`, filter.action_id),
    is(db`a.conversation_key`, filter.conversation_id),
    is(db`a.customer_key`, filter.customer_id),
    is(db`a.tenant_key`, filter.tenant_id),
    is(db`a.target_key`, filter.target),
    traceId !== undefined &&
      db`(a.trace_key = ${keys.id(traceId)} or (a.key = ${keys.id(traceId)} and a.trace_key is null))`,
    reference !== undefined && db`a.refs is not null and a.refs @> array[${keys.label(reference)}::text]`,
    holds(db`a.attempts > 1`, filter.retried),
    holds(db`a.unknown_attempts > 0`, filter.was_unknown),
    finding &&
      db`a.key in (select action_key from findings where workspace_id = ${workspace.id} and holds and kind = any(${finding}::text[]))`,
  ].filter(Boolean);
}

export interface Extent {
  actions: number;
  /** The first and last day with a match. */
  from: string | null;
  to: string | null;
}

/** What the roll-up knows of the actions that meet these facet conditions, and the planner could only guess. */
export async function extentOf({ workspace }: Caller, facets: Condition[]): Promise<Extent> {
  const [extent] = await sql()<[Extent]>`
    select coalesce(sum(actions), 0)::bigint as actions, min(day)::text as "from", max(day)::text as "to"
    from action_counts a where a.workspace_id = ${workspace.id} and a.actions > 0 and ${allOf(facets)}`;
  return extent;
}

/** Spares a tool that is no longer used a walk through all the days since. */
const daysOf = ({ from, to }: Extent): Fragment => (from && to ? during(sql()`a.at`, { from, to }) : sql()`false`);

/** `+ 0` keeps the planner off the index by time, when an id's own index leads straight to a few rows. */
function matching(caller: Caller, filter: ActionFilter, facets: Condition[]): Fragment {
  const db = sql();
  const { action_id, conversation_id, trace_id, external_reference } = filter;
  const fewRows = (action_id ?? conversation_id ?? trace_id ?? external_reference) !== undefined;
  return db`from actions a where ${fewRows ? db`a.workspace_id + 0` : db`a.workspace_id`} = ${caller.workspace.id}
    and ${allOf([during(db`a.at`, filter), ...facets, ...rowConditions(caller, filter)])}`;
}

async function pageOfActions<Row extends Placed>(
  caller: Caller,
  columns: Fragment,
  filter: ActionFilter,
  paging: Paging,
): Promise<Page<Row>> {
  authorize(caller, "log:read");
  const db = sql();
  const facets = facetConditions(filter);
  const days = facets.length > 0 && daysOf(await extentOf(caller, facets));
  const rows = await plannedForItsValues(db<Row[]>`
    select a.at, a.first_seq, ${columns}
    from (select a.* ${matching(caller, filter, [...facets, days])} ${pageOfRows(db`a`, paging)}) a
    order by a.at desc, a.first_seq desc`);
  return toPage(rows, paging);
}

export async function listActionKeys(caller: Caller, filter: ActionFilter, paging: Paging): Promise<Page<Key>> {
  const page = await pageOfActions<Placed & { key: Key }>(caller, sql()`a.key`, filter, paging);
  return { ...page, items: page.items.map(({ key }) => key) };
}

export interface ActionItem extends Subject {
  read: boolean;
  findings: FindingKind[];
}

interface ItemRow extends SubjectRow, Placed {
  kind: string | null;
  target: string | null;
  findingKinds: FindingKind[] | null;
}

/** For the screen. It reads no event. */
export async function listActions(
  caller: Caller,
  filter: ActionFilter,
  paging: Paging = {},
): Promise<Page<ActionItem>> {
  const columns = sql()`a.kind, a.target, a.finding_kinds, ${subjectColumns()}`;
  const page = await pageOfActions<ItemRow>(caller, columns, filter, paging);
  const items = page.items.map((row) => ({
    ...toSubject(row),
    label: titleOf(row, row.consequence, row.target),
    read: row.kind === "read",
    findings: row.findingKinds ?? [],
  }));
  return { ...page, items };
}

type CountRow = Record<"state" | "kind" | "tool" | "operation" | "agentId" | "agentVersion", string | null> & {
  gated: boolean;
  count: number;
};

function toGroup({ state, kind, tool, operation, agentId, agentVersion, gated, count }: CountRow): Group {
  const named = {
    state,
    kind,
    tool,
    operation,
    agent: agentId,
    agent_version: agentVersion,
    gated: `${gated}`,
    read: `${kind === "read"}`,
  };
  return {
    count,
    values: Object.fromEntries(Object.entries(named).map(([name, value]) => [name, value ? [value] : []])),
  };
}

/** Exact from the roll-up where it can answer, and otherwise counted among the newest matches. */
export async function actionFacets(caller: Caller, filter: ActionFilter): Promise<Facets> {
  authorize(caller, "log:read");
  const db = sql();
  const { from, to, state, kind, tool, operation, agent, agent_version, gated, read } = filter;
  const rolledUp = rowConditions(caller, filter).length === 0 && [from, to].every((edge) => !edge || isDay(edge));
  const source = rolledUp
    ? db`select * from action_counts where workspace_id = ${caller.workspace.id} and actions > 0
         and ${allOf([from && db`day >= ${from}::text::date`, to && db`day <= ${to}::text::date`])}`
    : db`select a.*, 1 as actions ${matching(caller, filter, [])} order by a.at desc, a.first_seq desc limit ${MOST_COUNTED}`;
  const rows = await db<CountRow[]>`
    select state, kind, tool, operation, agent_id, agent_version, gated, sum(actions)::bigint as count
    from (${source}) counted group by 1, 2, 3, 4, 5, 6, 7`;

  const asChoice = (flag: boolean | undefined): string[] | undefined => (flag === undefined ? undefined : [`${flag}`]);
  const choices = { state, read: asChoice(read), kind, tool, operation, agent, agent_version, gated: asChoice(gated) };
  const cut = !rolledUp && rows.reduce((sum, { count }) => sum + count, 0) === MOST_COUNTED;
  return { ...countFacets(rows.map(toGroup), choices), countedOnly: cut ? MOST_COUNTED : undefined };
}
