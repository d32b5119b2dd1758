import { and, ne, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { query } from "@/db/queries";
import { actionCounts } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { storeOf } from "@/db/store";
import { QUESTIONS, type QuestionId } from "@/lib/domain/questions";
import { type Day, type Days, inBars, type Period } from "@/lib/domain/trend";
import { toolName } from "@/lib/domain/words";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { total } from "../agents/cells";
import { releaseOf } from "../findings/subject";
import { rankRetries, rankTools } from "./rankings";
import { hasTrait, type QuestionFilter, summedIn } from "./source";

const RANKED = 10;

/** How one agent version did: `count` out of `of` actions, or attempts for unknown results. */
interface ReleaseShare {
  release: string;
  count: number;
  of: number;
}

interface DailyCount {
  day: Day;
  /** The agent version. */
  series: string;
  count: number;
}

/** Each bar has a value for every agent version. */
export type Chart =
  | { shape: "trend"; bars: (Days & { rows: DailyCount[] })[] }
  | { shape: "ranking"; bars: { label: string; total: number; values: Map<string, number> }[]; rates: boolean };

export interface Answer {
  total: number;
  /** How many actions lie behind the total. */
  actions: number;
  /** Worst share first. All versions, even when the rest is narrowed to one, so that it can be compared. */
  releases: ReleaseShare[];
  chart: Chart;
}

/** These two count attempts. The others count actions. */
const COUNTED: Partial<Record<QuestionId, PgColumn>> = {
  "unknown-rate": actionCounts.unknownAttempts,
  retries: actionCounts.retries,
};

const readDaily = compiledByShape((given: Shape<Period>, id: QuestionId) =>
  query
    .select({
      day: sql<Day>`${actionCounts.day}::text`,
      series: releaseOf(actionCounts),
      count: total(COUNTED[id] ?? actionCounts.actions),
      actions: total(actionCounts.actions),
    })
    .from(actionCounts)
    .where(and(summedIn(given), hasTrait(actionCounts, id)))
    .groupBy(actionCounts.day, releaseOf(actionCounts)),
);

/** What each agent version did in all. */
const readPopulation = compiledByShape((given: Shape<Period>, id: QuestionId) =>
  query
    .select({
      release: releaseOf(actionCounts),
      of: total(id === "unknown-rate" ? actionCounts.attempts : actionCounts.actions),
      first: sql<Day>`min(${actionCounts.day})::text`,
      last: sql<Day>`max(${actionCounts.day})::text`,
    })
    .from(actionCounts)
    .where(and(summedIn(given), QUESTIONS[id].ofReadsToo ? undefined : ne(actionCounts.kind, "read")))
    .groupBy(releaseOf(actionCounts)),
);

async function ranking(caller: Caller, id: QuestionId, filter: QuestionFilter): Promise<Chart | undefined> {
  if (id === "unknown-rate") {
    const { items: tools } = await rankTools(caller, filter, { limit: RANKED });
    const bars = tools.map((tool) => ({
      label: toolName(tool),
      total: tool.unknown / tool.attempts,
      values: new Map(tool.releases.map((one) => [one.release, one.unknown / one.attempts])),
    }));
    return { shape: "ranking", rates: true, bars: bars.filter((bar) => bar.total > 0) };
  }
  if (id !== "retries") return undefined;
  const { items: causes } = await rankRetries(caller, filter.by ?? "customer", filter, { limit: RANKED });
  const bars = causes.map((cause) => ({
    label: cause.id,
    total: cause.retries,
    values: new Map(cause.releases.map((one) => [one.release, one.retries])),
  }));
  return { shape: "ranking", rates: false, bars };
}

function trend(counts: DailyCount[], everyone: { first: Day; last: Day }[], { from, to }: Period): Chart {
  const days = everyone.flatMap(({ first, last }) => [first, last]).sort();
  const [first, last] = [from ?? days[0], to ?? days.at(-1)];
  return { shape: "trend", bars: first && last ? inBars(counts, { from: first, to: last }) : [] };
}

export async function answerQuestion(caller: Caller, id: QuestionId, filter: QuestionFilter = {}): Promise<Answer> {
  authorize(caller, "log:read");
  const store = storeOf(caller.workspace);
  const period = { from: filter.from, to: filter.to };
  const [counts, everyone, ranked] = await Promise.all([
    readDaily(store, period, id),
    readPopulation(store, period, id),
    ranking(caller, id, filter),
  ]);
  const totals = new Map<string, number>();
  for (const { series, count } of counts) totals.set(series, (totals.get(series) ?? 0) + count);
  const releases = everyone
    .filter(({ of }) => of > 0)
    .map(({ release, of }) => ({ release, of, count: totals.get(release) ?? 0 }))
    .sort((a, b) => b.count / b.of - a.count / a.of || b.of - a.of);
  const chosen = counts.filter(({ series }) => series === (filter.release ?? series));
  return {
    total: chosen.reduce((sum, { count }) => sum + count, 0),
    actions: chosen.reduce((sum, { actions }) => sum + actions, 0),
    releases,
    chart: ranked ?? trend(chosen, everyone, period),
  };
}
