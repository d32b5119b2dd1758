// Apart from the schema, so that pages which word a limit do not send Zod to the browser.

import type { Limit } from "./schema";

/** What a limit can keep its totals apart by. */
export const DIMENSIONS = [
  "target",
  "customer",
  "conversation",
  "tenant",
  "agent",
  "agent_version",
  "kind",
  "tool",
] as const;
export type Dimension = (typeof DIMENSIONS)[number];

export const LIMIT_OUTCOMES = ["require_approval", "deny", "alert", "pause"] as const;

export const LONGEST_WINDOW_S = 366 * 86_400;

/** It stops a payment from being refunded in slices, each too small for any rule to mind. */
export const DEFAULT_LIMIT: Limit = {
  id: "repeated-on-target",
  only_with: ["amount", "target"],
  per: ["target", "kind"],
  within_s: 86_400,
  max_count: 3,
  then: "require_approval",
};

/** A catalogue's limits with the default, which one with its id replaces and an empty list removes. */
export function limitsInForce(declared: readonly Limit[] | undefined): readonly Limit[] {
  if (declared === undefined) return [DEFAULT_LIMIT];
  const leavesDefault = declared.length > 0 && !declared.some(({ id }) => id === DEFAULT_LIMIT.id);
  return leavesDefault ? [...declared, DEFAULT_LIMIT] : declared;
}

export const outcomeOf = (limit: Limit): (typeof LIMIT_OUTCOMES)[number] => limit.then ?? "require_approval";

export const hasMaximum = (limit: Limit): boolean => limit.max_count !== undefined || limit.max_amount !== undefined;
