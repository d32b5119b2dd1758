import { z } from "zod";
import { MARKS } from "@/lib/domain/incidents/model";
import { customerFilterSchema, listCustomers } from "@/lib/server/features/incidents/customers";
import { getIncident, incidentListSchema, listIncidents } from "@/lib/server/features/incidents/incident";
import { markIncident } from "@/lib/server/features/incidents/marks";
import { measureEach } from "@/lib/server/features/incidents/reach";
import {
  CustomerReply,
  IncidentReply,
  replyOf,
  toCustomerReply,
  toIncidentReply,
} from "@/lib/server/features/incidents/reply";
import { IncidentRequest, Note, openIncident, StatusChange, setStatus } from "@/lib/server/features/incidents/work";
import { filterText, listQuery } from "@/lib/server/platform/filters";
import { BasedOn } from "@/lib/server/platform/versions";
import { type Api, parse, route } from "../http";
import { pageOf } from "../schemas";

const based_on = BasedOn.shape.basedOn;

const marksBody = z.strictObject({
  of: z.enum(["action", "customer"]),
  mark: z
    .enum(MARKS)
    .nullable()
    .describe("`corrected` or `no_harm` for actions, `told` for customers, null to take back"),
  ids: z.union([z.array(filterText).min(1), z.literal("open")]).describe("Up to 500 ids, or `open` for all that are"),
  note: Note.optional(),
  based_on,
});

const statusBody = StatusChange.extend({ based_on });

export function register(api: Api): void {
  route(
    api,
    {
      method: "post",
      path: "/incidents",
      summary: "Open an incident on the changes that a filter names",
      permission: "findings:work",
      body: IncidentRequest,
      reply: IncidentReply,
    },
    async ({ caller, body }) => toIncidentReply(caller, await openIncident(caller, parse(IncidentRequest, body))),
  );

  route(
    api,
    {
      method: "get",
      path: "/incidents",
      summary: "Incidents with their totals, newest first, up to 20 a page",
      permission: "log:read",
      query: listQuery(incidentListSchema),
      reply: pageOf(IncidentReply),
    },
    async ({ caller, query }) => {
      const page = await listIncidents(caller, query, query);
      const items = measureEach(caller, page.items).map(async ({ incident, reach }) => replyOf(incident, await reach));
      return { ...page, items: await Promise.all(items) };
    },
  );

  route(
    api,
    { method: "get", path: "/incidents/:id", summary: "One incident", permission: "log:read", reply: IncidentReply },
    async ({ caller, param }) => toIncidentReply(caller, await getIncident(caller, param("id"))),
  );

  route(
    api,
    {
      method: "get",
      path: "/incidents/:id/customers",
      summary: "An incident's customers, those with the most actions first",
      permission: "log:read",
      query: listQuery(customerFilterSchema),
      reply: pageOf(CustomerReply),
    },
    async ({ caller, param, query }) => {
      const page = await listCustomers(caller, await getIncident(caller, param("id")), query, query);
      return { ...page, items: page.items.map(toCustomerReply) };
    },
  );

  route(
    api,
    {
      method: "post",
      path: "/incidents/:id/marks",
      summary: "Mark an incident's actions or customers, or take marks back",
      permission: "findings:work",
      body: marksBody,
      reply: z.object({ marked: z.int(), more: z.boolean().describe("More were open than one call takes") }),
    },
    ({ caller, param, body }) => {
      const { of, mark, ids, note, based_on: basedOn } = parse(marksBody, body);
      const marking = { of, mark: mark ?? undefined, ids: ids === "open" ? undefined : ids, note, basedOn };
      return markIncident(caller, param("id"), marking);
    },
  );

  route(
    api,
    {
      method: "post",
      path: "/incidents/:id/status",
      summary: "Close an incident, or reopen it",
      permission: "findings:work",
      body: statusBody,
      reply: IncidentReply,
    },
    async ({ caller, param, body }) => {
      const { based_on: basedOn, ...change } = parse(statusBody, body);
      await setStatus(caller, param("id"), { ...change, basedOn });
      return toIncidentReply(caller, await getIncident(caller, param("id")));
    },
  );
}
