import { z } from "zod";
import { aliasOf } from "@/lib/domain/envelope";
import { moneySchema } from "@/lib/domain/event-schema";
import { CUSTOMER_STANDINGS, INCIDENT_STATUSES } from "@/lib/domain/incidents/model";
import type { Reach } from "@/lib/domain/incidents/reach";
import type { Caller } from "@/lib/server/platform/caller";
import type { Customer } from "./customers";
import type { Incident } from "./incident";
import { measureReach } from "./reach";

const names = z.array(z.string()).optional();

export const IncidentReply = z
  .object({
    id: z.string(),
    title: z.string(),
    status: z.enum(INCIDENT_STATUSES),
    filter: z
      .object({
        ...{ agent: names, agent_version: names, tool: names, operation: names, kind: names, tenant_id: names },
        ...{ gated: z.boolean().optional(), from: z.string().optional(), to: z.string().optional() },
      })
      .nullable(),
    traces: z.object({ added: z.array(z.string()), removed: z.array(z.string()) }).describe("By their aliases"),
    totals: z.object({
      actions: z.int().describe("The changes that stand or may stand"),
      customers: z.int(),
      amounts: z.array(moneySchema),
      reversed: z.int().describe("Changes that no longer stand. They count as corrected."),
      corrected: z.int(),
      no_harm: z.int(),
      open: z.int().describe("Neither corrected nor marked as no harm"),
      told: z.int(),
      to_tell: z.int(),
    }),
    opened_at: z.string(),
    opened_by: z.string(),
    closed_at: z.string().nullable(),
    limit: z.string().nullable().describe("The id of the limit that opened it"),
    pause_id: z.string().nullable().describe("The pause that the limit tripped"),
    version: z.string().describe("Send it as `based_on`, to change only what you have seen"),
  })
  .meta({ id: "Incident" });
type IncidentReply = z.infer<typeof IncidentReply>;

export function replyOf(incident: Incident, reach: Reach): IncidentReply {
  const { id, title, status, filter, set } = incident;
  const { actions, reversed, amounts, byStanding, customers, customersByStanding } = reach;
  return {
    ...{ id, title, status, filter },
    traces: { added: set.added.map(aliasOf), removed: set.removed.map(aliasOf) },
    totals: {
      actions: actions - reversed,
      ...{ customers, amounts, reversed },
      corrected: byStanding.corrected.actions,
      no_harm: byStanding.no_harm.actions,
      open: byStanding.open.actions,
      told: customersByStanding.told,
      to_tell: customersByStanding.open,
    },
    opened_at: incident.openedAt,
    opened_by: incident.openedBy,
    closed_at: incident.closedAt,
    limit: incident.limitId,
    pause_id: incident.pauseId,
    version: `${incident.version}`,
  };
}

export const toIncidentReply = async (caller: Caller, incident: Incident): Promise<IncidentReply> =>
  replyOf(incident, await measureReach(caller, incident));

export const CustomerReply = z.object({
  customer_id: z.string(),
  tenant_id: z.string().nullable(),
  standing: z.enum(CUSTOMER_STANDINGS),
  actions: z.int(),
  amounts: z.array(moneySchema),
});

export function toCustomerReply({ id, tenantId, standing, actions, amounts }: Customer): z.infer<typeof CustomerReply> {
  return { customer_id: id, tenant_id: tenantId, standing, actions, amounts };
}
