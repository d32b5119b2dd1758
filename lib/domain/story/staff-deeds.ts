import { isStaffEvent, type LogEvent, type StaffEventType } from "../envelope";

/**
 * What a trace says of each thing that staff do. Null is for the audit trail alone: every member reads a trace, and
 * its printed report leaves the company, so it must not say who looked at it or why.
 */
export const STAFF_DEEDS: Record<Exclude<StaffEventType, "approval.escalated">, string | null> = {
  "finding.assigned": "assigned a finding",
  "finding.noted": "added a note to a finding",
  "finding.referred": "sent a finding to finance",
  "finding.resolved": "resolved a finding",
  "finding.reopened": "took back the outcome of a case",
  "trace.reviewed": "reviewed this trace",
  "incident.opened": "opened an incident",
  "incident.renamed": "renamed an incident",
  "incident.scoped": "changed what an incident holds",
  "incident.trace_chosen": "changed this trace's place in an incident",
  "incident.noted": "added a note to an incident",
  "incident.marked": "changed this action's mark in an incident",
  "incident.closed": "closed an incident",
  "incident.reopened": "reopened an incident",

  "evidence.revealed": null,
  "contact.revealed": null,
  "field.uncovered": null,
  "incident.exported": null,
  "tools.applied": null,
  "pause.started": null,
  "pause.resumed": null,
  "limit.judged": null,
  "release.judged": null,
  "tool.paused": null,
  "tool.resumed": null,
  "workspace.created": null,
  "member.changed": null,
  "sign_in.configured": null,
  "key.created": null,
  "key.revoked": null,
  "token.created": null,
  "token.revoked": null,
  "statement.reconciled": null,
  "statement.taken_back": null,
  "statement.unpaired": null,
  "statement.explained": null,
  "mapping.forgotten": null,
  "month.closed": null,
  "month.reopened": null,
  "journal.configured": null,
  "helpdesk.configured": null,
  "provider.configured": null,
  "log.exported": null,
  "erasure.applied": null,
  "data.erased": null,
  "retention.changed": null,
  "retention.applied": null,
  "hold.placed": null,
  "hold.released": null,
  "keyring.rotated": null,
  "change.requested": null,
  "change.decided": null,
  "destination.changed": null,
  "slack.configured": null,
  "regions.changed": null,
  "backup.restored": null,
  "gate.opened": null,
};

/** The Tools pages show these to every member. */
const OF_TOOLS: readonly StaffEventType[] = ["tools.applied", "tool.paused", "tool.resumed"];

/** Only those who may read the audit trail may see who did it, to whom and why. */
export const isForAuditors = (event: LogEvent): boolean =>
  isStaffEvent(event) &&
  event.event_type !== "approval.escalated" &&
  STAFF_DEEDS[event.event_type] === null &&
  !OF_TOOLS.includes(event.event_type);
