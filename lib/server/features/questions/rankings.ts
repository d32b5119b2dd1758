import { and, asc, desc, eq, gt, inArray, isNotNull, ne, sql, sum } from "drizzle-orm";
import { query } from "@/db/queries";
import { actionCounts, actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, storeOf } from "@/db/store";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import type { RetryGroup } from "@/lib/domain/questions";
import type { Period } from "@/lib/domain/trend";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { instantsOf } from "@/lib/server/platform/conditions";
import { keysOf } from "@/lib/server/platform/keys";
import { numberIn, type Paging, rowsToRead, toPage } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { releaseOf } from "../findings/subject";
import { RETRY_COLUMNS, rowsIn, type SourceValues, summedIn } from "./source";

type RankFilter = Period & { release?: string };

/** A ranking has no key to page by, so its cursor is a place in it. */
interface Slice {
  skipped: number;
  rows: number;
}

async function rankingPage<Rank>(paging: Paging, read: (slice: Slice) => Promise<Rank[]>): Promise<Page<Rank>> {
  const slice = { skipped: numberIn(paging) ?? 0, rows: rowsToRead(paging) };
  return toPage(await read(slice), paging, () => `${slice.skipped + slice.rows - 1}`);
}

export interface ToolRank {
  tool: string;
  operation: string | null;
  attempts: number;
  unknown: number;
  releases: { release: string; attempts: number; unknown: number }[];
}

const readToolRanks = compiledByShape((given: Shape<RankFilter & Slice>) => {
  const { tool, operation } = actionCounts;
  const sums = query
    .select({
      tool,
      operation,
      release: releaseOf(actionCounts).as("release"),
      tried: sum(actionCounts.attempts).as("tried"),
      unanswered: sum(actionCounts.unknownAttempts).as("unanswered"),
    })
    .from(actionCounts)
    .where(and(summedIn(given), gt(actionCounts.attempts, 0), ne(tool, "")))
    .groupBy(tool, operation, releaseOf(actionCounts))
    .as("sums");
  const [attempts, unknown] = [sum(sums.tried).mapWith(Number), sum(sums.unanswered).mapWith(Number)];
  return query
    .select({
      tool: sums.tool,
      operation: sql<string | null>`nullif(${sums.operation}, '')`,
      attempts,
      unknown,
      releases: sql<ToolRank["releases"]>`json_agg(json_build_object(
        'release', ${sums.release}, 'attempts', ${sums.tried}, 'unknown', ${sums.unanswered}))`,
    })
    .from(sums)
    .groupBy(sums.tool, sums.operation)
    .orderBy(desc(sql`${unknown} / ${attempts}`), desc(unknown), desc(attempts), asc(sums.tool), asc(sums.operation))
    .limit(given.rows)
    .offset(given.skipped);
});

/** Highest share of unknown results first. */
export async function rankTools(
  caller: Caller,
  { from, to, release }: RankFilter,
  paging: Paging,
): Promise<Page<ToolRank>> {
  authorize(caller, "log:read");
  return rankingPage(paging, (slice) => readToolRanks(storeOf(caller.workspace), { from, to, release, ...slice }));
}

export interface RetryRank {
  id: string;
  retries: number;
  releases: { release: string; retries: number }[];
}

const readRetryRanks = compiledByShape((given: Shape<SourceValues & Slice>, by: RetryGroup) => {
  const { key, id } = RETRY_COLUMNS[by];
  const retries = sql`sum(${actions.attempts} - 1)`;
  // The number is written out, since the planner matches a partial index only to its very text.
  const isRetried = and(sql`${actions.attempts} > 1`, rowsIn(given));
  const worst = query
    .select({ key })
    .from(actions)
    .where(and(isRetried, isNotNull(key)))
    .groupBy(key)
    .orderBy(desc(retries), asc(key))
    .limit(given.rows)
    .offset(given.skipped);
  const fields = {
    cause: sql<string>`${key}`.as("cause"),
    release: releaseOf(actions).as("release"),
    repeated: sql`${retries}`.as("repeated"),
    retried: sql`array_agg(${actions.key})`.as("retried"),
  };
  // `|| ''` keeps this second pass on the index of retries too, and off a customer's many other actions.
  const sums = query
    .select(fields)
    .from(actions)
    .where(and(isRetried, inArray(sql`${key} || ''`, worst)))
    .groupBy(key, releaseOf(actions))
    .as("sums");
  const readableId = query
    .select({ id })
    .from(byKey(actions))
    .where(and(eq(actions.key, sql`any(${sums.retried})`), isNotNull(id)))
    .limit(1);
  const total = sum(sums.repeated).mapWith(Number);
  return query
    .select({
      key: sums.cause,
      id: sql<string | null>`max(${readableId})`,
      retries: total,
      releases: sql<RetryRank["releases"]>`json_agg(json_build_object(
        'release', ${sums.release}, 'retries', ${sums.repeated}))`,
    })
    .from(sums)
    .groupBy(sums.cause)
    .orderBy(desc(total), asc(sums.cause));
});

/** Most retries first. A sum for each customer and day would be no smaller than the index of retries. Actions that name no customer, tenant or agent are left out. */
export async function rankRetries(
  caller: Caller,
  by: RetryGroup,
  filter: RankFilter,
  paging: Paging,
): Promise<Page<RetryRank>> {
  authorize(caller, "log:read");
  const { workspace } = caller;
  const values = { ...instantsOf(filter), release: filter.release };
  const page = await rankingPage(paging, (slice) => readRetryRanks(storeOf(workspace), { ...values, ...slice }, by));
  // A masked id would read the same for many customers, and lead to none of them.
  const shown = (id: string | null, key: string): string =>
    id !== null && (by === "agent" || keysOf(workspace).id(id) === key) ? id : aliasOf(key as Key);
  return { ...page, items: page.items.map(({ key, id, ...rank }) => ({ id: shown(id, key), ...rank })) };
}
