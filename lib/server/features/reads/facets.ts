import { and, count, desc, eq, gt, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { compiled, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actionCounts, actions, conversations } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, type Store, storeOf } from "@/db/store";
import { type Choices, countFacets, type Facets, type Group, withOlderValues } from "@/lib/domain/facets";
import type { Period } from "@/lib/domain/trend";
import { isDay } from "@/lib/domain/zones";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { instantsOf } from "@/lib/server/platform/conditions";
import { choicesOf } from "@/lib/server/platform/filters";
import { currencyOf, type FacetValues, facetsMet, facetValues } from "./action-facets";
import { isGiven, rowValues } from "./action-filter";
import { actionsFor, type ListValues, newest } from "./action-list";
import { conversationMatches, type IdValues, idValues } from "./container-filter";
import { MOST_ACTIONS_SUMMED } from "./container-list";
import type { ActionFilter, ContainerFilter } from "./filters";

// The counts beside the lists of actions and of conversations.

const MOST_ACTIONS_COUNTED = 5000;
const MOST_CONVERSATIONS_COUNTED = 1000;

function groupOf(row: typeof actions | typeof actionCounts) {
  const { state, kind, tool, operation, agentId, agentVersion, gated } = row;
  return {
    state,
    kind,
    tool,
    operation,
    agent: agentId,
    agent_version: agentVersion,
    currency: currencyOf(row),
    gated,
  };
}

const readRolledUp = compiledByShape(({ from, to, ...traits }: Shape<Period & FacetValues>) =>
  query
    .select({ ...groupOf(actionCounts), count: sql`sum(${actionCounts.actions})`.mapWith(Number) })
    .from(actionCounts)
    .where(
      and(
        gt(actionCounts.actions, 0),
        from && sql`${actionCounts.day} >= ${from}::text::date`,
        to && sql`${actionCounts.day} <= ${to}::text::date`,
        facetsMet(actionCounts, traits),
      ),
    )
    .groupBy(...Object.values(groupOf(actionCounts))),
);

// The subquery is named after its table, so that the table's columns apply to it.
const readNewest = compiledByShape((given: Shape<ListValues>) =>
  query
    .select({ ...groupOf(actions), count: count() })
    .from(newest(query.select().from(actionsFor(given)).$dynamic(), given).as("actions"))
    .groupBy(...Object.values(groupOf(actions))),
);

function toGroup({ count, gated, ...labels }: Awaited<ReturnType<typeof readNewest>>[number]): Group {
  const named = { ...labels, gated: `${gated}`, read: `${labels.kind === "read"}` };
  return {
    count,
    values: Object.fromEntries(Object.entries(named).map(([name, value]) => [name, value ? [value] : []])),
  };
}

const readFindingKinds = compiled(() =>
  query.selectDistinct({ kind: findings.kind }).from(findings).where(eq(findings.holds, true)),
);

/** Where only the newest rows were counted, a value that is only in older ones can still be chosen. */
async function counted(store: Store, groups: Group[], most: number, facets: Facets): Promise<Facets> {
  if (groups.reduce((sum, { count }) => sum + count, 0) < most) return facets;
  const [everything, kinds] = await Promise.all([readRolledUp(store, {}), readFindingKinds(store, {})]);
  const known = [...everything.map((row) => toGroup(row).values), { finding: kinds.map(({ kind }) => kind) }];
  return { ...withOlderValues(facets, known), countedOnly: most };
}

/** Exact from the roll-up where it can answer, and otherwise counted among the newest matches. */
export async function actionFacets(caller: Caller, filter: ActionFilter): Promise<Facets> {
  authorize(caller, "log:read");
  const store = storeOf(caller.workspace);
  const { from, to } = filter;
  const { withTraits, isRare, withoutTraits, ...others } = facetValues(filter);
  const traits = { withTraits, isRare, withoutTraits };
  const choices = choicesOf(others);
  const narrowing = await rowValues(caller.workspace, filter);
  if (!isGiven(narrowing) && [from, to].every((edge) => !edge || isDay(edge))) {
    return countFacets((await readRolledUp(store, { from, to, ...traits })).map(toGroup), choices);
  }
  const groups = (
    await readNewest(store, { ...narrowing, ...traits, ...instantsOf(filter), rows: MOST_ACTIONS_COUNTED })
  ).map(toGroup);
  return counted(store, groups, MOST_ACTIONS_COUNTED, countFacets(groups, choices));
}

const distinct = (value: SQLWrapper): SQL<string[]> => sql`array_remove(array_agg(distinct ${value}), null)`;

const readProfiles = compiledByShape((given: Shape<IdValues>) => {
  const latest = query
    .select({ key: conversations.key, agentId: conversations.agentId })
    .from(conversations)
    .where(conversationMatches(given))
    .orderBy(desc(conversations.at), desc(conversations.firstSeq))
    .limit(MOST_CONVERSATIONS_COUNTED)
    .as("latest");
  const { state, kind, tool, agentId, findingKinds } = actions;
  const own = query
    .select({ state, kind, tool, agentId, findingKinds })
    .from(byKey(actions))
    .where(eq(actions.conversationKey, latest.key))
    .limit(MOST_ACTIONS_SUMMED)
    .as("own");
  const each = query
    .select({
      // No label holds a line break.
      calls: distinct(sql`${own.state} || concat(chr(10), ${own.kind}, chr(10), ${own.tool})`).as("calls"),
      finding: distinct(sql`finding_kind`).as("findings_held"),
      agent: sql<string[]>`${distinct(latest.agentId)} || ${distinct(own.agentId)}`.as("agents"),
    })
    .from(latest)
    .leftJoinLateral(own, sql`true`)
    .leftJoin(sql`unnest(${own.findingKinds}) as finding_kind`, sql`true`)
    .groupBy(latest.key)
    .as("each_conversation");
  const { calls, finding, agent } = each;
  return query.select({ calls, finding, agent, count: count() }).from(each).groupBy(calls, finding, agent);
});

/** As `container-filter.ts` has it: one action meets the state, kind and tool, and a completed read only if it is named. */
function hasOneAction(calls: string[][], { state, kind, tool }: Choices): boolean {
  const allows = (chosen: readonly string[] | undefined, value = ""): boolean => chosen?.includes(value) ?? true;
  const meets = ([itsState, itsKind, itsTool]: string[]): boolean =>
    (kind ?? tool)
      ? allows(state, itsState) && allows(kind, itsKind) && allows(tool, itsTool)
      : allows(state, itsState) && !(itsState === "completed" && itsKind === "read");
  return (state ?? kind ?? tool) === undefined || calls.some(meets);
}

/** Counted among the newest conversations, since no roll-up holds them. */
export async function conversationFacets(caller: Caller, filter: ContainerFilter): Promise<Facets> {
  authorize(caller, "log:read");
  const store = storeOf(caller.workspace);
  const groups = (await readProfiles(store, await idValues(caller.workspace, filter))).map((profile) => {
    const calls = profile.calls.map((call) => call.split("\n"));
    const part = (place: number): string[] => [...new Set(calls.flatMap((call) => call[place] || []))];
    const values = {
      state: part(0),
      kind: part(1),
      tool: part(2),
      finding: profile.finding,
      agent: [...new Set(profile.agent)],
    };
    return { count: profile.count, values, alsoMeets: (choices: Choices) => hasOneAction(calls, choices) };
  });
  const { state, finding, kind, tool, agent } = filter;
  const facets = countFacets(groups, choicesOf({ state, finding, kind, tool, agent }));
  return counted(store, groups, MOST_CONVERSATIONS_COUNTED, facets);
}
