import { z } from "zod";
import {
  CHECK_STATUSES,
  DECISIONS,
  EVENT_TYPES,
  type EventType,
  type Json,
  type JsonObject,
  LIMITS,
  MESSAGE_ROLES,
  RESOLUTIONS,
  RESULTS,
  type ReportedEvent,
} from "@/sdk/src/contract";
import { nestsDeeperThan } from "@/sdk/src/json";
import { DAY_MS } from "./durations";

const ID_RULE = `must be 1 to ${LIMITS.idLength} printable characters`;
const PRINTABLE = new RegExp(`^[^\\p{Cc}\\p{Cs}]{1,${LIMITS.idLength}}$`, "u");
const YEAR_MS = 365 * DAY_MS;

const id = z.union([z.string().regex(PRINTABLE, ID_RULE), z.int().transform(String)], ID_RULE);
const text = z.string("must be text");
const anyJson = z.unknown();
const optional = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);

const TIME_RULE = "must be an RFC 3339 time with its zone, from 1970 on, such as 2026-07-15T09:00:00Z";
const time = z
  .string(TIME_RULE)
  .overwrite((value) => value.toUpperCase().replace(" ", "T"))
  .pipe(z.iso.datetime({ offset: true, error: TIME_RULE }))
  .refine((value) => value >= "1970" && value < "9000", TIME_RULE)
  .transform((value) => (value.length === 24 && value[23] === "Z" ? value : new Date(value).toISOString()));

const milliseconds = z.number().min(0).max(YEAR_MS).transform(Math.round);

export const moneySchema = z.object({
  minor: z.int("must be a whole number of minor units, below 2^53"),
  currency: z
    .string()
    .regex(/^([A-Za-z]{3}|[A-Z][A-Z_]{3,19})$/, "must be a three-letter code, or a unit in capitals such as MILES")
    .toUpperCase(),
});

const agent = z.object({ id: optional(id), version: optional(id), model: optional(id), prompt_version: optional(id) });

const oneOf = <const T extends readonly [string, ...string[]]>(values: T) =>
  z.enum(values, `must be one of ${values.join(", ")}`);

const each = <const Name extends string, T>(names: Name[], schema: T) =>
  Object.fromEntries(names.map((name) => [name, schema])) as Record<Name, T>;

/** The fields that any event or gate call may carry. */
const COMMON_FIELDS = {
  ...each(["event_id", "conversation_id", "trace_id", "span_id", "action_id", "attempt_id", "run_id", "job_id"], id),
  ...each(
    ["tenant_id", "customer_id", "on_behalf_of", "tool", "operation", "external_reference", "external_request_id"],
    id,
  ),
  ...each(["input_summary", "input_hash", "evidence_ref"], text),
  occurred_at: time,
  position: z.int().min(0),
  target: z.union([text.min(1), z.int().transform(String)], "must be text"),
  actor: z.object({ type: optional(id), id: optional(id) }),
  scopes: z.array(id).max(100),
  agent,
  amount: moneySchema,
  context_refs: z.array(anyJson),
  metadata: z.looseObject({}),
};

export const EVENT_FIELDS = {
  event_type: oneOf(EVENT_TYPES),
  ...COMMON_FIELDS,
  ...each(["compensates", "supersedes", "policy_rule", "policy_version", "reason_category", "approval_id"], id),
  ...each(["approval_event_id", "idempotency_key", "credential_id", "code"], id),
  ...each(["text", "request", "interpretation", "reason", "consequence", "retry_reason", "destination", "fix"], text),
  ...each(["input", "output", "error"], anyJson),
  ...each(["timeout_ms", "duration_ms", "retry_after_ms"], milliseconds),
  ...each(["expires_at", "effect_at"], time),
  role: oneOf(MESSAGE_ROLES),
  decision: oneOf(DECISIONS),
  result: oneOf(RESULTS),
  status: oneOf(CHECK_STATUSES),
  resolution: oneOf(RESOLUTIONS),
  approver: z.object({ id: optional(id), role: optional(id) }),
  http_status: z.int().min(0).max(999),
  to_agent: agent,
} satisfies Record<keyof ReportedEvent, z.ZodType>;

const SCHEMAS = new Map<string, z.ZodType>(Object.entries(EVENT_FIELDS).map(([name, one]) => [name, z.compile(one)]));

const NEEDED: Partial<Record<EventType, keyof ReportedEvent>> = {
  "policy.decided": "decision",
  "tool.attempt.finished": "result",
  "status.checked": "status",
  "action.resolved": "resolution",
};

const WITHOUT_ACTION = new Set<EventType>(["message.recorded", "handoff.recorded", "trace.annotated"]);

export interface Problem {
  code: string;
  message: string;
}

const problem = (message: string, code = "invalid_event"): { problem: Problem } => ({ problem: { code, message } });

/** Checks each field that is present. Null means absent, and unknown fields are kept under `metadata`. */
export function readFields(raw: unknown): { fields: Partial<ReportedEvent> } | { problem: Problem } {
  if (typeof raw !== "object" || raw === null || Array.isArray(raw)) return problem("It must be a JSON object.");
  const fields: Record<string, unknown> = {};
  const unknown: [string, Json][] = [];
  for (const name in raw) {
    const value = (raw as JsonObject)[name];
    if (value === null || value === undefined) continue;
    if (nestsDeeperThan(value, LIMITS.nesting - 1))
      return problem(`It is nested past the limit of ${LIMITS.nesting} levels.`, "too_deep");
    const schema = SCHEMAS.get(name);
    if (!schema) unknown.push([name, value]);
    else {
      const { data, error } = schema.safeParse(value);
      const [issue] = error?.issues ?? [];
      if (issue) return problem(`${[name, ...issue.path].join(".")}: ${issue.message}.`);
      fields[name] = data;
    }
  }
  if (unknown.length > 0) fields.metadata = { ...Object.fromEntries(unknown), ...(fields.metadata as JsonObject) };
  return { fields };
}

export function readEvent(raw: unknown): { event: ReportedEvent } | { problem: Problem } {
  const read = readFields(raw);
  if ("problem" in read) return read;
  const { fields } = read;
  const type = fields.event_type;
  if (type === undefined) return problem("event_type is missing.");
  const needed = NEEDED[type];
  if (needed && fields[needed] === undefined) return problem(`${needed} is missing, and ${type} needs it.`);
  if (!WITHOUT_ACTION.has(type)) {
    if (fields.action_id === undefined) return problem(`action_id is missing, and ${type} needs it.`);
  } else if (fields.conversation_id === undefined && fields.trace_id === undefined) {
    return problem(`${type} needs a conversation_id or a trace_id.`);
  }
  if (fields.tool === undefined && (fields.input !== undefined || fields.output !== undefined)) {
    return problem("tool is missing. An event with input or output must name its tool, so that it can be redacted.");
  }
  return { event: fields as ReportedEvent };
}

export const isAboutAction = (type: EventType): boolean => !WITHOUT_ACTION.has(type);
