import type { Decision, FindingKind, Money } from "@/sdk/src/contract";
import { type Action, type Attempt, type Effect, isLooping, isRead, standingEffects, startOf, totalOf } from "./action";
import type { Key } from "./envelope";
import { hasPassed, isAhead } from "./envelope";
import type { ActionNeed, History } from "./history/needs";
import { compareText } from "./order";
import { tookEffect } from "./took-effect";
import { earlierTwins, hasPaid, sidesteppedDenials, wasEverUnknown } from "./twins";

export interface Finding {
  kind: FindingKind;
  /** The earlier action, when it spans two. */
  relatedKey?: Key;
  amount?: Money;
  /** For a missing approval, what the gate would have done. */
  verdict?: Decision;
}

type Found = Omit<Finding, "kind"> | false | undefined;

/** What a rule looks at. */
interface Case {
  action: Action;
  standing: Effect[];
  history: History;
}

function duplicateEffect({ action, standing, history }: Case): Found {
  if (standing.length === 0) return false;
  const knowingly = (twin: Action): boolean =>
    action.shownTwinKeys.includes(twin.key) || twin.shownTwinKeys.includes(action.key);
  const paid = earlierTwins(action, history.recall({ type: "earlier paid twins", of: action }), hasPaid);
  const twin = paid.find((one) => !knowingly(one));
  if (twin) return { relatedKey: twin.key, amount: totalOf(standing) };
  // The excess is what was paid last, whenever the log heard of it.
  return standing.length > 1 && { amount: totalOf(standing.toSorted((a, b) => compareText(a.at, b.at)).slice(1)) };
}

/** When `retry` began, nobody knew how `unknown` had ended: from a check, or from a late report. */
const wasInTheDark = (unknown: Attempt, retry: Attempt): boolean =>
  unknown.wasUnknown &&
  !hasPassed(unknown.checkedAt, startOf(retry)) &&
  (unknown.result === "timeout_unknown" || isAhead(unknown.finishedAt, startOf(retry)));

export const isBlind = (unknown: Attempt, retry: Attempt): boolean =>
  wasInTheDark(unknown, retry) &&
  !(unknown.idempotencyDigest !== undefined && unknown.idempotencyDigest === retry.idempotencyDigest);

function blindRetry({ action, history }: Case): Found {
  const { attempts } = action;
  let inTheDark: Attempt[] = [];
  for (const attempt of attempts) {
    inTheDark = inTheDark.filter((unknown) => wasInTheDark(unknown, attempt));
    if (inTheDark.some((unknown) => isBlind(unknown, attempt))) return {};
    if (attempt.wasUnknown) inTheDark.push(attempt);
  }
  const [first] = attempts;
  if (!first) return false;
  const unknowns = earlierTwins(action, history.recall({ type: "earlier unknown twins", of: action }), wasEverUnknown);
  const twin = unknowns.find((one) => one.attempts.some((unknown) => isBlind(unknown, first)));
  return twin && { relatedKey: twin.key };
}

function denialBypassed({ action, standing, history }: Case): Found {
  const { attempts, denial } = action;
  if (attempts.some((attempt) => attempt.afterDenial)) return {};
  if (denial && attempts.length === 0 && standing.length > 0) return {};
  const [denied] = sidesteppedDenials(action, history.recall({ type: "sidestepped denials", of: action }));
  return denied && { relatedKey: denied.key };
}

function missingApproval({ action }: Case): Found {
  const { verdict, decidedAt, attempts, effects } = action;
  if (verdict === undefined || verdict === "approved" || action.kind === undefined) return false;
  if (attempts.length === 0 && effects.length === 0) return false;
  const ranUntil = attempts[0]?.finishedAt;
  return (decidedAt === undefined || (action.timed && ranUntil !== undefined && decidedAt > ranUntil)) && { verdict };
}

function unbackedReceipt({ action, standing }: Case): Found {
  const backed = (reference?: string): boolean =>
    standing.some((effect) => !reference || !effect.reference || effect.reference === reference);
  // A reported call of a tool outside the catalogue has no effect without a reference, but did succeed.
  const succeededUnseen = action.effects.length === 0 && action.state === "completed";
  return !succeededUnseen && action.receipts.some(({ reference }) => !backed(reference)) && {};
}

/** Several effects are a duplicate, and a changed input has its own finding. The amount is the difference. */
function amountMismatch({ action }: Case): Found {
  const { times, each, insteadOf } = tookEffect(action);
  if (times !== 1 || !each || !insteadOf || (action.hashMismatch && !action.gated)) return false;
  const minor = each.currency === insteadOf.currency ? Math.abs(each.minor - insteadOf.minor) : each.minor;
  return { amount: { ...each, minor } };
}

/** The two that are left out are about a whole bucket or version, and have judges of their own. */
const RULES: Record<Exclude<FindingKind, "limit_exceeded" | "release_regressed">, (subject: Case) => Found> = {
  duplicate_effect: duplicateEffect,
  effect_after_timeout: ({ action, standing }) =>
    standing.length > 0 && action.attempts.some((one) => one.wasUnknown) && {},
  payload_mismatch: ({ action }) => action.hashMismatch && {},
  amount_mismatch: amountMismatch,
  executed_after_expiry: ({ action }) => action.attempts.some((attempt) => attempt.afterExpiry) && {},
  denial_bypassed: denialBypassed,
  unresolved_unknown: ({ action }) => action.state === "unknown" && {},
  blind_retry: blindRetry,
  missing_approval: missingApproval,
  approved_not_run: ({ action }) => action.approvalUnused && action.state === "expired" && {},
  unbacked_receipt: unbackedReceipt,
  refusal_loop: ({ action }) => isLooping(action) && { amount: undefined },
  anomaly: ({ action }) => action.alertRule !== undefined && {},
};

const RULE_LIST = Object.entries(RULES) as [FindingKind, (subject: Case) => Found][];

/** The history that `findingsOf` reads. */
export function findingNeeds(action: Action): ActionNeed[] {
  if (isRead(action)) return [];
  const needs: ActionNeed[] = [{ type: "sidestepped denials", of: action }];
  if (hasPaid(action)) needs.push({ type: "earlier paid twins", of: action });
  if (action.attempts.length > 0) needs.push({ type: "earlier unknown twins", of: action });
  return needs;
}

export function findingsOf(action: Action, history: History): Finding[] {
  if (isRead(action)) return [];
  const subject: Case = { action, standing: standingEffects(action), history };
  const findings: Finding[] = [];
  for (const [kind, rule] of RULE_LIST) {
    const found = rule(subject);
    if (found) findings.push({ kind, amount: action.amount, ...found });
  }
  return findings;
}
