import type { Draft } from "@/lib/domain/envelope";
import { type ActionEventType, fieldsOf, type LogEvent } from "@/lib/domain/envelope";
import { readFields } from "@/lib/domain/event-schema";
import type { Caller } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import type { EventType, ReportedEvent, Source } from "@/sdk/src/contract";
import type { Settings } from "../log/settings";
import { draftOf, measure, speakAs, withSizes } from "../record/prepare";
import type { Subject } from "./subject";

export type Fields = Partial<ReportedEvent>;
type Field = keyof Fields;

/** What any gate call may say besides its own fields. The gate dates, numbers and hashes its events itself. */
const CONTEXT: readonly Field[] = [
  "span_id",
  "run_id",
  "job_id",
  "customer_id",
  "actor",
  "agent",
  "input_summary",
  "external_request_id",
  "evidence_ref",
  "context_refs",
  "metadata",
];

const OUTCOME = ["external_reference", "amount", "output"] as const;

/** The fields of each gate call's body. */
export const BODIES = {
  propose: {
    required: ["tool", "input"],
    optional: [
      "operation",
      "action_id",
      "conversation_id",
      "trace_id",
      "tenant_id",
      "on_behalf_of",
      "scopes",
      "target",
      "amount",
      "request",
      "interpretation",
      "compensates",
      ...CONTEXT,
    ],
  },
  begin: { required: ["input"], optional: ["attempt_id", "timeout_ms", "destination", "credential_id", ...CONTEXT] },
  finish: {
    required: ["result"],
    optional: [...OUTCOME, "http_status", "error", "fix", "retry_after_ms", "credential_id", ...CONTEXT],
  },
  check: { required: ["status"], optional: [...OUTCOME, "reason", ...CONTEXT] },
  resolve: { required: ["resolution", "reason"], optional: ["external_reference"] },
} satisfies Record<string, BodyShape>;

export interface BodyShape {
  required: Field[];
  optional: Field[];
}

/** Validates a request's body, and keeps the fields that this call takes. */
export function readBody(body: unknown, { required, optional }: BodyShape): Fields {
  const read = readFields(body);
  if ("problem" in read) throw invalid(read.problem.message);
  const missing = required.find((name) => read.fields[name] === undefined);
  if (missing) throw invalid(`${missing} is missing.`);
  const takes = (name: Field): boolean => required.includes(name) || optional.includes(name);
  return Object.fromEntries(Object.entries(read.fields).filter(([name]) => takes(name as Field)));
}

export function gateDraft<Type extends EventType>(
  caller: Caller,
  { catalogue }: Settings,
  type: Type,
  fields: Fields,
  source: Source = "gate",
  unhashed?: readonly string[],
): Draft<Type> {
  const impostor = speakAs(caller, fields);
  if (impostor) throw new Refusal(403, impostor.code, impostor.message);
  const parts = measure(fields);
  if ("problem" in parts) throw new Refusal(413, parts.problem.code, parts.problem.message);
  return withSizes(
    draftOf({ ...fields, event_type: type }, { caller, catalogue, source, unhashed }, parts.input),
    parts,
  ) as Draft<Type>;
}

export function without<T extends object, Name extends keyof T>(value: T, names: readonly Name[]): Omit<T, Name> {
  const rest: Partial<T> = {};
  for (const name in value) if (!names.includes(name as never)) rest[name] = value[name];
  return rest as Omit<T, Name>;
}

/** A later event of an action, redacted and classified as its tool says. It repeats nothing of the proposal. */
export function laterDraft<Type extends EventType & ActionEventType>(
  caller: Caller,
  settings: Settings,
  subject: Subject,
  type: Type,
  fields: Fields,
  source?: Source,
): Draft<Type> {
  const { tool, operation } = subject;
  const { event, detail, evidence } = gateDraft(
    caller,
    settings,
    type,
    { ...fields, tool, operation },
    source,
    subject.unhashed ?? [],
  );
  const own = without(fieldsOf(event), ["tool", "operation", "kind", "review_mode", "verdict", "duplicate_window_s"]);
  return { event: { ...own, action_key: subject.key } as LogEvent<Type>, detail, evidence };
}
