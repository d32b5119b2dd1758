import type { Agent, CheckStatus, Decision, Money, Resolution, Result, Source, State } from "@/sdk/src/contract";
import type { Approval } from "./approvers";
import type { Cause, Key, LogEvent, ReviewMode, Time } from "./envelope";

export interface Attempt {
  key: Key;
  source: Source;
  /** The agent key that began it. */
  keyId?: string;
  /** When its first event happened. */
  firstSeenAt: Time;
  startedAt?: Time;
  finishedAt?: Time;
  leaseUntil?: Time;
  result?: Result;
  /** It ended unknown at some point, even if it was settled later. */
  wasUnknown: boolean;
  /** Its result is only the gate's guess, made when its lease ran out. */
  leaseRanOut?: boolean;
  /** An effect, standing or reversed, accounts for it. */
  explained?: boolean;
  /** A check or a person has said that it did not take effect. */
  ruledOut: boolean;
  /** Ruled out too soon to be sure: a retry is safe only with the same key, until this time. */
  safeUntil?: Time;
  /** When the first status check or resolution after its end was made. */
  checkedAt?: Time;
  /** It ran while a denial stood. */
  afterDenial: boolean;
  /** It started or finished after its approval had expired. */
  afterExpiry: boolean;
  /** The deadline of the approval that it ran under. */
  approvalExpiresAt?: Time;
  reference?: string;
  /** What a report says that it was sent with, which may not be what was proposed. */
  amount?: Money;
  httpStatus?: number;
  idempotencyDigest?: Key;
  /** The action's `keyRound` when it began. */
  keyRound?: number;
  retryAt?: Time;
}

export interface Effect {
  reference?: string;
  amount?: Money;
  at: Time;
  attemptKey?: Key;
  /** First learned by a check, a provider or a person, not from the call's own reply. */
  learnedLater: boolean;
  /** Nothing but a person's resolution says that it happened, so a correction can take it back. */
  onlyOnWord?: boolean;
  standing: boolean;
  /** When it was undone. */
  reversedAt?: Time;
}

/** A person's word on an unknown outcome. */
export interface Resolved {
  word: Resolution;
  seq: number;
  by?: string;
  at: Time;
  reference?: string;
  /** The attempts that it spoke of. */
  attemptKeys: Key[];
}

/** Where the question "may it run?" stands. */
export interface Permission {
  status: "undecided" | "awaiting" | "approved" | "denied" | "expired" | "invalidated";
  since?: Time;
  /** A person was asked, or decided. */
  needsPerson: boolean;
  rule?: string;
  cause?: Cause;
  expiresAt?: Time;
  /** Only their members may approve, and each must be among those who do. */
  groups: string[];
  /** A group that may approve for all of those, from a time on. */
  escalation?: { to: string; at: Time };
  needed: number;
  /** Those given to the present request. */
  approvals: Approval[];
  /** The limits and pauses that made the gate ask. */
  heldBy: string[];
  /** The twins or denied actions that made the gate ask. */
  relatedKeys: Key[];
}

/** Everything that an action's envelopes say of it. */
export interface Action {
  key: Key;
  firstSeq: number;
  lastSeq: number;
  /** Proposed through the gate, not only reported. */
  gated: boolean;
  at: Time;
  /** False when `at` is only when we were told. */
  timed: boolean;
  /** Its place in a transcript. */
  position?: number;
  /** Sorts as text in the order in which actions happened. */
  place: string;

  traceKey?: Key;
  conversationKey?: Key;
  tenantKey?: Key;
  customerKey?: Key;
  /** Whom it runs for: the digests of that text, and of each address or user id in it. */
  onBehalfKeys: Key[];
  agent?: Agent;
  scopes?: string[];

  tool?: string;
  operation?: string;
  kind?: string;
  reviewMode?: ReviewMode;
  verdict?: Decision;
  alertRule?: string;
  /** The standing verdict on a reported call whose rules read more than its input. */
  judgement?: LogEvent<"action.judged">;
  duplicateWindowS: number;
  targetKey?: Key;
  amount?: Money;
  callKey?: Key;
  inputHash?: string;
  unhashed?: string[];
  /** The digest of the call with nothing left out, which no change of the catalogue can alter. */
  wholeCallKey?: Key;
  /** Actions of one tenant that share any of these are twins, if they are close in time. */
  likenesses: Key[];

  supersedesKey?: Key;
  successorKey?: Key;
  compensatesKey?: Key;

  permission: Permission;
  /** When it was first allowed or denied. */
  decidedAt?: Time;
  /** How long its first request waited for a person's decision. */
  waitedMs?: number;
  /** The standing denial, and whether a person made it. */
  denial?: { at: Time; byPerson: boolean };
  /** Twins that an approver saw through the gate and approved it beside. */
  shownTwinKeys: Key[];
  /** A hash other than the approved one was executed or refused. */
  hashMismatch: boolean;
  /** An approval ran out with no attempt made under it. */
  approvalUnused: boolean;
  /** A rejection has ended it, and nobody has reopened it. */
  stopped: boolean;
  /** How often reopening has replaced its idempotency key, if ever. */
  keyRound?: number;
  /** A client, not the provider, said that an effect was undone. The gate does not rely on that. */
  reversalUnverified: boolean;

  attempts: Attempt[];
  effects: Effect[];
  receipts: { reference?: string }[];
  /** The latest resolution by a person. */
  resolved?: Resolved;
  /** The latest check since the latest attempt. */
  lastCheck?: { status: CheckStatus; at: Time; settlesAt?: Time };
  /** How often the gate refused to begin it. */
  refusals: number;

  state: State;
}

export const isRead = (action: Pick<Action, "kind">): boolean => action.kind === "read";

export const standingEffects = (action: Action): Effect[] => action.effects.filter((effect) => effect.standing);

/** Every outside reference, standing, pending or reversed. */
export function referencesOf({ effects, attempts }: Action): string[] {
  const references = new Set<string>();
  for (const { reference } of [...effects, ...attempts]) if (reference !== undefined) references.add(reference);
  return [...references];
}

export function totalOf(effects: Effect[]): Money | undefined {
  const currency = effects[0]?.amount?.currency;
  if (currency === undefined) return undefined;
  const amounts = effects.flatMap(({ amount }) => (amount?.currency === currency ? amount.minor : []));
  return { minor: amounts.reduce((sum, minor) => sum + minor, 0), currency };
}

export const isRunning = (attempt: Attempt): boolean => !attempt.result && !attempt.ruledOut && !attempt.explained;

/** It ended unknown or pending, and nothing has said since what became of it. */
export const isUnsettled = (attempt: Attempt): boolean =>
  (attempt.result === "timeout_unknown" || attempt.result === "pending") && !attempt.ruledOut && !attempt.explained;

/** A check found nothing, but so soon that the request may still arrive. */
export const isInDoubt = (attempt: Attempt): boolean => attempt.safeUntil !== undefined && !attempt.explained;

export const startOf = (attempt: Attempt): Time => attempt.startedAt ?? attempt.firstSeenAt;

export const sameMoney = (a?: Money, b?: Money): boolean =>
  a !== undefined && a.minor === b?.minor && a.currency === b.currency;

/** After this many refusals of one action, further ones are answered slowly, and no longer logged. */
export const MOST_REFUSALS = 50;

export const isLooping = (action: Action): boolean => action.refusals >= MOST_REFUSALS;
