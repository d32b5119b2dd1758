import type { Json, JsonObject } from "@/sdk/src/contract";
import type { Envelope, StaffEventType } from "./envelope";
import { type Retention, retentionInWords } from "./retention";
import { listed, plural, spaced, toolName } from "./words";

/** What people did to the record, in the groups that an auditor asks about. */
export const AUDIT_GROUPS = {
  revealed: { label: "Revealed", types: ["evidence.revealed", "contact.revealed", "field.uncovered"] },
  exported: { label: "Exported", types: ["log.exported"] },
  removed: {
    label: "Erasure and retention",
    types: ["data.erased", "retention.changed", "retention.applied", "hold.placed", "hold.released"],
  },
  confirmed: { label: "Second person", types: ["change.requested", "change.decided"] },
  access: {
    label: "Access",
    types: ["member.changed", "key.created", "key.revoked", "token.created", "token.revoked"],
  },
  settings: {
    label: "Rules and settings",
    types: [
      "tools.applied",
      "tool.paused",
      "tool.resumed",
      "destination.changed",
      "regions.changed",
      "provider.configured",
      "keyring.rotated",
      "backup.restored",
      "gate.opened",
      "workspace.created",
    ],
  },
  outcomes: { label: "Outcomes", types: ["finding.resolved", "statement.reconciled"] },
} as const satisfies Record<string, { label: string; types: readonly StaffEventType[] }>;

export type AuditGroup = keyof typeof AUDIT_GROUPS;
type AuditedType = (typeof AUDIT_GROUPS)[AuditGroup]["types"][number];

export const isAuditGroup = (name: unknown): name is AuditGroup =>
  typeof name === "string" && Object.hasOwn(AUDIT_GROUPS, name);

type Sentence = (data: JsonObject, nameOf: (id: Json | undefined) => string, envelope: Envelope) => string;

const all = (...lists: (Json | undefined)[]): string => listed(lists.flatMap((list) => (list ?? []) as string[]));

const lowered = (text: Json | undefined): string => String(text).replace(/^./, (first) => first.toLowerCase());

const memberChange: Sentence = ({ change, user_id, roles, grants, groups }, nameOf) => {
  const who = nameOf(user_id);
  const words: Record<string, string> = {
    added: `Added ${who}, with ${all(roles, grants, groups)}`,
    access_set: `Set the access of ${who} to ${all(roles, grants, groups)}`,
    disabled: `Disabled ${who}`,
    link_made: `Made a sign-in link for ${who}`,
    password_set: `A password was set for ${who}`,
    joined: `${who} joined`,
  };
  return words[String(change)] ?? `Changed the membership of ${who}`;
};

const exported: Sentence = ({ scope, events }) => {
  const { kind, from, to } = scope as Record<string, string | undefined>;
  const minute = (time: string): string => time.slice(0, 16).replace("T", " ").replace(" 00:00", "");
  const period = `what happened${from ? ` from ${minute(from)}` : ""}${to ? ` until the start of ${minute(to)}` : ""} UTC`;
  return `Exported ${kind === "period" ? period : kind === "trace" ? "a trace" : "everything"}: ${plural(Number(events), "event")}`;
};

const erased: Sentence = ({ conversations, actions, confirmed_by, requested_by, replayed }, nameOf) => {
  const what = `${plural((conversations as Json[]).length, "conversation")} and ${plural((actions as Json[]).length, "action")}`;
  if (replayed) return `Erased ${what} again, after a restore`;
  return confirmed_by ? `Erased ${what}, as ${nameOf(requested_by)} asked` : `Erased ${what}`;
};

const DECIDED: Record<string, string> = { confirmed: "Confirmed", declined: "Declined", withdrawn: "Withdrew" };

const SENTENCES: Record<AuditedType, Sentence> = {
  "evidence.revealed": () => "Opened the full payloads of an action",
  "contact.revealed": () => "Unmasked contact details",
  "field.uncovered": () => "Uncovered a masked field of a request",
  "log.exported": exported,
  "data.erased": erased,
  "retention.changed": ({ to }) => `Set retention to keep ${retentionInWords(to as Retention)}`,
  "retention.applied": ({ layer, events, days }) =>
    `Deleted the ${layer} of ${plural(Number(events), "event")} older than ${plural(Number(days), "day")}`,
  "hold.placed": () => "Put a trace on hold",
  "hold.released": () => "Released the hold on a trace",
  "change.requested": ({ summary }) => `Asked to ${lowered(summary)}`,
  "change.decided": ({ outcome, summary, requested_by }, nameOf) =>
    `${DECIDED[String(outcome)]} ${outcome === "withdrawn" ? "their request" : `the request of ${nameOf(requested_by)}`} to ${lowered(summary)}`,
  "member.changed": memberChange,
  "key.created": ({ id, can }, nameOf) => `Made the agent key ${nameOf(id)}, which can ${all(can)}`,
  "key.revoked": ({ id }, nameOf) => `Revoked the agent key ${nameOf(id)}`,
  "token.created": ({ user_id }, nameOf) => `Made an API token for ${nameOf(user_id)}`,
  "token.revoked": ({ id }, nameOf) => `Revoked the API token ${nameOf(id)}`,
  "tools.applied": ({ version, tools }) =>
    `Applied version ${version} of the catalogue, with ${plural(Number(tools), "tool")}`,
  "tool.paused": (_data, _names, envelope) => `Paused ${toolName(envelope)}`,
  "tool.resumed": (_data, _names, envelope) => `Resumed ${toolName(envelope)}`,
  "destination.changed": ({ change, channel, host, region }) =>
    `Destination ${spaced(String(change))}: ${channel}${host ? ` at ${host}` : ""}, in ${region}`,
  "regions.changed": ({ forbidden }) =>
    all(forbidden) ? `Forbade sending to ${all(forbidden)}` : "Allowed sending to any region",
  "provider.configured": ({ provider, enabled }) => `Turned ${enabled ? "on" : "off"} webhooks from ${provider}`,
  "keyring.rotated": ({ generation }) => `Rotated the evidence and signing keys, to generation ${generation}`,
  "backup.restored": ({ backup_at, lost_events }) =>
    `Restored the backup of ${backup_at}, losing ${lost_events === null ? "an unknown number of events" : plural(Number(lost_events), "event")}`,
  "gate.opened": () => "Opened the gate after a restore",
  "workspace.created": () => "Made this workspace",
  "finding.resolved": ({ outcome }) => `Closed a finding as ${spaced(String(outcome))}`,
  "statement.reconciled": () => "Reconciled a provider's statement",
};

/** The ids of the people and keys that a sentence may name. */
export const staffIn = ({ by, data = {} }: Envelope): string[] =>
  [by, data.user_id, data.id, data.requested_by].filter((id) => typeof id === "string");

export function auditSentence(envelope: Envelope, names: ReadonlyMap<string, string>): string {
  const nameOf = (id: Json | undefined): string => names.get(String(id)) ?? String(id);
  return SENTENCES[envelope.event_type as AuditedType](envelope.data ?? {}, nameOf, envelope);
}
