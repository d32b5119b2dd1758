import { z } from "zod";
import type { LogEventType } from "@/lib/domain/envelope";
import { FAMILY_OF } from "@/lib/domain/events/families";
import { FINDING_KINDS, SOURCES, STATES } from "@/sdk/src/contract";
import { filterText } from "../findings/filter";
import { CURSOR } from "./paging";

// Pages and the API both read their filters with these schemas.

const MOST_VALUES = 50;

/** A name may be given several times, and then means any of its values. */
const anyText = z
  .union([filterText, z.array(filterText).max(MOST_VALUES)])
  .transform((given) => [given].flat())
  .optional();

/** Names from a closed list may also be joined with commas. */
const anyOf = <const Name extends string>(names: readonly Name[]) =>
  z
    .union([z.string(), z.array(z.string())])
    .transform((given) => [given].flat().flatMap((text) => text.split(",")))
    .pipe(z.array(z.enum(names)).max(MOST_VALUES))
    .optional()
    .describe(`Any of: ${names.join(", ")}`);

const moment = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], "must be a day such as 2026-07-15, or an RFC 3339 time")
  .refine((text) => text >= "1970" && text < "9999", "must be in the years 1970 to 9998")
  .optional();

const id = filterText.optional();
const flag = (meaning: string) => z.stringbool().optional().describe(meaning);

/** Conversations and traces match `state`, `kind`, `tool` and `finding` through any of their actions. */
export const containerFilterSchema = z.object({
  state: anyOf(STATES),
  kind: anyText,
  tool: anyText,
  finding: anyOf(FINDING_KINDS),
  agent: anyText,
  customer_id: id,
  conversation_id: id,
  trace_id: id,
  from: moment.describe("A UTC day or a time, included"),
  to: moment.describe("A UTC day, included, or a time, excluded"),
});
export type ContainerFilter = z.output<typeof containerFilterSchema>;

export const actionFilterSchema = containerFilterSchema.extend({
  operation: anyText,
  agent_version: anyText,
  gated: flag("Proposed through the gate, not only reported"),
  read: flag("Its kind is `read`"),
  retried: flag("Attempted more than once"),
  was_unknown: flag("An attempt ended unknown, even if it was settled later"),
  action_id: id,
  tenant_id: id,
  target: id,
  external_reference: id,
});
export type ActionFilter = z.output<typeof actionFilterSchema>;

export const eventFilterSchema = z.object({
  event_type: anyOf(Object.keys(FAMILY_OF) as [LogEventType]),
  source: anyOf(SOURCES),
  tool: anyText.describe("The tool of the event's action"),
  action_id: id,
  attempt_id: id,
  job_id: id,
  trace_id: id,
  conversation_id: id,
  order: z.enum(["desc", "asc"]).optional().describe("By place in the log; newest first unless `asc`"),
});
export type EventFilter = z.output<typeof eventFilterSchema>;

export type Params = Record<string, string | string[] | undefined>;

export interface ListView<Filter> {
  filter: Filter;
  cursor?: string;
  problems: string[];
}

/** A page keeps what it can of an address that was mistyped or cut short, and says what it left out. */
export function readList<Schema extends z.ZodObject>(schema: Schema, params: Params): ListView<z.output<Schema>> {
  const given = Object.fromEntries(Object.entries(params).filter(([, value]) => value !== ""));
  const cursorSchema = z.string().regex(CURSOR, "is not one that this list gave").optional();
  const issues = schema.extend({ cursor: cursorSchema }).safeParse(given).error?.issues ?? [];
  for (const { path } of issues) delete given[String(path[0])];
  return {
    filter: schema.parse(given),
    cursor: cursorSchema.parse(given.cursor),
    problems: issues.map(({ path, message }) => `${String(path[0])}: ${message}`),
  };
}
