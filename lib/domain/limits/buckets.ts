import type { Money } from "@/sdk/src/contract";
import { type Action, isRead, standingEffects, totalOf } from "../action";
import type { Key } from "../envelope";
import { isLive } from "../twins";
import type { Limit } from "./schema";
import type { Dimension } from "./terms";

/** What limits and pauses see of a call. An `Action` is one. */
export type Call = Pick<
  Action,
  "tool" | "operation" | "kind" | "targetKey" | "customerKey" | "conversationKey" | "tenantKey" | "agent" | "amount"
>;

/** The part of a limit that says which actions count together. */
export type Scope = Pick<Limit, "kinds" | "tools" | "only_with" | "per">;

/** The values that the actions of a bucket share. Null is shared too: by the calls that lack that value. */
export interface Bucket {
  targetKey?: Key | null;
  customerKey?: Key | null;
  conversationKey?: Key | null;
  tenantKey?: Key | null;
  agentId?: string | null;
  agentVersion?: string | null;
  kind?: string | null;
  tool?: string | null;
  operation?: string | null;
}

/** Two tenants may each have an order 1042, and two agents a version 2. */
export const FIELDS_OF: Record<Dimension, readonly (keyof Bucket)[]> = {
  target: ["tenantKey", "targetKey"],
  customer: ["tenantKey", "customerKey"],
  conversation: ["conversationKey"],
  tenant: ["tenantKey"],
  agent: ["agentId"],
  agent_version: ["agentId", "agentVersion"],
  kind: ["kind"],
  tool: ["tool", "operation"],
};

function valueIn(call: Call, field: keyof Bucket): string | null {
  if (field === "agentId") return call.agent?.id ?? null;
  if (field === "agentVersion") return call.agent?.version ?? null;
  return call[field] ?? null;
}

/** `payments` names each of that tool's operations, and `payments.refund` one of them. */
export const namesTool = (name: string, { tool, operation }: Call): boolean =>
  name === tool || (operation !== undefined && name === `${tool}.${operation}`);

const NEEDED = { amount: "amount", target: "targetKey", customer: "customerKey" } as const;

export function covers({ kinds, tools, only_with = [] }: Scope, call: Call): boolean {
  if (isRead(call) || only_with.some((name) => call[NEEDED[name]] === undefined)) return false;
  if (!kinds && !tools) return true;
  return Boolean(kinds?.includes(call.kind ?? "") || tools?.some((name) => namesTool(name, call)));
}

/** A target or a customer that the limit is kept by, and that the call does not name. It then has no bucket. */
export const lacking = ({ per = [] }: Scope, call: Call): "target" | "customer" | undefined =>
  (["target", "customer"] as const).find((name) => per.includes(name) && call[NEEDED[name]] === undefined);

/** Undefined if the limit does not cover the call, or cannot tell whose it is. */
export function bucketOf(scope: Scope, call: Call): Bucket | undefined {
  if (!covers(scope, call) || lacking(scope, call)) return undefined;
  const bucket: Record<string, string | null> = {};
  for (const dimension of scope.per ?? [])
    for (const field of FIELDS_OF[dimension]) bucket[field] = valueIn(call, field);
  return bucket;
}

export function isIn(bucket: Bucket, call: Call): boolean {
  for (const field in bucket) {
    if (bucket[field as keyof Bucket] !== valueIn(call, field as keyof Bucket)) return false;
  }
  return true;
}

/** Equal for two buckets that hold the same actions, whatever their limits' ids, windows and maximums. */
export const bucketName = ({ kinds, tools, only_with, per }: Scope, bucket: Bucket): string =>
  JSON.stringify([kinds, tools, only_with, per, Object.values(bucket)]);

/** What one action adds to the totals. */
export interface Share {
  /** In milliseconds. Undefined if no time was recorded. */
  at?: number;
  amount?: Money;
}

/** An action counts while it would be a live twin: from when it last ran, and for what took effect. */
export function shareOf(action: Action): Share | undefined {
  // A reported call of a tool outside the catalogue may be a read, for all that is known.
  const isChange = !isRead(action) && (action.gated || action.kind !== undefined);
  if (!isChange || !isLive(action)) return undefined;
  const started = action.attempts.at(-1)?.startedAt;
  return {
    at: action.timed ? Date.parse(started && started > action.at ? started : action.at) : undefined,
    amount: totalOf(standingEffects(action)) ?? action.amount,
  };
}

/** How many actions stand, and their minor units by currency. */
export interface Total {
  count: number;
  amounts: Record<string, number>;
}

export const noTotal = (): Total => ({ count: 0, amounts: {} });

export const copyOf = ({ count, amounts }: Total): Total => ({ count, amounts: { ...amounts } });

/** A negative amount adds nothing, so that it cannot make room under a limit. */
export function addShare(total: Total, { amount }: Share, sign: 1 | -1 = 1): void {
  total.count += sign;
  if (!amount || amount.minor <= 0) return;
  total.amounts[amount.currency] = (total.amounts[amount.currency] ?? 0) + sign * amount.minor;
}

export function addTotal(total: Total, other: Total, sign: 1 | -1 = 1): void {
  total.count += sign * other.count;
  for (const [currency, minor] of Object.entries(other.amounts)) {
    total.amounts[currency] = (total.amounts[currency] ?? 0) + sign * minor;
  }
}

/** The first millisecond of the window that ends at `now`. An action exactly `within_s` old has left it. */
export const windowStart = ({ within_s }: Pick<Limit, "within_s">, now: number): number =>
  now - Math.ceil(within_s * 1000) + 1;

/** What stands in one bucket? */
export interface TotalQuestion {
  limit: Limit;
  bucket: Bucket;
  /** The first millisecond that counts. */
  since: number;
  /** Its actions with no recorded time count too. */
  conversationKey?: Key;
}
