import type { HeaderLine } from "@/lib/log/export-format";
import type { Range } from "@/lib/log/ranges";
import type { Layer } from "@/lib/log/removals";
import type { FindingKind, JsonObject, Money } from "@/sdk/src/contract";
import type { ErasureCounts } from "../erasure";
import type { Outcome } from "../finding-text";
import type { IncidentFields } from "../incidents/model";
import type { MonthSeal } from "../ledger/seal";
import type { Exceeded } from "../limits/excess";
import type { Pause } from "../pauses";
import type { Grant, Role } from "../permissions";
import type { Regression } from "../releases";
import type { Retention } from "../retention";
import type { ReviewVerdict } from "../review";
import type { Spike } from "../volume";
import type { EventBase, Key, Time, UnionOf } from "./common";

// What people and the server itself do. No client can send these. One may name an action or a trace, as a note or a
// reveal does, but changes nothing about either.

/** A finding as it stood when someone worked on it. */
export interface Snapshot {
  kind: FindingKind;
  at: Time;
  related_key: Key | null;
  amount: Money | null;
  spike: Spike | null;
}

interface OnFinding<Data> {
  finding_key: Key;
  action_key: Key;
  data: Data & { finding: Snapshot };
}

/** What an erasure is ordered to remove. It is all keys and numbers, and is enough to do it again. */
export type ErasureOrder = {
  erasure_id: string;
  matched: "customer" | "conversation" | "address" | "text" | "nothing";
  subject_key: Key;
  conversations: Key[];
  traces: Key[];
  actions: Key[];
  /** Single events outside those. */
  mentions: Range[];
  /** How many events its preview listed as staying. */
  left?: number;
  requested_by: string;
  confirmed_by: string | null;
};

/** Where copies of what was erased may remain. */
export type Copies = {
  exports: { event: number; at: Time; by: string; scope: string }[];
  backups: { at: Time; file: string }[];
  /** One that was removed gets no deletion notice. */
  destinations: { id: string; name: string; region: string; notified: boolean }[];
};

/** What one commit of an erasure removed. */
export type ErasureStep = Pick<ErasureOrder, "erasure_id" | "conversations" | "traces" | "actions" | "mentions"> & {
  removed: Record<Layer, Range[]>;
};

/**
 * A finished erasure. Its steps say what went, from the event `first_step` on, and `counts` sums them. A record with
 * no `counts` is itself its only step.
 */
export type ErasureRecord = ErasureOrder &
  Copies &
  ErasureStep & { replayed: boolean; first_step?: number; counts?: ErasureCounts };

export type ExportRecord = { scope: HeaderLine["scope"]; log_size: number; events: number; held: Range[] };

/** What a restore may have lost. */
export type Gap = {
  backup_at: string;
  /** By the newest checkpoint on the machine; null if it had none. */
  lost_events: number | null;
  erasure_journal: boolean;
  erasures_replayed: number;
};

/** The changes that one person may not make alone in the browser. */
export type ChangeKind = "erasure" | "retention" | "hold_release" | "self_grant" | "factor_waiver";

type OfChange = { request_id: string; kind: ChangeKind; summary: string };

/** What can happen to a member, other than a change of their access. */
export type MemberNote =
  | "disabled"
  | "link_made"
  | "password_set"
  | "joined"
  | "second_factor_set"
  | "second_factor_removed"
  | "recovery_code_used";

type MemberChange =
  | { change: "added" | "access_set"; user_id: string; roles: Role[]; grants: Grant[]; groups: string[] }
  | { change: "slack_linked" | "slack_unlinked"; user_id: string; slack_user_id: string }
  | { change: MemberNote; user_id: string };

type Nothing = Record<never, never>;

interface StaffFields extends IncidentFields {
  "approval.escalated": { action_key: Key; approver_group?: string };
  "evidence.revealed": Nothing;
  "contact.revealed": Nothing;
  "field.uncovered": { action_key: Key };

  "workspace.created": { data: { name: string } };
  "tools.applied": { catalogue_version: number; data: { version: number; digest: string; tools: number } };
  "pause.started": { data: Pause };
  "pause.resumed": { data: Pause };
  /** What a bucket's reported calls came to. With no `calls`, later reports have explained its finding away. */
  "limit.judged": { finding_key: Key; action_key: Key; data: { exceeded: Exceeded; at?: Time; amount?: Money } };
  "release.judged": { finding_key: Key; action_key: Key; data: { verdict: Regression; at: Time } };
  /** These two are only in logs of 0.2, which could pause a tool and nothing else. */
  "tool.paused": { tool: string; operation?: string };
  "tool.resumed": { tool: string; operation?: string };

  "member.changed": { data: MemberChange };
  "sign_in.configured": { data: { second_factor_required: boolean } };
  "key.created": { data: { id: string; can: readonly string[]; scopes: readonly string[]; agent?: string } };
  "key.revoked": { data: { id: string } };
  "token.created": { data: { id: string; user_id: string } };
  "token.revoked": { data: { id: string } };
  "change.requested": { data: OfChange & { params: JsonObject } };
  "change.decided": { data: OfChange & { requested_by: string; outcome: "confirmed" | "declined" | "withdrawn" } };

  "finding.assigned": OnFinding<{ owner_id?: string }>;
  "finding.noted": OnFinding<Nothing>;
  "finding.referred": OnFinding<Nothing>;
  /** `outcome_minor` is what was recovered or written off. */
  "finding.resolved": OnFinding<{ outcome: Outcome; outcome_minor?: number }>;
  /** Takes back its latest outcome. */
  "finding.reopened": OnFinding<Nothing>;
  /** The subject is the trace, or the action if it has none. */
  "trace.reviewed": { action_key: Key; data: { subject_key: Key; verdict: ReviewVerdict } };

  "statement.reconciled": {
    data: {
      run: string;
      account?: string;
      format: string;
      from: string;
      to: string;
      time_zone: string;
      events: number;
      pairs: number;
      counts: Record<string, number>;
    };
  };
  "statement.taken_back": { data: { run: string; events: number } };
  "statement.unpaired": { action_key: Key; data: { run: string; row: string } };
  "statement.explained": { data: { run: string; part: string; rows: number } };
  "mapping.forgotten": { data: { signature: string } };
  "month.closed": { data: MonthSeal };
  "month.reopened": { data: { month: string } };
  "journal.configured": Nothing;
  /** `host` is that of its link to tickets, or null when the link was taken away. */
  "helpdesk.configured": { data: { host: string | null } };
  "provider.configured": { data: { provider: string; enabled: boolean } };

  "log.exported": { data: ExportRecord };
  "erasure.applied": { data: ErasureStep };
  "data.erased": { data: ErasureRecord };
  "retention.changed": { data: { from: Retention; to: Retention } };
  "retention.applied": {
    data: { layer: Layer; days: number; events: number; removed: Partial<Record<Layer, Range[]>> };
  };
  "hold.placed": { data: { trace: Key } };
  "hold.released": { data: { trace: Key } };
  "keyring.rotated": { data: { public_key: string; generation: number } };
  "backup.restored": { data: Gap };
  "gate.opened": Nothing;

  "destination.changed": {
    data: {
      change: "added" | "edited" | "removed" | "restarted";
      id: string;
      channel: string;
      host: string | null;
      region: string;
      topics: string[];
      fields: string[];
    };
  };
  "slack.configured": {
    data: { change: "connected" | "tokens_replaced" | "cap_set" | "disconnected"; team_id: string; cap: Money[] };
  };
  "regions.changed": { data: { forbidden: string[] } };
}

export type StaffEvent = UnionOf<StaffFields, EventBase>;
