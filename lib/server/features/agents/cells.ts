import { and, desc, gt, ne, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { SelectedFieldsFlat } from "drizzle-orm/pg-core";
import { query } from "@/db/queries";
import { actionCounts } from "@/db/schema/read";
import { compiledByShape, oneOf, type Shape } from "@/db/shapes";
import { storeOf } from "@/db/store";
import type { Cell } from "@/lib/domain/measures";
import { inReleaseOrder, type Release, type SeenRelease } from "@/lib/domain/releases";
import type { Day, Period } from "@/lib/domain/trend";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { OneOrMore } from "@/lib/server/platform/filters";

// Every figure about the agents is read here, from `action_counts`. Its cost follows the days asked for.

export interface Scope extends Period {
  agent?: string;
  agent_version?: OneOrMore<string>;
}

const { day, agentId, agentVersion, kind, gated, state, traits, currency } = actionCounts;

export const inDays = ({ from, to }: Shape<Period>): SQL | undefined =>
  and(
    gt(actionCounts.actions, sql`0`),
    from && sql`${day} >= ${from}::text::date`,
    to && sql`${day} <= ${to}::text::date`,
  );

const inScope = (given: Shape<Scope>): SQL | undefined =>
  and(inDays(given), oneOf(agentId, given.agent), oneOf(agentVersion, given.agent_version));

export const total = (column: SQLWrapper): SQL<number> => sql`coalesce(sum(${column}), 0)`.mapWith(Number);

const dayText = (value: SQLWrapper): SQL<Day> => sql`${value}::text`;

/** What each way of splitting the cells adds to them. */
interface Splits {
  nothing: object;
  day: { day: Day };
  agent: { agent: string };
  release: Release;
}

export type CellBy<Split extends keyof Splits> = Cell & Splits[Split];

const SPLIT_BY = {
  nothing: {},
  day: { day: dayText(day) },
  agent: { agent: agentId },
  release: { agent: agentId, version: agentVersion },
} satisfies Record<keyof Splits, SelectedFieldsFlat>;

const readGrouped = compiledByShape((given: Shape<Scope>, split: keyof Splits) => {
  const alike = {
    read: sql<boolean>`${kind} = 'read'`,
    gated,
    state,
    traits,
    currency,
    ...(SPLIT_BY[split] as object),
  };
  const { actions, askedMinor, paidMinor } = actionCounts;
  return query
    .select({ ...alike, actions: total(actions), askedMinor: total(askedMinor), paidMinor: total(paidMinor) })
    .from(actionCounts)
    .where(inScope(given))
    .groupBy(...Object.values(alike));
});

export async function readCells<Split extends keyof Splits>(
  caller: Caller,
  scope: Scope,
  split: Split,
): Promise<CellBy<Split>[]> {
  authorize(caller, "log:read");
  return (await readGrouped(storeOf(caller.workspace), scope, split)) as CellBy<Split>[];
}

const MOST_RELEASES = 500;

const readSeen = compiledByShape((given: Shape<Scope>) => {
  const [first, last] = [sql`min(${day})`, sql`max(${day})`];
  return query
    .select({ agent: agentId, version: agentVersion, firstDay: dayText(first), lastDay: dayText(last) })
    .from(actionCounts)
    .where(inScope(given))
    .groupBy(agentId, agentVersion)
    .orderBy(desc(last), desc(total(actionCounts.actions)))
    .limit(MOST_RELEASES);
});

/** Oldest first. Of very many, those that were used last. */
export async function readReleases(caller: Caller, scope: Scope = {}): Promise<SeenRelease[]> {
  authorize(caller, "log:read");
  return inReleaseOrder(await readSeen(storeOf(caller.workspace), scope));
}

const readDaily = compiledByShape((given: Shape<Period>) =>
  query
    .select({ agent: agentId, day: dayText(day), changes: total(actionCounts.actions) })
    .from(actionCounts)
    .where(and(inDays(given), ne(kind, "read")))
    .groupBy(agentId, day),
);

export async function readDailyChanges(caller: Caller, period: Period): ReturnType<typeof readDaily> {
  authorize(caller, "log:read");
  return readDaily(storeOf(caller.workspace), period);
}

const readLatest = compiledByShape((given: Shape<Scope>) =>
  query
    .select({ day: dayText(day) })
    .from(actionCounts)
    .where(inScope(given))
    .orderBy(desc(day))
    .limit(1),
);

export async function lastBusyDay(caller: Caller, scope: Scope): Promise<Day | undefined> {
  authorize(caller, "log:read");
  return (await readLatest(storeOf(caller.workspace), scope))[0]?.day;
}
