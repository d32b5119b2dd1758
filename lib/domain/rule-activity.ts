import type { Action } from "./action";
import { stillNeeded } from "./approvers";
import type { ToolEntry } from "./catalogue";
import type { Envelope } from "./envelope";
import { toolName } from "./words";

/** What one rule or limit did at the gate. Each action counts once. */
export interface Activity {
  allowed: number;
  denied: number;
  asked: number;
  /** Of those asked about: because it could not be evaluated, and then how people decided. */
  failed: number;
  peopleApproved: number;
  peopleDenied: number;
  /** In shadow: how many it would have held, and how many it would have let through. */
  wouldHold: number;
  wouldAllow: number;
}

export const noActivity = (): Activity => ({
  allowed: 0,
  denied: 0,
  asked: 0,
  failed: 0,
  peopleApproved: 0,
  peopleDenied: 0,
  wouldHold: 0,
  wouldAllow: 0,
});

/** A rule's id is its own only within its entry. A limit has no `tool`. */
export const activityKey = (id: string, tool = ""): string => `${tool}\n${id}`;

const COUNTED_AS = { approved: "allowed", denied: "denied", approval_required: "asked" } as const;

/** Adds what the gate's decisions on one action say. `entry` is the one that covers it. */
export function countActivity(
  all: Record<string, Activity>,
  action: Action,
  envelopes: readonly Envelope[],
  entry: ToolEntry | undefined,
): void {
  if (!action.gated) return;
  const tool = toolName(entry ?? action);
  const counted = new Set<string>();
  function count(key: string, ...names: (keyof Activity)[]): void {
    if (counted.has(key)) return;
    counted.add(key);
    const activity = all[key] ?? noActivity();
    all[key] = activity;
    for (const name of names) activity[name] += 1;
  }
  const people: (keyof Activity)[] = [];
  if (action.denial?.byPerson) people.push("peopleDenied");
  else if (stillNeeded(action.permission) === 0) people.push("peopleApproved");

  for (const event of envelopes) {
    if (event.event_type !== "policy.decided" || event.source === "reported") continue;
    const { decision, cause, policy_rule, shadow = [], limits = [] } = event;
    const decided = decision === "approval_required" ? people : [];
    for (const limit of limits.filter((one) => !one.shadow)) {
      const asked = limit.decision === "approval_required" ? decided : [];
      count(
        activityKey(limit.id),
        COUNTED_AS[limit.decision],
        ...asked,
        ...(limit.passed ? [] : (["failed"] as const)),
      );
    }
    for (const { rule, would } of shadow) {
      if (would === "not_judged") continue;
      const key = activityKey(rule, entry?.rules?.some(({ id }) => id === rule) ? tool : undefined);
      count(key, would === "allow" || would === "alert" ? "wouldAllow" : "wouldHold");
    }
    if (policy_rule !== undefined && (cause === "rule" || cause === "rule_failed")) {
      const failed = cause === "rule_failed" ? (["failed"] as const) : [];
      count(activityKey(policy_rule, tool), COUNTED_AS[decision], ...failed, ...decided);
    }
  }
}
