import type { Agent, CheckStatus, Decision, MessageRole, Money, Resolution, Result } from "@/sdk/src/contract";
import type { LimitRecord } from "../limits/verdict";
import type { Shadowed } from "../rules";
import type { EventBase, Key, Time, UnionOf } from "./common";

// The events that tell what agents did: of an action, or of the conversation around it.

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
  | "limit"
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

/** What any of these events may tell of its call. One event's word need not be repeated by the others. */
export interface Description extends EventBase, Classification {
  attempt_key?: Key;
  tenant_key?: Key;
  on_behalf_key?: Key;
  /** The addresses and user ids within a longer `on_behalf_of`. */
  on_behalf_names?: Key[];
  supersedes_key?: Key;
  compensates_key?: Key;
  agent?: Agent;
  scopes?: string[];

  tool?: string;
  operation?: string;
  /** Equal for equal calls within a workspace. */
  call_key?: Key;
  /** Set if `call_key` left something out. */
  whole_call_key?: Key;
  /** The server's hash of the call, salted per action. */
  input_hash?: string;
  /** The digest of a client's own `input_hash`. */
  reported_hash?: Key;

  input_bytes?: number;
  output_bytes?: number;
  /** The classes of data that were masked. */
  masked?: string[];
}

interface OfApproval {
  approver?: { id?: string; role?: string };
  policy_rule?: string;
  expires_at?: Time;
  reason_category?: string;
  /** Where the person decided, if not in Deedbook itself. */
  via?: "slack";
}

/** What a verdict rested on. */
interface Grounds {
  policy_rule?: string;
  policy_version?: string;
  /** What shadow rules and limits would have done. */
  shadow?: Shadowed[];
  /** The events that its facts came from. */
  fact_seqs?: number[];
}

interface OfAttempt {
  timeout_ms?: number;
  idempotency_digest?: Key;
}

/** What a status check or a person's resolution rules out. */
export interface Freeing {
  /** The attempts that did not take effect. */
  frees?: Key[];
  /** Set when only the idempotency key makes a retry safe: when the destination stops honouring it. */
  frees_until?: Time;
  /** When a check could first rule the open attempts out for good. */
  settles_at?: Time;
}

interface OfEffect {
  /** When the provider says that the effect happened. */
  effect_at?: Time;
}

type Nothing = Record<never, never>;

interface ActionFields {
  "action.proposed": {
    /** The paths that its hash leaves out. They hold for the action, whatever later catalogues say. */
    unhashed?: string[];
  };
  /** A later catalogue's reading of a call that was recorded before its tool had an entry. */
  "action.classified": {
    result?: Result;
    /** What the agent had said of a gated call that has not run, where the input comes to another amount. */
    said_amount?: Money;
  };
  /** What the rules make of a reported call, given a log of `as_of` events. The latest stands. */
  "action.judged": Grounds & { verdict: Decision; as_of: number };
  "action.reopened": { new_key?: boolean };
  "action.resolved": {
    resolution: Resolution;
    /** The earlier resolution that was mistaken. */
    corrects_seq?: number;
  } & Freeing &
    OfEffect;
  "policy.decided": Grounds & {
    decision: Decision;
    cause?: Cause;
    approvers?: number;
    approver_groups?: string[];
    /** How logs of 0.2 name a request's one group. */
    approver_group?: string;
    escalation?: { to: string; at: Time };
    /** The ids of the limits and pauses that ask for a person. A limit's pause goes by the limit's id. */
    held_by?: string[];
    limits?: LimitRecord[];
    expires_at?: Time;
    /** The actions that made the gate ask. */
    related_keys?: Key[];
  };
  "approval.granted": OfApproval & {
    /** Those of the request's groups that the approver stood for. */
    groups?: string[];
    /** The limits and pauses that the approver saw holding it. */
    lifts?: string[];
    /** The actions that the approver saw beside it. */
    related_keys?: Key[];
  };
  "approval.denied": OfApproval;
  "approval.expired": OfApproval;
  "approval.invalidated": OfApproval & { successor_key?: Key; code?: string };
  "approval.withdrawn": Nothing;
  "tool.attempt.refused": { code?: string };
  "tool.attempt.started": OfAttempt;
  "tool.attempt.finished": OfAttempt &
    OfEffect & {
      result: Result;
      duration_ms?: number;
      /** The gate ended this attempt because no report came. */
      lease_ran_out?: true;
      http_status?: number;
      retry_after_ms?: number;
      /** An audit record may say in one event that the call was approved and how it ended. */
      decision?: Decision;
      policy_rule?: string;
    };
  "status.checked": { status: CheckStatus } & Freeing & OfEffect;
  "effect.confirmed": OfEffect;
  "effect.reversed": OfEffect;
  /** Takes back what a statement said: the events at these places in the log. */
  "effect.retracted": { retracts: number[] };
  "receipt.issued": Nothing;
}

interface ThreadFields {
  "message.recorded": { role?: MessageRole };
  "trace.annotated": Nothing;
  "handoff.recorded": { to_agent?: Agent };
}

/** A step in an action's life. The fold reads these and no others. */
export type ActionEvent = UnionOf<ActionFields, Description & { action_key: Key }>;

/** What happens in a conversation or a trace, between its actions. */
export type ThreadEvent = UnionOf<ThreadFields, Description & { action_key?: undefined }>;
