import { type AnyColumn, and, count, eq, gte, inArray, isNotNull, isNull, ne, or, type SQL, sql } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { plannedAfresh } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import {
  type Bucket,
  type Call,
  noTotal,
  type Scope,
  type Share,
  shareOf,
  type Total,
  type TotalQuestion,
} from "@/lib/domain/limits/buckets";
import { moneyOf } from "@/lib/domain/money";
import type { Workspace } from "@/lib/server/platform/caller";
import type { ActionRow } from "../log/read";

// Totals are read from `actions` itself, so a new limit counts the past at once, and a rebuild or an erasure changes
// none. A row counts if it has a `counted_at`.

/** The `counted_at` of an action with no recorded time. It is before every window. */
export const UNTIMED = 0;

export function countedAt(action: Action): number | null {
  const share = shareOf(action);
  if (!share) return null;
  return share.at === undefined ? UNTIMED : Math.max(share.at, UNTIMED + 1);
}

const { firstSeq, tool, operation, kind, agentId, agentVersion, targetKey, customerKey, conversationKey } = actions;
const { tenantKey, amountMinor, currency, paidMinor, paidCurrency } = actions;

/** What a limit needs of an action's row. */
export const countedColumns = {
  ...{ countedAt: actions.countedAt, firstSeq, tool, operation, kind, agentId, agentVersion },
  ...{ targetKey, customerKey, conversationKey, tenantKey, amountMinor, currency, paidMinor, paidCurrency },
};

export type CountedRow = Pick<ActionRow, keyof typeof countedColumns>;

export const callIn = (row: CountedRow): Call => ({
  tool: row.tool ?? undefined,
  operation: row.operation ?? undefined,
  kind: row.kind ?? undefined,
  agent: { id: row.agentId ?? undefined, version: row.agentVersion ?? undefined },
  targetKey: row.targetKey ?? undefined,
  customerKey: row.customerKey ?? undefined,
  conversationKey: row.conversationKey ?? undefined,
  tenantKey: row.tenantKey ?? undefined,
  amount: moneyOf(row.amountMinor, row.currency) ?? undefined,
});

export function shareIn(row: CountedRow): Share | undefined {
  if (row.countedAt === null) return undefined;
  const amount = moneyOf(row.paidMinor, row.paidCurrency) ?? moneyOf(row.amountMinor, row.currency) ?? undefined;
  return { at: row.countedAt === UNTIMED ? undefined : row.countedAt, amount };
}

/** A share's amount, in SQL. */
export const countedCurrency = sql<string | null>`coalesce(${paidCurrency}, ${currency})`;
export const countedMinor = sql<number>`greatest(coalesce(${paidMinor}, ${amountMinor}), 0)`;

/** The columns that have an index in the order of `counted_at`, the narrowest first. */
const LANES = ["targetKey", "customerKey", "conversationKey", "tenantKey"] as const;

/** The index along which a bucket's actions are found. The whole workspace's has them all. */
export type Lane = (typeof LANES)[number] | "workspace";

export const laneOf = (bucket: Bucket): Lane => LANES.find((lane) => bucket[lane]) ?? "workspace";

const NEEDED = { amount: "amountMinor", target: "targetKey", customer: "customerKey" } as const;

/** `covers` and `isIn`, for the queries that run outside the lock. A value of `bucket` may be another query's column. */
export function inBucket(
  { kinds, tools, only_with = [] }: Scope,
  bucket: { [Field in keyof Bucket]: Bucket[Field] | SQL },
  lane: Lane,
): SQL | undefined {
  const shares = ([field, value]: [string, unknown]): SQL => {
    const column: AnyColumn = actions[field as keyof Bucket];
    if (value === null) return isNull(column);
    return field === lane ? sql`${column} = ${value}` : sql`${column} is not distinct from ${value}`;
  };
  return and(
    isNotNull(actions.countedAt),
    or(
      kinds && inArray(actions.kind, kinds),
      tools && inArray(actions.tool, tools),
      tools && inArray(sql`${actions.tool} || '.' || ${actions.operation}`, tools),
    ),
    ...only_with.map((name) => isNotNull(actions[NEEDED[name]])),
    ...Object.entries(bucket).map(shares),
  );
}

/** The actions that answer a question, less one. */
export const countingIn = ({ limit, bucket, since, conversationKey }: TotalQuestion, leftOut: Key): SQL | undefined =>
  and(
    inBucket(limit, bucket, laneOf(bucket)),
    ne(actions.key, leftOut),
    or(
      gte(actions.countedAt, since),
      conversationKey && and(eq(actions.countedAt, UNTIMED), eq(actions.conversationKey, conversationKey)),
    ),
  );

/** It takes no lock, so it may sum the whole bucket. */
export async function sumOf(workspace: Workspace, question: TotalQuestion, leftOut: Key, among?: SQL): Promise<Total> {
  const sums = await plannedAfresh(workspace)
    .select({ currency: countedCurrency, count: count(), minor: sql<number>`sum(${countedMinor})::float8` })
    .from(actions)
    .where(and(countingIn(question, leftOut), among))
    .groupBy(countedCurrency);
  const total = noTotal();
  for (const { currency, count, minor } of sums) {
    total.count += count;
    if (currency) total.amounts[currency] = minor;
  }
  return total;
}
