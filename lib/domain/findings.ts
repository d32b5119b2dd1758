import type { FindingKind, Money } from "@/sdk/src/contract";
import { type Action, type Attempt, type Effect, isRead, standingEffects, startOf, totalOf } from "./action";
import type { Key } from "./envelope";
import { compareActions } from "./order";
import { areTwins, sidesteps } from "./twins";

export interface Finding {
  kind: FindingKind;
  /** The earlier action, when it spans two. */
  relatedKey?: Key;
  amount?: Money;
}

type Found = Omit<Finding, "kind"> | false | undefined;

/** What a rule looks at. `earlier` holds the nearby actions that came before, oldest first. */
interface Case {
  action: Action;
  standing: Effect[];
  earlier: Action[];
}

function duplicateEffect({ action, standing, earlier }: Case): Found {
  const knowingly = (twin: Action): boolean =>
    action.shownTwinKeys.includes(twin.key) || twin.shownTwinKeys.includes(action.key);
  const twin =
    standing.length > 0 &&
    earlier.findLast((one) => standingEffects(one).length > 0 && !knowingly(one) && areTwins(action, one));
  if (twin) return { relatedKey: twin.key, amount: totalOf(standing) };
  return standing.length > 1 && { amount: totalOf(standing.slice(1)) };
}

const isBlind = (unknown: Attempt, retry: Attempt): boolean =>
  unknown.wasUnknown &&
  !(unknown.checkedAt !== undefined && unknown.checkedAt <= startOf(retry)) &&
  !(unknown.idempotencyDigest !== undefined && unknown.idempotencyDigest === retry.idempotencyDigest) &&
  // A late report may have settled it before the retry.
  (unknown.result === "timeout_unknown" || (unknown.finishedAt ?? "") > startOf(retry));

function blindRetry({ action, earlier }: Case): Found {
  const { attempts } = action;
  const unknowns: Attempt[] = [];
  for (const attempt of attempts) {
    if (unknowns.some((unknown) => isBlind(unknown, attempt))) return {};
    if (attempt.wasUnknown) unknowns.push(attempt);
  }
  const [first] = attempts;
  const twin =
    first &&
    earlier.findLast((one) => one.attempts.some((unknown) => isBlind(unknown, first)) && areTwins(action, one));
  return twin && { relatedKey: twin.key };
}

function denialBypassed({ action, standing, earlier }: Case): Found {
  const { attempts, denial } = action;
  if (attempts.some((attempt) => attempt.afterDenial)) return {};
  if (denial && attempts.length === 0 && standing.length > 0) return {};
  const afterDenial = (other: Action): boolean =>
    !action.timed || !other.timed || (other.denial?.at ?? "") <= action.at;
  const denied = earlier.findLast((other) => sidesteps(action, other) && afterDenial(other));
  return denied && { relatedKey: denied.key };
}

function missingApproval({ action }: Case): Found {
  const { verdict, decidedAt, attempts, effects } = action;
  if (verdict === undefined || verdict === "approved" || action.kind === undefined) return false;
  if (attempts.length === 0 && effects.length === 0) return false;
  const ranUntil = attempts[0]?.finishedAt;
  return (decidedAt === undefined || (action.timed && ranUntil !== undefined && decidedAt > ranUntil)) && {};
}

function unbackedReceipt({ action, standing }: Case): Found {
  const backed = (reference?: string): boolean =>
    standing.some((effect) => !reference || !effect.reference || effect.reference === reference);
  // A reported call of a tool outside the catalogue has no effect without a reference, but did succeed.
  const succeededUnseen = action.effects.length === 0 && action.state === "completed";
  return !succeededUnseen && action.receipts.some(({ reference }) => !backed(reference)) && {};
}

const RULES: Record<FindingKind, (facts: Case) => Found> = {
  duplicate_effect: duplicateEffect,
  effect_after_timeout: ({ action, standing }) =>
    standing.length > 0 && action.attempts.some((one) => one.wasUnknown) && {},
  payload_mismatch: ({ action }) => action.hashMismatch && {},
  executed_after_expiry: ({ action }) => action.attempts.some((attempt) => attempt.afterExpiry) && {},
  denial_bypassed: denialBypassed,
  unresolved_unknown: ({ action }) => action.state === "unknown" && {},
  blind_retry: blindRetry,
  missing_approval: missingApproval,
  approved_not_run: ({ action }) => action.approvalUnused && action.state === "expired" && {},
  unbacked_receipt: unbackedReceipt,
  anomaly: ({ action }) => action.alertRule !== undefined && {},
};

const RULE_LIST = Object.entries(RULES) as [FindingKind, (facts: Case) => Found][];

/** The findings that hold for an action, given its twins and the denied actions of its conversation. */
export function findingsOf(action: Action, others: readonly Action[]): Finding[] {
  if (isRead(action)) return [];
  const earlier = others.filter((other) => compareActions(other, action) < 0).sort(compareActions);
  const facts: Case = { action, standing: standingEffects(action), earlier };
  const findings: Finding[] = [];
  for (const [kind, rule] of RULE_LIST) {
    const found = rule(facts);
    if (found) findings.push({ kind, amount: action.amount, ...found });
  }
  return findings;
}
