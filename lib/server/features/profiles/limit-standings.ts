import { and, count, desc, eq, gte, min, sql } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { byKey, plannedAfresh } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { FIELDS_OF, noTotal, type Total, windowStart } from "@/lib/domain/limits/buckets";
import type { Limit } from "@/lib/domain/limits/schema";
import { describeLimit, windowWords } from "@/lib/domain/limits/sentences";
import { hasMaximum } from "@/lib/domain/limits/terms";
import { type Usage, usageOf } from "@/lib/domain/limits/usage";
import { named } from "@/lib/domain/named";
import { listed, spaced } from "@/lib/domain/words";
import { countedCurrency, countedMinor, inBucket } from "@/lib/server/core/limits/counted";
import { settingsOf } from "@/lib/server/core/log/settings";
import type { Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";

/** Where one of a limit's buckets stands now, as the gate would count it. */
export interface LimitStanding {
  id: string;
  /** The whole limit in words. */
  rule: string;
  /** What it counts, such as "refund on pay_1042, in 24 hours". */
  counts: string;
  usage: Usage[];
  shadow: boolean;
  /** When its oldest action leaves the window. */
  easesAt: string | null;
}

export interface Whose {
  /** The page's own subject, whose limits are shown even when nothing counts towards them. */
  own: "customer" | "target";
  customers: Key[];
  targets: Key[];
  tenant?: Key;
  /** The currency in which an empty bucket is shown. */
  currency?: string;
}

const MOST_GROUPS = 100;
const MOST_BUCKETS_SHOWN = 3;

async function bucketsOf(workspace: Workspace, limit: Limit, { customers, targets, tenant }: Whose) {
  const per = limit.per ?? [];
  const columns = [...new Set(per.flatMap((dimension) => FIELDS_OF[dimension]))].map((field) => actions[field]);
  const groups = await plannedAfresh(workspace)
    .select({
      bucket: sql<string>`json_build_array(${sql.join(columns, sql`, `)})::text`,
      currency: countedCurrency,
      count: count(),
      minor: sql<number>`sum(${countedMinor})::float8`,
      oldest: sql<number>`min(${actions.countedAt})::float8`,
      ...{ kind: min(actions.kind), target: min(actions.target), targetKey: min(actions.targetKey) },
      ...{ customer: min(actions.customerId), customerKey: min(actions.customerKey) },
    })
    .from(byKey(actions))
    .where(
      and(
        inBucket(limit, {}, "workspace"),
        per.includes("target") ? anyOf(actions.targetKey, targets) : undefined,
        per.includes("customer") ? anyOf(actions.customerKey, customers) : undefined,
        tenant && eq(actions.tenantKey, tenant),
        gte(actions.countedAt, windowStart(limit, Date.parse(currentTime()))),
      ),
    )
    .groupBy(...columns, countedCurrency)
    .orderBy(desc(count()))
    .limit(MOST_GROUPS);
  const buckets = new Map<string, (typeof groups)[number] & { total: Total }>();
  for (const group of groups) {
    const bucket = buckets.get(group.bucket) ?? { ...group, total: noTotal() };
    buckets.set(group.bucket, bucket);
    bucket.oldest = Math.min(bucket.oldest, group.oldest);
    bucket.total.count += group.count;
    if (group.currency) bucket.total.amounts[group.currency] = group.minor;
  }
  return [...buckets.values()];
}

type Counted = Awaited<ReturnType<typeof bucketsOf>>[number];

function countsWords({ per = [], kinds, tools, within_s }: Limit, bucket?: Counted): string {
  const kind = per.includes("kind") && bucket?.kind ? [bucket.kind] : kinds;
  const what = listed([...(kind ?? []).map(spaced), ...(tools ?? [])]) || "changes";
  const target = per.includes("target") && bucket && named(bucket.target, bucket.targetKey as Key).name;
  const customer = per.includes("customer") && bucket && named(bucket.customer, bucket.customerKey as Key).name;
  return `${what}${target ? ` on ${target}` : ""}${customer ? ` for ${customer}` : ""}, in ${windowWords(within_s)}`;
}

const fullestFirst = (a: LimitStanding, b: LimitStanding): number =>
  (b.usage[0]?.share ?? 0) - (a.usage[0]?.share ?? 0);

async function standingsOf(workspace: Workspace, limit: Limit, whose: Whose): Promise<LimitStanding[]> {
  const standing = (bucket?: Counted): LimitStanding => ({
    id: limit.id,
    rule: describeLimit(limit),
    counts: countsWords(limit, bucket),
    usage: usageOf(limit, bucket?.total ?? noTotal(), whose.currency),
    shadow: limit.shadow ?? false,
    easesAt: bucket ? new Date(bucket.oldest + limit.within_s * 1000).toISOString() : null,
  });
  const buckets = await bucketsOf(workspace, limit, whose);
  if (buckets.length === 0) return limit.per?.includes(whose.own) ? [standing()] : [];
  return buckets.map(standing).sort(fullestFirst).slice(0, MOST_BUCKETS_SHOWN);
}

/** The limits that are kept by customer or by target, the fullest first. */
export async function limitStandings(workspace: Workspace, whose: Whose): Promise<LimitStanding[]> {
  const { limits } = (await settingsOf(workspace)).catalogue;
  const standings: LimitStanding[] = [];
  for (const limit of limits) {
    if (!hasMaximum(limit) || !limit.per?.some((by) => by === "customer" || by === "target")) continue;
    standings.push(...(await standingsOf(workspace, limit, whose)));
  }
  return standings.sort(fullestFirst);
}
