/** The names that cross the wire. The server and the SDK both take them from here. */

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export interface Money {
  minor: number;
  currency: string;
}

export const LIMITS = {
  requestBytes: 10 * 1024 * 1024,
  batchEvents: 1000,
  eventBytes: 1024 * 1024,
  nesting: 64,
  actionEvents: 1000,
  actionEnvelopeBytes: 2 * 1024 * 1024,
  detailTextBytes: 16 * 1024,
  idLength: 256,
  pageSize: 500,
  defaultLeaseMs: 30_000,
  maxLeaseMs: 15 * 60_000,
  maxWaitSeconds: 60,
} as const;

export const EVENT_TYPES = [
  "message.recorded",
  "trace.annotated",
  "handoff.recorded",
  "action.proposed",
  "policy.decided",
  "approval.granted",
  "approval.denied",
  "approval.invalidated",
  "tool.attempt.refused",
  "tool.attempt.started",
  "tool.attempt.finished",
  "approval.expired",
  "status.checked",
  "action.resolved",
  "effect.confirmed",
  "receipt.issued",
  "effect.reversed",
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export const SOURCES = ["gate", "person", "reported", "provider"] as const;
export type Source = (typeof SOURCES)[number];

export const RESULTS = ["succeeded", "pending", "not_accepted", "rate_limited", "rejected", "timeout_unknown"] as const;
export type Result = (typeof RESULTS)[number];

export const STATES = [
  "completed",
  "reconciled",
  "started",
  "pending",
  "unknown",
  "reversed",
  "superseded",
  "denied",
  "expired",
  "awaiting_approval",
  "failed",
  "approved",
  "proposed",
] as const;
export type State = (typeof STATES)[number];

export const NEXT_STEPS = [
  "begin",
  "await_approval",
  "check_status",
  "review",
  "retry",
  "wait",
  "stop",
  "done",
] as const;
export type Next = (typeof NEXT_STEPS)[number];

export const REFUSALS = [
  "already_completed",
  "attempt_in_progress",
  "check_status_first",
  "review_required",
  "superseded",
  "denied",
  "stopped",
  "payload_changed",
  "approval_pending",
  "approval_expired",
  "possible_duplicate",
  "too_early",
] as const;
export type RefusalCode = (typeof REFUSALS)[number];

export const DECISIONS = ["approved", "denied", "approval_required"] as const;
export type Decision = (typeof DECISIONS)[number];

export const CHECK_STATUSES = ["found", "not_found", "unavailable"] as const;
export type CheckStatus = (typeof CHECK_STATUSES)[number];

export const RESOLUTIONS = ["happened", "did_not_happen"] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

export const MESSAGE_ROLES = ["customer", "agent", "operator"] as const;
export type MessageRole = (typeof MESSAGE_ROLES)[number];

export const DENIAL_CATEGORIES = ["against_policy", "wrong_details", "duplicate", "suspected_fraud", "other"] as const;
export type DenialCategory = (typeof DENIAL_CATEGORIES)[number];

export const FINDING_KINDS = [
  "duplicate_effect",
  "effect_after_timeout",
  "payload_mismatch",
  "amount_mismatch",
  "executed_after_expiry",
  "denial_bypassed",
  "unresolved_unknown",
  "blind_retry",
  "missing_approval",
  "approved_not_run",
  "unbacked_receipt",
  "refusal_loop",
  "limit_exceeded",
  "release_regressed",
  "anomaly",
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export const FIELD_RULES = ["volatile", "credential", "drop", "mask", "show"] as const;
export type FieldRule = (typeof FIELD_RULES)[number];
/** Paths such as `input.note` or `output.card.last4`, each with how it is treated. */
export type FieldRules = Readonly<Record<string, FieldRule>>;

export interface Agent {
  id?: string;
  version?: string;
  model?: string;
  prompt_version?: string;
}

/** What any event, and any proposal, may say. */
export interface CommonFields {
  event_id?: string;
  occurred_at?: string;
  /** The place in a transcript, which orders events whose time was not recorded. */
  position?: number;
  conversation_id?: string;
  trace_id?: string;
  span_id?: string;
  action_id?: string;
  attempt_id?: string;
  run_id?: string;
  job_id?: string;
  tenant_id?: string;
  customer_id?: string;
  actor?: { type?: string; id?: string };
  on_behalf_of?: string;
  scopes?: string[];
  agent?: Agent;
  tool?: string;
  operation?: string;
  target?: string;
  amount?: Money;
  input_summary?: string;
  input_hash?: string;
  external_reference?: string;
  external_request_id?: string;
  evidence_ref?: string;
  context_refs?: Json[];
  metadata?: JsonObject;
}

/** An event as a client sends it. Which fields each type uses is in docs/events.md. */
export interface ReportedEvent extends CommonFields {
  event_type: EventType;
  role?: MessageRole;
  text?: string;
  input?: Json;
  output?: Json;
  request?: string;
  interpretation?: string;
  compensates?: string;
  supersedes?: string;
  decision?: Decision;
  policy_rule?: string;
  policy_version?: string;
  reason?: string;
  reason_category?: string;
  approval_id?: string;
  approval_event_id?: string;
  approver?: { id?: string; role?: string };
  consequence?: string;
  expires_at?: string;
  idempotency_key?: string;
  retry_reason?: string;
  destination?: string;
  timeout_ms?: number;
  /** How long a finished attempt took, which dates its start when no `started` is sent. */
  duration_ms?: number;
  credential_id?: string;
  result?: Result;
  http_status?: number;
  error?: Json;
  fix?: string;
  retry_after_ms?: number;
  code?: string;
  status?: CheckStatus;
  resolution?: Resolution;
  /** When the provider says that the effect happened, if not when it was learned. */
  effect_at?: string;
  to_agent?: Agent;
}

export interface Rejection {
  index: number;
  code: string;
  message: string;
}

export interface IngestReply {
  accepted: number;
  duplicates: number;
  rejected: Rejection[];
}

export interface ProposeRequest extends CommonFields {
  tool: string;
  input: Json;
  request?: string;
  interpretation?: string;
  compensates?: string;
}

export interface Grant {
  attempt_id: string;
  idempotency_key: string;
  metadata: { trace_id: string; action_id: string };
  lease_expires_at: string;
}

export interface FinishRequest extends CommonFields {
  result: Result;
  output?: Json;
  http_status?: number;
  error?: Json;
  fix?: string;
  retry_after_ms?: number;
}

export interface CheckRequest extends CommonFields {
  status: CheckStatus;
  reason?: string;
  /** What the destination holds, returned as the result of a later replay. */
  output?: Json;
}

export interface AttemptReply {
  attempt_id: string;
  source: Source;
  started_at: string | null;
  finished_at: string | null;
  result: Result | null;
  external_reference: string | null;
}

export const STATUSES = ["done", "pending", "unknown", "failed", "denied", "expired", "superseded"] as const;
export const AWAITED = ["approval", "attempt", "destination"] as const;

/** What a client tells its caller if it stops here. Which status has which fields is in docs/sdk.md. */
export interface OutcomeReply {
  status: (typeof STATUSES)[number];
  message: string;
  reference?: string | null;
  waiting_for?: (typeof AWAITED)[number];
  retryable?: boolean;
  fix?: string;
  retry_after_ms?: number;
  successor_id?: string | null;
}

export interface ActionReply {
  action_id: string;
  trace_id: string | null;
  conversation_id: string | null;
  tool: string | null;
  operation: string | null;
  kind: string | null;
  state: State;
  next: Next;
  /** False for an action that was only reported. */
  gated: boolean;
  consequence: string | null;
  input_hash: string | null;
  /** What its attempts have passed to the destination. */
  idempotency_key: string | null;
  amount: Money | null;
  attempts: AttemptReply[];
  /** The effects that stand. */
  effects: { external_reference: string | null; amount: Money | null }[];
  policy_rule: string | null;
  /** Why it was denied, or why a person is asked. */
  reason: string | null;
  expires_at: string | null;
  approvals: { given: number; needed: number };
  /** What would make a rejected call work. */
  fix: string | null;
  /** How long until a retry, or a status check that can free one, is worth making. */
  retry_after_ms: number | null;
  /** The redacted output of the call that took effect. */
  output: Json;
  supersedes: string | null;
  successor_id: string | null;
  /** On a successor that an approver made: the values to set in the first caller's input, by path (`input.amount`). */
  edits: JsonObject | null;
  compensates: string | null;
  /** Changes with each attempt, state and resolution. A resolution may name it as `based_on`. */
  outcome_version: string;
  outcome: OutcomeReply;
}

export interface ErrorReply {
  error: {
    code: string;
    message: string;
    action?: ActionReply;
    successor?: ActionReply;
    retry_after_ms?: number;
    /** Set if the refused caller can do no more. */
    outcome?: OutcomeReply;
  };
}

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

/** Secrets, for clients that cannot run sdk/src/redact. The patterns mean the same in JavaScript and in Python. */
export interface SecretRules {
  /** For a field's name in snake case. The first match counts, and a null class is no secret. */
  names: { class: string | null; pattern: string }[];
  /** Names that are read with their parent's, as `card.number` is. */
  parts: string;
  /** For any text, in order. A pattern's first group, if it has one, stays readable. */
  text: { class: string; pattern: string; ignore_case: boolean }[];
}

/** `GET /client-config`: what a client needs to strip secrets as the server would. */
export interface ClientConfig {
  digest_key: string;
  secrets: SecretRules;
  /** What the calling key was made for: `gate`, `record`, `read`. */
  can: string[];
  /** The only agent that the key may speak as, if it was made for one. */
  agent_id: string | null;
  tools: { tool: string; operation?: string; kind: string; fields: FieldRules; check?: JsonObject }[];
}
