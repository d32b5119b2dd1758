import type { Envelope, Key } from "../envelope";
import { pausedWords } from "../pauses";
import { sumInWords } from "../took-effect";
import { capitalize, listed, listedWithOr, plural, spaced } from "../words";
import type { ActionStanding, CustomerStanding, IncidentEventType, IncidentFilter, Mark, PauseTarget } from "./model";
import type { Reach } from "./reach";

export const ACTION_STANDING_LABELS: Record<ActionStanding, string> = {
  open: "To review",
  corrected: "Corrected",
  no_harm: "No harm",
};

export const CUSTOMER_STANDING_LABELS: Record<CustomerStanding, string> = {
  open: "To tell",
  told: "Told",
  no_harm: "No harm",
};

/** What a filter holds, apart from its period: "refund actions by support-agent 3.2.0". */
export function filterWords(filter: IncidentFilter): string {
  const { agent, agent_version, tool, operation, kind, tenant_id, gated } = filter;
  const what = [
    kind && `${listed(kind.map(spaced))} actions`,
    tool && `calls of ${listed(tool)}`,
    operation && `the operation ${listedWithOr(operation)}`,
  ].filter(Boolean);
  return [
    what.join(" among ") || "changes",
    (agent || agent_version) && `by ${agent ? listedWithOr(agent) : "any agent at version"}`,
    agent_version && listedWithOr(agent_version),
    tenant_id && `for tenant ${listedWithOr(tenant_id)}`,
    gated !== undefined && `that went ${gated ? "through" : "round"} the gate`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** A title for an incident that has none: a limit opened it, or its title was erased or has expired. */
export function plainTitle(filter: IncidentFilter | null, limitId?: string | null): string {
  const what = filter ? filterWords(filter) : "chosen traces";
  return limitId ? `Limit "${limitId}" paused ${what}` : capitalize(what);
}

const MARKED: Record<Mark, string> = { corrected: "corrected", no_harm: "no harm", told: "told" };

const CHOSEN = {
  added: "added a trace",
  removed: "left a trace out",
  filter: "took back the choice of a trace",
};

/** What a person did, to follow their name. `count` is how many a step marked, in all of its events. */
export function stepWords(envelope: Envelope<IncidentEventType>, count: number): string {
  switch (envelope.event_type) {
    case "incident.opened":
      return "opened the incident";
    case "incident.renamed":
      return "renamed it";
    case "incident.scoped":
      return "changed what it holds";
    case "incident.trace_chosen":
      return CHOSEN[envelope.data.choice];
    case "incident.noted":
      return "added a note";
    case "incident.marked": {
      const { of, mark } = envelope.data;
      const what = plural(count, of === "action" ? "change" : of);
      return mark ? `marked ${what} as ${MARKED[mark]}` : `took back the mark of ${what}`;
    }
    case "incident.exported":
      return `exported the contact details of ${plural(envelope.data.customers, "customer")}`;
    case "incident.closed":
      return "closed the incident";
    case "incident.reopened":
      return "reopened the incident";
  }
}

export const kindWords = (kind: string | null): string => (kind ? capitalize(spaced(kind)) : "Not in the catalogue");

/** How far it reached and how it stands, in two sentences. */
export function standingWords({ actions, customers, amounts, byStanding, customersByStanding }: Reach): string {
  if (actions === 0) return "No change that it names has taken effect.";
  const money = amounts.length > 0 ? `, worth ${sumInWords(amounts)},` : "";
  const reached = customers > 0 ? `reached ${plural(customers, "customer")}` : "took effect or may have";
  const counted = (count: number, one: string, many: string): string[] => (count > 0 ? [plural(count, one, many)] : []);
  const ofActions = [
    ...counted(byStanding.corrected.actions, "was corrected", "were corrected"),
    ...counted(byStanding.no_harm.actions, "did no harm", "did no harm"),
    ...counted(byStanding.open.actions, "is still to review", "are still to review"),
  ];
  const ofCustomers = [
    ...counted(customersByStanding.told, "has been told", "have been told"),
    ...counted(customersByStanding.no_harm, "came to no harm", "came to no harm"),
    ...counted(customersByStanding.open, "is still to tell", "are still to tell"),
  ];
  const people = customers > 0 ? ` Of the customers, ${listed(ofCustomers)}.` : "";
  return `${plural(actions, "change")}${money} ${reached}. Of the changes, ${listed(ofActions)}.${people}`;
}

/** "all changes by support-agent 3.2.0", as the banner of each pause will say. */
export function pauseWords(targets: readonly PauseTarget[]): string {
  const each = targets.map(({ agent, agent_version, tenant_id, ...call }) => {
    const match = { ...call, agentId: agent, agentVersion: agent_version, tenantKey: tenant_id as Key | undefined };
    return pausedWords({ match }, `tenant ${tenant_id}`);
  });
  return listed(each);
}
