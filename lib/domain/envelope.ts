import type {
  Agent,
  CheckStatus,
  Decision,
  EventType,
  Json,
  JsonObject,
  MessageRole,
  Money,
  ReportedEvent,
  Resolution,
  Result,
  Source,
} from "@/sdk/src/contract";

/** A keyed digest that stands for an id: 16 base64url characters. */
export type Key = string;

/** Always UTC with milliseconds, so that times compare as text. */
export type Time = string;

/** What people and the server itself do. No client can send these. */
export const STAFF_EVENT_TYPES = [
  "action.classified",
  "action.reopened",
  "approval.withdrawn",
  "approval.escalated",
  "evidence.revealed",
  "contact.revealed",
  "field.uncovered",
  "tools.applied",
  "tool.paused",
  "tool.resumed",
  "workspace.created",
  "member.changed",
  "key.created",
  "key.revoked",
  "token.created",
  "token.revoked",
  "finding.assigned",
  "finding.noted",
  "finding.referred",
  "finding.resolved",
  "trace.reviewed",
  "statement.reconciled",
  "provider.configured",
  "log.exported",
  "data.erased",
  "retention.changed",
  "retention.applied",
  "hold.placed",
  "hold.released",
  "keyring.rotated",
  "change.requested",
  "change.decided",
  "destination.changed",
  "regions.changed",
  "backup.restored",
  "gate.opened",
] as const;
export type StaffEventType = (typeof STAFF_EVENT_TYPES)[number];

const ANNOTATIONS = new Set<string>(STAFF_EVENT_TYPES);
for (const type of ["action.classified", "action.reopened", "approval.withdrawn"]) ANNOTATIONS.delete(type);

/** It may name an action or a trace, as a note or a reveal does, but changes nothing about either. */
export const isAnnotation = ({ event_type }: Pick<Facts, "event_type">): boolean => ANNOTATIONS.has(event_type);

export const REVIEW_MODES = ["sample", "alert", "pre_approval", "policy"] as const;
export type ReviewMode = (typeof REVIEW_MODES)[number];

/** Why the gate asked a person or denied. */
export type Cause =
  | "rule"
  | "review_mode"
  | "rule_failed"
  | "uncatalogued"
  | "out_of_scope"
  | "paused"
  | "twin"
  | "similar_to_denied"
  | "predecessor";

/** What the catalogue in force made of a call. Sealed, so that findings never need the catalogue. */
export interface Classification {
  catalogue_version?: number;
  /** Absent for a tool that is not in the catalogue. */
  kind?: string;
  review_mode?: ReviewMode;
  /** What the tool's rules and review mode alone say of this input. */
  verdict?: Decision;
  alert_rule?: string;
  duplicate_window_s?: number;
  target_key?: Key;
  customer_key?: Key;
  amount?: Money;
  external_reference?: string;
}

/** An event before it has a place in the log. Nothing in it can name a customer. */
export interface Facts extends Classification {
  event_type: EventType | StaffEventType;
  source: Source;
  occurred_at?: Time;
  position?: number;

  /** Tells a resend from a new event: the digest of its `event_id`, or of its content. */
  dedupe_key?: Key;
  content_key?: Key;

  conversation_key?: Key;
  trace_key?: Key;
  action_key?: Key;
  attempt_key?: Key;
  tenant_key?: Key;
  on_behalf_key?: Key;
  supersedes_key?: Key;
  successor_key?: Key;
  compensates_key?: Key;
  finding_key?: Key;

  /** The staff member (a user id), or `command` for the operator at the command line. */
  by?: string;
  /** The id of the agent key that sent it. */
  key_id?: string;
  agent?: Agent;
  to_agent?: Agent;
  approver?: { id?: string; role?: string };
  role?: MessageRole;
  scopes?: string[];

  tool?: string;
  operation?: string;
  /** Equal for equal calls within a workspace. */
  call_key?: Key;
  /** The server's hash of the call, salted per action. */
  input_hash?: string;
  /** On a proposal, the paths that its hash leaves out. They hold for the action, whatever later catalogues say. */
  unhashed?: string[];
  /** The digest of a client's own `input_hash`. */
  reported_hash?: Key;
  idempotency_digest?: Key;

  decision?: Decision;
  cause?: Cause;
  policy_rule?: string;
  policy_version?: string;
  approvers?: number;
  approver_group?: string;
  expires_at?: Time;
  /** On a request, the actions that made the gate ask. On an approval, those that the approver saw. */
  related_keys?: Key[];
  reason_category?: string;

  timeout_ms?: number;
  duration_ms?: number;
  result?: Result;
  /** The gate ended this attempt because no report came. */
  lease_ran_out?: true;
  http_status?: number;
  retry_after_ms?: number;
  code?: string;
  status?: CheckStatus;
  resolution?: Resolution;
  /** The attempts that this check or resolution rules out. */
  frees?: Key[];
  /** Set when only the idempotency key makes a retry safe: when the destination stops honouring it. */
  frees_until?: Time;
  /** When a check could first rule the open attempts out for good. */
  settles_at?: Time;
  /** When the provider says that the effect happened. */
  effect_at?: Time;

  input_bytes?: number;
  output_bytes?: number;
  masked?: string[];
  /** The facts of a staff event. */
  data?: JsonObject;

  /** SHA-256 of the stored detail, salt included. */
  detail_digest?: string;
  /** SHA-256 of the evidence's plain text, salt included. */
  evidence_digest?: string;
  /** It came for something already erased, so its detail and evidence were never stored. */
  withheld?: "erased";
}

/** A leaf of the log: its RFC 8785 form is what is stored and hashed. `seq` counts from 0, as leaves do. */
export interface Envelope extends Facts {
  seq: number;
  recorded_at: Time;
}

/** The readable, redacted and erasable side of an event. */
export interface Detail
  extends Pick<
    ReportedEvent,
    | "event_id"
    | "conversation_id"
    | "trace_id"
    | "span_id"
    | "action_id"
    | "attempt_id"
    | "run_id"
    | "job_id"
    | "tenant_id"
    | "customer_id"
    | "actor"
    | "on_behalf_of"
    | "target"
    | "input_summary"
    | "input_hash"
    | "external_request_id"
    | "evidence_ref"
    | "context_refs"
    | "metadata"
    | "text"
    | "input"
    | "output"
    | "request"
    | "interpretation"
    | "compensates"
    | "supersedes"
    | "reason"
    | "approval_id"
    | "approval_event_id"
    | "consequence"
    | "idempotency_key"
    | "retry_reason"
    | "destination"
    | "credential_id"
    | "error"
    | "fix"
  > {
  salt?: string;
  /** The catalogue's other values to find the action by. */
  lookup?: string[];
  /** Search digests of what was masked, such as e-mail addresses. */
  masked_keys?: Key[];
  edits?: JsonObject;
  successor_id?: string;
  /** The free text of a staff event. */
  data?: Record<string, Json>;
}

/** An event on its way into the log. `evidence` is plain here, and is encrypted before it is stored. */
export interface Draft {
  facts: Facts;
  detail?: Detail;
  evidence?: JsonObject;
}

/** An event as screens get it. `detail` is null after erasure or retention. */
export interface LoggedEvent {
  envelope: Envelope;
  detail: Detail | null;
}

/** A proposal that the gate ruled on, as opposed to one that was only reported. */
export const isGateProposal = ({ event_type, source }: Facts): boolean =>
  event_type === "action.proposed" && source !== "reported";

export const proposalIn = (events: readonly LoggedEvent[]): LoggedEvent | undefined =>
  events.find(({ envelope }) => isGateProposal(envelope));

export const timeOf = (envelope: Envelope): Time => envelope.occurred_at ?? envelope.recorded_at;

export const addMs = (time: Time, ms: number): Time => new Date(Date.parse(time) + ms).toISOString();

export const msBetween = (from: Time, to: Time): number => Date.parse(to) - Date.parse(from);

/** The id to show and accept when the real one was erased, or could not be stored as it is. */
export const aliasOf = (key: Key): string => `~${key}`;

export const keyInAlias = (id: string): Key | undefined => (/^~[\w-]{16}$/.test(id) ? id.slice(1) : undefined);
