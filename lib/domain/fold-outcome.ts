import { LIMITS } from "@/sdk/src/contract";
import { type Action, type Attempt, type Effect, isInDoubt, isRead, isRunning, isUnsettled } from "./action";
import { type ActionEnvelope, addMs, type Envelope, type Key, type Time, timeOf } from "./envelope";

const LONGEST_BACKOFF_MS = 60_000;

/** Kept while one action is folded, so that no event has to look through all of its attempts. */
export class AttemptIndex {
  readonly byKey = new Map<Key, Attempt>();
  /** Those that began with no id, and have not ended. The latest is last. */
  readonly unnamed: Attempt[] = [];
  /** Those that have ended, and that no check has followed yet. */
  readonly unchecked = new Set<Attempt>();
  /** Those that a reported check might still rule out. */
  readonly open = new Set<Attempt>();
}

type AttemptEvent = Envelope<"tool.attempt.started" | "tool.attempt.finished">;

function attemptOf(action: Action, event: AttemptEvent, index: AttemptIndex): Attempt {
  const finishing = event.event_type === "tool.attempt.finished";
  while (index.unnamed.at(-1)?.result) index.unnamed.pop();
  const known = event.attempt_key ? index.byKey.get(event.attempt_key) : finishing && index.unnamed.at(-1);
  if (known) return known;

  const startedAt = finishing ? addMs(timeOf(event), -(event.duration_ms ?? 0)) : timeOf(event);
  const { permission, denial } = action;
  const attempt: Attempt = {
    key: event.attempt_key ?? (`#${event.content_key ?? event.seq}` as Key),
    firstSeenAt: timeOf(event),
    source: event.source,
    keyId: event.key_id,
    startedAt: finishing && event.duration_ms === undefined ? undefined : startedAt,
    keyRound: action.keyRound,
    wasUnknown: false,
    ruledOut: false,
    afterDenial: denial !== undefined && denial.at <= startedAt,
    afterExpiry: false,
    approvalExpiresAt:
      permission.status === "approved" || permission.status === "expired" ? permission.expiresAt : undefined,
  };
  action.attempts.push(attempt);
  index.byKey.set(attempt.key, attempt);
  if (!event.attempt_key) index.unnamed.push(attempt);
  action.lastCheck = undefined;
  action.approvalUnused = false;
  return attempt;
}

function touch(action: Action, event: AttemptEvent, index: AttemptIndex): Attempt {
  const attempt = attemptOf(action, event, index);
  index.open.add(attempt);
  // Telemetry may be dated before the gate's own record of the same attempt.
  if (event.source === "gate" && event.event_type === "tool.attempt.started" && attempt.source !== "gate") {
    Object.assign(attempt, { source: "gate", keyId: event.key_id, startedAt: timeOf(event), leaseUntil: undefined });
    attempt.idempotencyDigest = event.idempotency_digest;
    if (attempt.result !== "succeeded") attempt.result = undefined;
  }
  attempt.idempotencyDigest ??= event.idempotency_digest;
  if (event.source === "reported") attempt.amount ??= event.amount;
  if (action.permission.status === "expired") attempt.approvalExpiresAt ??= action.permission.expiresAt;
  const { approvalExpiresAt } = attempt;
  const isGuess = event.event_type === "tool.attempt.finished" && event.lease_ran_out;
  if (approvalExpiresAt && !isGuess && timeOf(event) > approvalExpiresAt) attempt.afterExpiry = true;
  return attempt;
}

function start(action: Action, event: Envelope<"tool.attempt.started">, index: AttemptIndex): void {
  const attempt = touch(action, event, index);
  attempt.startedAt ??= timeOf(event);
  if (action.gated)
    attempt.leaseUntil ??= addMs(timeOf(event), Math.min(event.timeout_ms ?? LIMITS.defaultLeaseMs, LIMITS.maxLeaseMs));
}

type StatusEvent = Envelope<"status.checked" | "action.resolved">;
type EffectEvent = StatusEvent | Envelope<"tool.attempt.finished" | "effect.confirmed" | "effect.reversed">;

function learnEffect(
  action: Action,
  event: EffectEvent,
  learnedLater: boolean,
  attemptKey = event.attempt_key,
): Effect {
  const reference = event.external_reference;
  let effect = action.effects.find((known) => known.reference === reference);
  const isWord = event.event_type === "action.resolved" && event.source === "person";
  if (!effect) {
    effect = {
      onlyOnWord: isWord,
      reference,
      at: event.effect_at ?? timeOf(event),
      attemptKey,
      learnedLater,
      standing: true,
    };
    action.effects.push(effect);
  }
  effect.attemptKey ??= attemptKey;
  effect.onlyOnWord &&= isWord;
  // The provider knows best what was paid.
  effect.amount = (event.source === "provider" ? event.amount : undefined) ?? effect.amount ?? event.amount;
  return effect;
}

function finish(action: Action, event: Envelope<"tool.attempt.finished">, index: AttemptIndex): void {
  const attempt = touch(action, event, index);
  const { result } = event;
  const onlyTheGateSettles = attempt.source === "gate" || (action.gated && isUnsettled(attempt));
  if (result === "timeout_unknown") attempt.wasUnknown = true;
  attempt.reference ??= event.external_reference;
  if (result === "succeeded") {
    const hasEffect = action.kind !== undefined || action.gated || event.external_reference !== undefined;
    const effect = hasEffect && !isRead(action) && learnEffect(action, event, false, attempt.key);
    // With no references, a success by another attempt after a reversal can only be a new effect.
    if (effect && !effect.standing && !effect.reference && effect.attemptKey !== attempt.key) effect.standing = true;
  } else if (attempt.result === "succeeded" || (event.source === "reported" && onlyTheGateSettles)) {
    return;
  }
  attempt.result = result;
  attempt.httpStatus = event.http_status;
  index.unchecked.add(attempt);
  attempt.leaseRanOut = event.lease_ran_out;
  attempt.finishedAt = (event.lease_ran_out && attempt.leaseUntil) || timeOf(event);
  attempt.ruledOut = false;
  attempt.safeUntil = undefined;
  if (result === "rejected") action.stopped = true;
  const backoff = Math.min(1000 * 2 ** (action.attempts.length - 1), LONGEST_BACKOFF_MS);
  const wait = event.retry_after_ms ?? (result === "rate_limited" ? backoff : undefined);
  attempt.retryAt = wait === undefined ? undefined : addMs(attempt.finishedAt, wait);
}

/** A catalogue that came later may find a reference, or a refusal, in the output of a call that succeeded. */
function reread(action: Action, event: Envelope<"action.classified">, index: AttemptIndex): void {
  const attempt = action.attempts.findLast(({ key }) => event.attempt_key === undefined || key === event.attempt_key);
  if (attempt?.result !== "succeeded" || attempt.source === "gate") return;
  const effect = action.effects.find(({ attemptKey }) => attemptKey === attempt.key);
  if (event.result === "rejected" || event.result === "timeout_unknown") {
    attempt.result = event.result;
    index.open.add(attempt);
    attempt.wasUnknown ||= event.result === "timeout_unknown";
    action.stopped ||= event.result === "rejected";
    action.effects = action.effects.filter((other) => other !== effect);
  } else if (attempt.reference === undefined) {
    attempt.reference = event.external_reference;
    const known = action.effects.some(({ reference }) => reference === attempt.reference);
    if (effect && !known) effect.reference ??= attempt.reference;
  }
}

/** Notes a person's word, and undoes the one that it corrects. Gives the attempt that was wrongly ruled out, if any. */
function takeWord(action: Action, event: Envelope<"action.resolved">, index: AttemptIndex): Key | undefined {
  const mistaken = event.corrects_seq === undefined ? undefined : action.resolved;
  const isOpen = (attempt: Attempt): boolean => isUnsettled(attempt) || isInDoubt(attempt) || isRunning(attempt);
  const attemptKeys = mistaken?.attemptKeys ?? event.frees ?? action.attempts.filter(isOpen).map(({ key }) => key);
  const { resolution: word, seq, by, external_reference: reference } = event;
  action.resolved = { word, seq, by, at: timeOf(event), reference, attemptKeys };
  if (!mistaken) return undefined;
  action.effects = action.effects.filter(({ onlyOnWord }) => !onlyOnWord);
  for (const attempt of attemptKeys.flatMap((key) => index.byKey.get(key) ?? [])) attempt.ruledOut = false;
  return attemptKeys[0];
}

/** A status check, or a person's resolution. */
function learnStatus(action: Action, event: StatusEvent, index: AttemptIndex): void {
  const at = timeOf(event);
  const trusted = event.source !== "reported";
  for (const attempt of index.unchecked) if (attempt.result) attempt.checkedAt ??= at;
  index.unchecked.clear();
  const word = event.event_type === "status.checked" ? event.status : event.resolution;
  if (event.event_type === "status.checked" && (trusted || !action.gated)) {
    action.lastCheck = { status: event.status, at, settlesAt: event.settles_at };
  }
  const itsAttempt = event.event_type === "action.resolved" && trusted ? takeWord(action, event, index) : undefined;
  if (word === "found" || word === "happened") {
    if (!isRead(action)) learnEffect(action, event, true, itsAttempt);
    return;
  }
  if (word === "unavailable" || (action.gated && !trusted)) return;
  const freed = trusted
    ? (event.frees ?? []).flatMap((key) => index.byKey.get(key) ?? [])
    : [...index.open].filter((attempt) => isUnsettled(attempt) || isRunning(attempt));
  if (!trusted) index.open.clear();
  for (const attempt of freed) {
    attempt.ruledOut = true;
    attempt.safeUntil = event.frees_until;
  }
}

/** A reversed reference stays reversed, so that a confirmation which arrives after it cannot bring it back. */
function reverse(action: Action, event: Envelope<"effect.reversed">): void {
  if (event.source === "reported") action.reversalUnverified = true;
  const everything = event.external_reference === undefined && action.effects.length > 0;
  for (const effect of everything ? action.effects : [learnEffect(action, event, true)]) {
    effect.standing = false;
    effect.reversedAt ??= event.effect_at ?? timeOf(event);
  }
}

/** The old key was what made a retry safe beside an attempt in doubt, so that attempt must be checked again. */
function replaceKey(action: Action, at: Time): void {
  action.keyRound = (action.keyRound ?? 0) + 1;
  for (const attempt of action.attempts) if (attempt.safeUntil) attempt.safeUntil = at;
}

/** Applies one event to what was tried and what came of it. */
export function evolveOutcome(action: Action, event: ActionEnvelope, index: AttemptIndex): void {
  switch (event.event_type) {
    case "tool.attempt.started":
      start(action, event, index);
      break;
    case "tool.attempt.finished":
      finish(action, event, index);
      break;
    case "action.classified":
      reread(action, event, index);
      break;
    case "tool.attempt.refused":
      action.refusals += 1;
      break;
    case "status.checked":
    case "action.resolved":
      learnStatus(action, event, index);
      break;
    case "effect.confirmed":
      if (!isRead(action)) learnEffect(action, event, event.source !== "reported");
      break;
    case "effect.reversed":
      if (!isRead(action)) reverse(action, event);
      break;
    case "receipt.issued":
      action.receipts.push({ reference: event.external_reference });
      break;
    case "action.reopened":
      if (event.new_key) replaceKey(action, timeOf(event));
      break;
    case "action.proposed":
    case "action.judged":
    case "policy.decided":
    case "approval.granted":
    case "approval.denied":
    case "approval.expired":
    case "approval.invalidated":
    case "approval.withdrawn":
    case "effect.retracted":
      break;
    default:
      event satisfies never;
  }
}

/** Once all events are in: ties effects to the attempts that they account for. */
export function settleEffects(action: Action): void {
  if (action.effects.length === 0) return;
  const named = action.effects.filter((effect) => effect.reference !== undefined);
  const unnamed = action.effects.find((effect) => effect.reference === undefined);
  // An effect with no reference is taken to be the one whose reference came later.
  if (unnamed && named[0]) {
    if (action.effects[0] === unnamed) named[0].learnedLater = unnamed.learnedLater;
    named[0].attemptKey ??= unnamed.attemptKey;
    named[0].amount ??= unnamed.amount;
    action.effects = named;
  }
  for (const effect of action.effects) {
    effect.attemptKey ??= action.attempts.find((one) => one.reference && one.reference === effect.reference)?.key;
    const itsAttempt = action.attempts.find(({ key }) => key === effect.attemptKey || action.attempts.length === 1);
    effect.amount ??= itsAttempt?.amount ?? action.amount;
    for (const attempt of action.attempts) {
      if (effect.attemptKey === attempt.key || (!effect.attemptKey && attempt.result)) attempt.explained = true;
    }
  }
}
