import type { Decision, Money } from "@/sdk/src/contract";
import { type Bucket, bucketOf, type Call, covers, lacking, type Total } from "./buckets";
import type { Limit } from "./schema";
import { hasMaximum, outcomeOf } from "./terms";

/** Why a limit cannot say whether a call fits. */
export type Doubt = "no_target" | "no_customer" | "no_amount" | "negative_amount" | "other_currency";

/** Where a limit's total stands for one call. */
export interface Standing {
  limit: Limit;
  /** Undefined if the call's target or customer is not known, and then the totals are 0. */
  bucket?: Bucket;
  /** The other actions that count. */
  count: number;
  /** Their minor units, in the call's currency. */
  amount: number;
  /** The maximum that the call would take it past. */
  passed?: "count" | "amount";
  doubt?: Doubt;
}

/** What stands in a bucket within the limit's window, with the call that is being judged left out. */
export type TotalIn = (limit: Limit, bucket: Bucket) => Total;

function amountDoubt({ max_amount }: Limit, { amount }: Call): Doubt | undefined {
  if (!max_amount) return undefined;
  if (!amount) return "no_amount";
  if (amount.minor < 0) return "negative_amount";
  return max_amount[amount.currency] === undefined ? "other_currency" : undefined;
}

function standingOf(limit: Limit, call: Call, totalIn: TotalIn): Standing {
  const bucket = bucketOf(limit, call);
  if (!bucket) {
    const doubt = lacking(limit, call) === "target" ? "no_target" : "no_customer";
    return { limit, count: 0, amount: 0, doubt: hasMaximum(limit) ? doubt : undefined };
  }
  const { count, amounts } = totalIn(limit, bucket);
  const { minor = 0, currency = "" } = call.amount ?? {};
  const amount = amounts[currency] ?? 0;
  const standing = { limit, bucket, count, amount };
  const doubt = amountDoubt(limit, call);
  if (!doubt && amount + minor > (limit.max_amount?.[currency] ?? Infinity)) return { ...standing, passed: "amount" };
  if (count + 1 > (limit.max_count ?? Infinity)) return { ...standing, passed: "count" };
  return { ...standing, doubt };
}

/** One standing for each limit that covers the call. */
export const judgeLimits = (limits: readonly Limit[], call: Call, totalIn: TotalIn): Standing[] =>
  limits.filter((limit) => covers(limit, call)).map((limit) => standingOf(limit, call, totalIn));

/** What the limit makes of the call, or in shadow would make of it. One that only alerts holds nothing. */
export function decisionOf({ limit, passed, doubt }: Standing): Decision {
  const outcome = outcomeOf(limit);
  if ((!passed && !doubt) || outcome === "alert") return "approved";
  return passed && outcome === "deny" ? "denied" : "approval_required";
}

/** The standings that hold the call back, those that deny first. */
export function holding(standings: readonly Standing[]): Standing[] {
  const live = standings.filter(({ limit }) => !limit.shadow);
  return (["denied", "approval_required"] as const).flatMap((decision) =>
    live.filter((standing) => decisionOf(standing) === decision),
  );
}

/** What rules see as `totals`. A limit that does not cover the call, or has no bucket for it, is absent. */
export const totalsForRules = (standings: readonly Standing[]): Record<string, { count: number; amount: number }> =>
  Object.fromEntries(
    standings.flatMap(({ limit, bucket, count, amount }) => (bucket ? [[limit.id, { count, amount }]] : [])),
  );

/** How much of the nearer maximum the others take, and the call itself, as fractions. */
export function fillOf(
  { limit, count, amount, doubt }: Standing,
  own: Money | undefined,
): { others: number; own: number } | undefined {
  const most = own && limit.max_amount?.[own.currency];
  const fills = [
    ...(own && most ? [{ others: amount / most, own: own.minor / most }] : []),
    ...(limit.max_count ? [{ others: count / limit.max_count, own: 1 / limit.max_count }] : []),
  ];
  return doubt ? undefined : fills.sort((a, b) => b.others + b.own - a.others - a.own)[0];
}
