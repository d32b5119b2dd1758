import { z } from "zod";
import type { LogEventType } from "@/lib/domain/envelope";
import { FAMILY_OF } from "@/lib/domain/events/families";
import { ANSWERS } from "@/lib/domain/oversight/request";
import { TRAITS } from "@/lib/domain/traits";
import { anyName, anyText, type FilterOf, filterText, flag, spanSchema } from "@/lib/server/platform/filters";
import { FINDING_KINDS, SOURCES, STATES } from "@/sdk/src/contract";
import { type Concerning, concerningFilter } from "../search/concerning";

/** A conversation or a trace matches `state`, `kind` and `tool` through one of its actions, which must meet all three. */
export const containerFilterSchema = z.object({
  state: anyName(STATES),
  kind: anyText,
  tool: anyText,
  finding: anyName(FINDING_KINDS),
  agent: anyText,
  customer_id: anyText,
  conversation_id: anyText,
  trace_id: anyText,
  tenant_id: anyText,
  ...concerningFilter,
  ...spanSchema.shape,
});
export type ContainerFilter = Concerning<FilterOf<typeof containerFilterSchema>>;

export const actionFilterSchema = containerFilterSchema.extend({
  operation: anyText,
  agent_version: anyText,
  currency: anyText.describe("That of what took effect, or else of what was asked for"),
  gated: flag("Proposed through the gate, not only reported"),
  read: flag("Its kind is `read`"),
  retried: flag("Attempted more than once"),
  was_unknown: flag("An attempt ended unknown, even if it was settled later"),
  is: anyName(TRAITS).describe(`All of: ${TRAITS.join(", ")}`),
  is_not: anyName(TRAITS).describe("None of the traits that `is` takes"),
  answer: anyName(ANSWERS),
  incident_id: filterText.optional().describe("The changes of an incident that stand, may stand or were reversed"),
  action_id: anyText,
  target: anyText,
  external_reference: anyText,
});
export type ActionFilter = Concerning<FilterOf<typeof actionFilterSchema>>;

export const eventFilterSchema = z.object({
  event_type: anyName(Object.keys(FAMILY_OF) as LogEventType[]),
  source: anyName(SOURCES),
  tool: anyText.describe("The tool of the event's action"),
  action_id: anyText,
  attempt_id: anyText,
  job_id: anyText,
  trace_id: anyText,
  conversation_id: anyText,
  order: z.enum(["desc", "asc"]).optional().describe("By place in the log; newest first unless `asc`"),
});
export type EventFilter = FilterOf<typeof eventFilterSchema>;
