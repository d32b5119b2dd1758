import type { FindingKind } from "@/sdk/src/contract";
import { type Action, isRead, referencesOf } from "./action";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./durations";
import type { Finding } from "./findings";

// What sets an action apart from a routine one. Its row and the daily roll-up both hold its traits as one number,
// so a figure and the list behind it ask the same question. A routine action has none, and a read
// can have only the first two.

/** How long a person took to decide. Each band ends before `underMs`, and starts where the one before it ends. */
export const WAITS = [
  { trait: "decided_in_1m", underMs: MINUTE_MS, limit: "1 min" },
  { trait: "decided_in_2m", underMs: 2 * MINUTE_MS, limit: "2 min" },
  { trait: "decided_in_5m", underMs: 5 * MINUTE_MS, limit: "5 min" },
  { trait: "decided_in_10m", underMs: 10 * MINUTE_MS, limit: "10 min" },
  { trait: "decided_in_30m", underMs: 30 * MINUTE_MS, limit: "30 min" },
  { trait: "decided_in_1h", underMs: HOUR_MS, limit: "1 h" },
  { trait: "decided_in_4h", underMs: 4 * HOUR_MS, limit: "4 h" },
  { trait: "decided_in_1d", underMs: DAY_MS, limit: "24 h" },
  { trait: "decided_later", underMs: Infinity, limit: "Longer" },
] as const;

/** A trait's place is its bit in stored rows. Add new ones at the end, with a migration that works them out. */
export const TRAITS = [
  "retried",
  "was_unknown",
  "several_references",
  "effect_after_timeout",
  "changed_after_approval",
  "completed_after_expiry",
  "followed_denial",
  "with_finding",
  "needed_person",
  "denied_by_person",
  "refused",
  ...WAITS.map(({ trait }) => trait),
] as const;
export type Trait = (typeof TRAITS)[number];

export const TRAIT_LABELS: Record<Trait, string> = {
  retried: "Retried",
  was_unknown: "Got no answer",
  several_references: "Has several references",
  effect_after_timeout: "Took effect after a timeout",
  changed_after_approval: "Changed after approval",
  completed_after_expiry: "Ran after its approval expired",
  followed_denial: "Went round a denial",
  with_finding: "Has a finding",
  needed_person: "Needed a person",
  denied_by_person: "Denied by a person",
  refused: "Refused a start",
  decided_in_1m: "Decided in under 1 min",
  decided_in_2m: "Decided in 1 to 2 min",
  decided_in_5m: "Decided in 2 to 5 min",
  decided_in_10m: "Decided in 5 to 10 min",
  decided_in_30m: "Decided in 10 to 30 min",
  decided_in_1h: "Decided in 30 to 60 min",
  decided_in_4h: "Decided in 1 to 4 h",
  decided_in_1d: "Decided in 4 to 24 h",
  decided_later: "Decided after more than 24 h",
};

const BIT = Object.fromEntries(TRAITS.map((trait, place) => [trait, 1 << place])) as Record<Trait, number>;

export const bitsOf = (traits: readonly Trait[]): number => traits.reduce((bits, trait) => bits | BIT[trait], 0);

/** The traits worth an index. A good part of all changes need a person, so those are found by reading back in time. */
export const RARE_TRAITS: number = bitsOf(
  TRAITS.filter((name) => name !== "needed_person" && !WAITS.some(({ trait }) => trait === name)),
);

function bitsOfFindings({ state }: Action, findings: readonly Finding[]): number {
  const found = (kind: FindingKind): Finding | undefined => findings.find((finding) => finding.kind === kind);
  const tookEffect = state === "completed" || state === "reconciled" || state === "reversed";
  let bits = BIT.with_finding;
  if (found("effect_after_timeout")) bits |= BIT.effect_after_timeout;
  if (found("payload_mismatch")) bits |= BIT.changed_after_approval;
  if (found("executed_after_expiry") && tookEffect) bits |= BIT.completed_after_expiry;
  if (found("denial_bypassed")?.relatedKey) bits |= BIT.followed_denial;
  return bits;
}

export function traitsOf(action: Action, findings: readonly Finding[]): number {
  const { attempts, effects, waitedMs } = action;
  let bits = findings.length > 0 ? bitsOfFindings(action, findings) : 0;
  if (attempts.length > 1) bits |= BIT.retried;
  if (attempts.some((attempt) => attempt.wasUnknown)) bits |= BIT.was_unknown;
  if (isRead(action)) return bits;
  if (attempts.length + effects.length > 1 && referencesOf(action).length > 1) bits |= BIT.several_references;
  if (action.permission.needsPerson) bits |= BIT.needed_person;
  if (action.denial?.byPerson) bits |= BIT.denied_by_person;
  if (action.refusals > 0) bits |= BIT.refused;
  const wait = waitedMs === undefined ? undefined : WAITS.find(({ underMs }) => waitedMs < underMs);
  return wait ? bits | BIT[wait.trait] : bits;
}
