import type { Envelope, StaffEventType } from "./envelope";
import { fieldsOf } from "./envelope";
import { countsOf } from "./erasure";
import { formatMoney } from "./money";
import { pausedWords } from "./pauses";
import { retentionInWords } from "./retention";
import { listed, plural, spaced, toolName } from "./words";

/** What people did to the record, in the groups that an auditor asks about. */
export const AUDIT_GROUPS = {
  revealed: { label: "Revealed", types: ["evidence.revealed", "contact.revealed", "field.uncovered"] },
  exported: { label: "Exported", types: ["log.exported", "incident.exported"] },
  removed: {
    label: "Erasure and retention",
    types: ["data.erased", "retention.changed", "retention.applied", "hold.placed", "hold.released"],
  },
  confirmed: { label: "Second person", types: ["change.requested", "change.decided"] },
  access: {
    label: "Access",
    types: ["member.changed", "sign_in.configured", "key.created", "key.revoked", "token.created", "token.revoked"],
  },
  settings: {
    label: "Rules and settings",
    types: [
      "tools.applied",
      "pause.started",
      "pause.resumed",
      "tool.paused",
      "tool.resumed",
      "destination.changed",
      "slack.configured",
      "regions.changed",
      "provider.configured",
      "helpdesk.configured",
      "keyring.rotated",
      "backup.restored",
      "gate.opened",
      "workspace.created",
    ],
  },
  outcomes: {
    label: "Outcomes",
    types: [
      "finding.resolved",
      "finding.reopened",
      "incident.opened",
      "incident.closed",
      "incident.reopened",
      "statement.reconciled",
      "statement.taken_back",
      "statement.unpaired",
      "statement.explained",
      "mapping.forgotten",
      "month.closed",
      "month.reopened",
      "journal.configured",
    ],
  },
} as const satisfies Record<string, { label: string; types: readonly StaffEventType[] }>;

export type AuditGroup = keyof typeof AUDIT_GROUPS;
type AuditedType = (typeof AUDIT_GROUPS)[AuditGroup]["types"][number];

export const isAuditGroup = (name: unknown): name is AuditGroup =>
  typeof name === "string" && Object.hasOwn(AUDIT_GROUPS, name);

type Sentence<Type extends AuditedType> = (envelope: Envelope<Type>, nameOf: (id: string) => string) => string;

const all = (...lists: (readonly string[])[]): string => listed(lists.flat());

const lowered = (text: string): string => text.replace(/^./, (first) => first.toLowerCase());

const memberChange: Sentence<"member.changed"> = ({ data }, nameOf) => {
  const who = nameOf(data.user_id);
  switch (data.change) {
    case "added":
      return `Added ${who}, with ${all(data.roles, data.grants, data.groups)}`;
    case "access_set":
      return `Set the access of ${who} to ${all(data.roles, data.grants, data.groups)}`;
    case "disabled":
      return `Disabled ${who}`;
    case "link_made":
      return `Made a sign-in link for ${who}`;
    case "password_set":
      return `A password was set for ${who}`;
    case "joined":
      return `${who} joined`;
    case "second_factor_set":
      return `Set up a second factor for ${who}`;
    case "second_factor_removed":
      return `Removed the second factor of ${who}`;
    case "recovery_code_used":
      return `${who} signed in with a recovery code`;
    case "slack_linked":
      return `Linked ${who} to the Slack user ${data.slack_user_id}`;
    case "slack_unlinked":
      return `Unlinked ${who} from the Slack user ${data.slack_user_id}`;
  }
};

const exported: Sentence<"log.exported"> = ({ data: { scope, events } }) => {
  const { kind, from, to } = scope as Record<string, string | undefined>;
  const minute = (time: string): string => time.slice(0, 16).replace("T", " ").replace(" 00:00", "");
  const period = `what happened${from ? ` from ${minute(from)}` : ""}${to ? ` until the start of ${minute(to)}` : ""} UTC`;
  return `Exported ${kind === "period" ? period : kind === "trace" ? "a trace" : "everything"}: ${plural(events, "event")}`;
};

const erased: Sentence<"data.erased"> = ({ data }, nameOf) => {
  const { confirmed_by, requested_by, replayed } = data;
  const { conversations, actions } = data.counts ?? countsOf([data]);
  const what = `${plural(conversations, "conversation")} and ${plural(actions, "action")}`;
  if (replayed) return `Erased ${what} again, after a restore`;
  return confirmed_by ? `Erased ${what}, as ${nameOf(requested_by)} asked` : `Erased ${what}`;
};

const slackChange: Sentence<"slack.configured"> = ({ data: { change, team_id, cap } }) =>
  ({
    connected: `Connected the Slack workspace ${team_id}`,
    tokens_replaced: "Replaced the Slack app's tokens",
    cap_set:
      cap.length > 0
        ? `Capped decisions in Slack at ${all(cap.map(formatMoney))}`
        : "Lifted the cap on decisions in Slack",
    disconnected: `Disconnected the Slack workspace ${team_id}`,
  })[change];

const DECIDED = { confirmed: "Confirmed", declined: "Declined", withdrawn: "Withdrew" };

const SENTENCES: { [Type in AuditedType]: Sentence<Type> } = {
  "evidence.revealed": () => "Opened the full payloads of an action",
  "contact.revealed": () => "Unmasked contact details",
  "field.uncovered": () => "Uncovered a masked field of a request",
  "log.exported": exported,
  "incident.exported": ({ data: { customers } }) =>
    `Exported the contact details of ${plural(customers, "customer")} of an incident`,
  "data.erased": erased,
  "retention.changed": ({ data: { to } }) => `Set retention to keep ${retentionInWords(to)}`,
  "retention.applied": ({ data: { layer, events, days } }) =>
    `Deleted the ${layer} of ${plural(events, "event")} older than ${plural(days, "day")}`,
  "hold.placed": () => "Put a trace on hold",
  "hold.released": () => "Released the hold on a trace",
  "change.requested": ({ data: { summary } }) => `Asked to ${lowered(summary)}`,
  "change.decided": ({ data: { outcome, summary, requested_by } }, nameOf) =>
    `${DECIDED[outcome]} ${outcome === "withdrawn" ? "their request" : `the request of ${nameOf(requested_by)}`} to ${lowered(summary)}`,
  "member.changed": memberChange,
  "sign_in.configured": ({ data }) =>
    data.second_factor_required ? "Required a second factor" : "Stopped requiring a second factor",
  "key.created": ({ data: { id, can, agent } }, nameOf) =>
    `Made the agent key ${nameOf(id)}, which can ${all(can)}${agent ? ` only as ${agent}` : ""}`,
  "key.revoked": ({ data: { id } }, nameOf) => `Revoked the agent key ${nameOf(id)}`,
  "token.created": ({ data: { user_id } }, nameOf) => `Made an API token for ${nameOf(user_id)}`,
  "token.revoked": ({ data: { id } }, nameOf) => `Revoked the API token ${nameOf(id)}`,
  "tools.applied": ({ data: { version, tools } }) =>
    `Applied version ${version} of the catalogue, with ${plural(tools, "tool")}`,
  "pause.started": ({ data }) => `Paused ${pausedWords(data)}${data.limit ? `, by the limit "${data.limit.id}"` : ""}`,
  "pause.resumed": ({ data }) => `Resumed ${pausedWords(data)}`,
  "tool.paused": (envelope) => `Paused ${toolName(envelope)}`,
  "tool.resumed": (envelope) => `Resumed ${toolName(envelope)}`,
  "destination.changed": ({ data: { change, channel, host, region } }) =>
    `Destination ${spaced(change)}: ${channel}${host ? ` at ${host}` : ""}, in ${region}`,
  "slack.configured": slackChange,
  "regions.changed": ({ data: { forbidden } }) =>
    all(forbidden) ? `Forbade sending to ${all(forbidden)}` : "Allowed sending to any region",
  "provider.configured": ({ data: { provider, enabled } }) =>
    `Turned ${enabled ? "on" : "off"} webhooks from ${provider}`,
  "helpdesk.configured": ({ data: { host } }) =>
    host ? `Linked conversations to their tickets at ${host}` : "Took away the links to tickets",
  "keyring.rotated": ({ data: { generation } }) => `Rotated the evidence and signing keys, to generation ${generation}`,
  "backup.restored": ({ data: { backup_at, lost_events } }) =>
    `Restored the backup of ${backup_at}, losing ${lost_events === null ? "an unknown number of events" : plural(lost_events, "event")}`,
  "gate.opened": () => "Opened the gate after a restore",
  "workspace.created": () => "Made this workspace",
  "finding.resolved": ({ data: { outcome } }) => `Closed a finding as ${spaced(outcome)}`,
  "finding.reopened": () => "Took back the outcome of a case",
  "incident.opened": ({ data: { limit_id } }) => `Opened an incident${limit_id ? `, by the limit "${limit_id}"` : ""}`,
  "incident.closed": () => "Closed an incident",
  "incident.reopened": () => "Reopened an incident",
  "statement.reconciled": () => "Reconciled a provider's statement",
  "statement.taken_back": () => "Took back a statement's run",
  "statement.unpaired": () => "Took back the pair of a statement's row",
  "statement.explained": ({ data: { rows } }) => `Explained ${plural(rows, "line")} of a statement's run`,
  "mapping.forgotten": () => "Forgot a saved mapping of a statement's columns",
  "month.closed": ({ data: { month } }) => `Closed the books for ${month}`,
  "month.reopened": ({ data: { month } }) => `Reopened the books for ${month}`,
  "journal.configured": () => "Renamed the journal's accounts",
};

/** The ids of the people and keys that a sentence may name. */
export function staffIn(envelope: Envelope): string[] {
  const { user_id, id, requested_by }: Record<string, unknown> = fieldsOf(envelope).data ?? {};
  return [envelope.by, user_id, id, requested_by].filter((one) => typeof one === "string");
}

export function auditSentence(envelope: Envelope, names: ReadonlyMap<string, string>): string {
  const sentence = SENTENCES[envelope.event_type as AuditedType] as Sentence<AuditedType>;
  return sentence(envelope as Envelope<AuditedType>, (id) => names.get(id) ?? id);
}
