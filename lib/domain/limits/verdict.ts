import type { Decision, Money } from "@/sdk/src/contract";
import type { Shadowed, Verdict } from "../rules";
import { type Doubt, decisionOf, holding, type Standing } from "./judge";
import { limitReason } from "./sentences";
import { outcomeOf } from "./terms";

/** What a decision keeps of a limit that the call passed, or that could not be checked. */
export interface LimitRecord {
  id: string;
  /** What this limit alone made of the call. */
  decision: Decision;
  passed?: Standing["passed"];
  doubt?: Doubt;
  shadow?: true;
  /** The other actions that counted, and their minor units in the call's currency. */
  count: number;
  amount: number;
}

export const limitRecords = (standings: readonly Standing[]): LimitRecord[] =>
  standings
    .filter(({ passed, doubt }) => passed || doubt)
    .map((standing) => {
      const { limit, passed, doubt, count, amount } = standing;
      return {
        id: limit.id,
        decision: decisionOf(standing),
        passed,
        doubt,
        shadow: limit.shadow || undefined,
        count,
        amount,
      };
    });

function shadowOf(standing: Standing): Shadowed[] {
  const { limit, passed } = standing;
  const outcome = outcomeOf(limit);
  if (!limit.shadow || (!passed && decisionOf(standing) === "approved")) return [];
  return [{ rule: limit.id, would: passed && outcome !== "pause" ? outcome : "require_approval" }];
}

const STRICTNESS: Record<Decision, number> = { approved: 0, approval_required: 1, denied: 2 };

/**
 * The strictest of what the rules and the limits say. `messageOf` fills in a limit's own `message`, and `amount` is
 * the call's.
 */
export function withLimits<V extends Verdict>(
  verdict: V,
  standings: readonly Standing[],
  amount: Money | undefined,
  messageOf: (limitId: string) => string | undefined = () => undefined,
): V {
  const shadow = [...verdict.shadow, ...standings.flatMap(shadowOf)];
  const held = holding(standings);
  const [first] = held;
  if (!first || STRICTNESS[decisionOf(first)] < STRICTNESS[verdict.decision]) return { ...verdict, shadow };

  const decision = decisionOf(first);
  const agrees = decision === verdict.decision;
  // A limit that names no terms of its own takes the tool's.
  const askers = [
    ...(agrees ? [verdict] : []),
    ...held.map(({ limit }) => ({
      approvers: limit.approvers ?? verdict.approvers,
      groups: limit.group ? [limit.group] : verdict.groups,
    })),
  ];
  const terms = {
    approvers: Math.max(...askers.map(({ approvers }) => approvers)),
    groups: [...new Set(askers.flatMap(({ groups }) => groups))],
  };
  const message = (first.passed && messageOf(first.limit.id)) || limitReason(first, amount);
  if (agrees && verdict.cause === "rule") {
    return {
      ...verdict,
      ...terms,
      shadow,
      message: verdict.message ?? `The rule "${verdict.rule}" matched. ${message}`,
    };
  }
  // The review mode is only what holds when nothing else has spoken.
  if (agrees && verdict.cause !== "review_mode") return { ...verdict, ...terms, shadow };
  return { ...verdict, ...terms, shadow, decision, cause: "limit", rule: first.limit.id, message };
}
