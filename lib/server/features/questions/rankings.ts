import { sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import type { RetryGroup } from "@/lib/domain/questions";
import { shownId } from "@/lib/domain/shown-id";
import type { Period } from "@/lib/domain/trend";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { releaseSql } from "../findings/subject";
import { dailySums, retryColumns, sourceOf } from "./source";

export interface Slice {
  offset?: number;
  limit: number;
}

export interface ToolRank {
  tool: string;
  operation: string | null;
  attempts: number;
  unknown: number;
  releases: { release: string; attempts: number; unknown: number }[];
}

/** Highest share of unknown results first. */
export async function rankTools(caller: Caller, period: Period, { offset = 0, limit }: Slice): Promise<ToolRank[]> {
  authorize(caller, "log:read");
  return sql()<ToolRank[]>`
    select tool, nullif(operation, '') as operation, sum(attempts)::bigint as attempts, sum(unknown)::bigint as unknown,
      json_agg(json_build_object('release', release, 'attempts', attempts, 'unknown', unknown)) as releases
    from (
      select a.tool, a.operation, ${releaseSql()} as release, sum(a.attempts) as attempts,
        sum(a.unknown_attempts) as unknown
      ${dailySums(caller, period)} and a.attempts > 0 and a.tool <> '' group by 1, 2, 3
    ) sums
    group by sums.tool, sums.operation
    order by sum(unknown) / sum(attempts) desc, sum(unknown) desc, sum(attempts) desc, sums.tool, sums.operation
    limit ${limit} offset ${offset}`;
}

export interface RetryRank {
  id: string;
  retries: number;
  releases: { release: string; retries: number }[];
}

/** Most retries first. Actions that name no customer, tenant or agent are left out. */
export async function rankRetries(caller: Caller, by: RetryGroup, period: Period, slice: Slice): Promise<RetryRank[]> {
  authorize(caller, "log:read");
  const { key, id } = retryColumns(by);
  const retried = sourceOf(caller, "retries", period).rows;
  // `|| ''` keeps the second pass on the index of retries too, and off a customer's many other actions.
  const rows = await sql()<(Omit<RetryRank, "id"> & { key: Key; id: string | null })[]>`
    with worst as materialized (
      select ${key} as key, sum(a.attempts - 1) as retries ${retried} and ${key} is not null group by 1
      order by retries desc, key limit ${slice.limit} offset ${slice.offset ?? 0}
    ), sums as (
      select ${key} as key, ${releaseSql()} as release, sum(a.attempts - 1) as retries, array_agg(a.key) as actions
      ${retried} and ${key} || '' in (select key from worst) group by 1, 2
    )
    select key, sum(retries)::bigint as retries,
      json_agg(json_build_object('release', release, 'retries', retries)) as releases,
      max((select ${id} from actions a where a.key = any(sums.actions) and ${id} is not null limit 1)) as id
    from sums group by key order by 2 desc, key`;
  return rows.map(({ key, id, retries, releases }) => ({ id: shownId(id, key), retries, releases }));
}
