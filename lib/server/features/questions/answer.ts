import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import { QUESTION_IDS, type QuestionId } from "@/lib/domain/questions";
import type { Period } from "@/lib/domain/trend";
import { type Bar, type DailyCount, type Day, trendOf } from "@/lib/domain/trend";
import { toolName } from "@/lib/domain/words";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { releaseSql } from "../findings/subject";
import { rankRetries, rankTools } from "./rankings";
import { dailySums, type QuestionFilter, sourceOf } from "./source";

const RANKED = 10;

/** How one agent version did: `count` out of `of` actions, or attempts for unknown results. */
interface ReleaseShare {
  release: string;
  count: number;
  of: number;
}

/** Each bar has a value for every agent version. */
export type Chart =
  | { shape: "trend"; bars: Bar[]; daysPerBar: number }
  | { shape: "ranking"; bars: (Bar & { total: number })[]; rates: boolean };

export interface Answer {
  total: number;
  /** Worst share first. */
  releases: ReleaseShare[];
  chart: Chart;
}

/** These two are summed as actions arrive. */
function summedColumn(id: QuestionId): Fragment | undefined {
  if (id === "unknown-rate") return sql()`a.unknown_attempts`;
  return id === "retries" ? sql()`a.retries` : undefined;
}

async function dailyCounts(caller: Caller, id: QuestionId, period: Period): Promise<DailyCount[]> {
  const summed = summedColumn(id);
  if (summed) {
    return sql()<DailyCount[]>`select a.day::text, ${releaseSql()} as series, sum(${summed})::bigint as count
      ${dailySums(caller, period)} group by a.day, 2`;
  }
  const { rows, time } = sourceOf(caller, id, period);
  return sql()<DailyCount[]>`
    select day::text, series, count from (
      select (${time} at time zone 'UTC')::date as day, ${releaseSql()} as series, count(*) ${rows} group by 1, 2
    ) days`;
}

interface Population {
  release: string;
  of: number;
  first: Day;
  last: Day;
}

/** What each agent version did in all. Reads can time out and be retried, but they change nothing. */
async function population(caller: Caller, id: QuestionId, period: Period): Promise<Population[]> {
  const db = sql();
  return db<Population[]>`
    select ${releaseSql()} as release, sum(${id === "unknown-rate" ? db`a.attempts` : db`a.actions`})::bigint as of,
      min(a.day)::text as first, max(a.day)::text as last
    ${dailySums(caller, period)} ${summedColumn(id) ? db`` : db`and a.kind <> 'read'`} group by 1`;
}

async function ranking(caller: Caller, id: QuestionId, filter: QuestionFilter): Promise<Chart | undefined> {
  if (id === "unknown-rate") {
    const tools = await rankTools(caller, filter, { limit: RANKED });
    const bars = tools.map((tool) => ({
      label: toolName(tool),
      total: tool.unknown / tool.attempts,
      values: new Map(tool.releases.map((one) => [one.release, one.unknown / one.attempts])),
    }));
    return { shape: "ranking", rates: true, bars: bars.filter((bar) => bar.total > 0) };
  }
  if (id !== "retries") return undefined;
  const causes = await rankRetries(caller, filter.by ?? "customer", filter, { limit: RANKED });
  const bars = causes.map((cause) => ({
    label: cause.id,
    total: cause.retries,
    values: new Map(cause.releases.map((one) => [one.release, one.retries])),
  }));
  return { shape: "ranking", rates: false, bars };
}

function trend(counts: DailyCount[], everyone: Population[], { from, to }: Period): Chart {
  const days = everyone.flatMap(({ first, last }) => [first, last]).sort();
  const [first, last] = [from ?? days[0], to ?? days.at(-1)];
  return { shape: "trend", ...(first && last ? trendOf(counts, first, last) : { bars: [], daysPerBar: 1 }) };
}

export async function answerQuestion(caller: Caller, id: QuestionId, filter: QuestionFilter = {}): Promise<Answer> {
  authorize(caller, "log:read");
  const [counts, everyone, ranked] = await Promise.all([
    dailyCounts(caller, id, filter),
    population(caller, id, filter),
    ranking(caller, id, filter),
  ]);
  const totals = new Map<string, number>();
  for (const { series, count } of counts) totals.set(series, (totals.get(series) ?? 0) + count);
  const releases = everyone
    .filter(({ of }) => of > 0)
    .map(({ release, of }) => ({ release, of, count: totals.get(release) ?? 0 }))
    .sort((a, b) => b.count / b.of - a.count / a.of || b.of - a.of);
  const total = counts.reduce((sum, { count }) => sum + count, 0);
  return { total, releases, chart: ranked ?? trend(counts, everyone, filter) };
}

/** Each question's total over all time, which is what its page opens with. */
export async function questionTotals(caller: Caller): Promise<Record<QuestionId, number>> {
  authorize(caller, "log:read");
  const db = sql();
  const totalOf = async (id: QuestionId): Promise<[QuestionId, number]> => {
    const summed = summedColumn(id);
    const [{ total }] = await (summed
      ? db<[{ total: number }]>`select coalesce(sum(${summed}), 0)::bigint as total ${dailySums(caller, {})}`
      : db<[{ total: number }]>`select count(*) as total ${sourceOf(caller, id, {}).rows}`);
    return [id, total];
  };
  return Object.fromEntries(await Promise.all(QUESTION_IDS.map(totalOf))) as Record<QuestionId, number>;
}
