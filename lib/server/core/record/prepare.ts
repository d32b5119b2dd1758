import type { Catalogue } from "@/lib/domain/catalogue";
import type { AnyFields, Detail, Draft, Key, LogEvent } from "@/lib/domain/envelope";
import { isAboutAction, type Problem, readEvent } from "@/lib/domain/event-schema";
import { isListedRefusal } from "@/lib/domain/results";
import { canonicalJson } from "@/lib/log/canonical";
import type { Caller } from "@/lib/server/platform/caller";
import { type Keys, keysOf } from "@/lib/server/platform/keys";
import {
  type Agent,
  type EventType,
  type Json,
  type JsonObject,
  LIMITS,
  type ReportedEvent,
  type Source,
} from "@/sdk/src/contract";
import { withoutPaths } from "@/sdk/src/paths";
import { type Found, type Redacted, redact, redactText } from "@/sdk/src/redact/index";
import { classify } from "./classify";

export interface Preparing {
  caller: Caller;
  catalogue: Catalogue;
  source: Source;
  /** The ids and labels already found harmless, with their keys. The events of a batch repeat most of theirs. */
  harmless?: Map<string, Key | undefined>;
  /** The operations of actions whose events leave theirs out, by action id. */
  operations?: ReadonlyMap<string, string>;
  /** The paths to leave out of the hash, where the action's proposal has fixed them. */
  unhashed?: readonly string[];
}

const LONE_SURROGATE = /\p{Cs}/gu;

/** RFC 8785 refuses a lone surrogate, but an event that holds one must still be kept. */
function canonical(value: unknown): string {
  try {
    return canonicalJson(value);
  } catch {
    const spell = (text: string): string => JSON.stringify(text).replace(LONE_SURROGATE, "");
    const spelled = (part: unknown): unknown => {
      if (typeof part === "string") return spell(part);
      if (typeof part !== "object" || part === null)
        return Number.isFinite(part) || typeof part !== "number" ? part : [String(part)];
      if (Array.isArray(part)) return part.map(spelled);
      return Object.fromEntries(Object.entries(part).map(([name, member]) => [spell(name), spelled(member)]));
    };
    return `!${canonicalJson(spelled(value))}`;
  }
}

/** The digest of tool, operation and input, less the fields that the catalogue leaves out of the hash. */
export function callKeyOf(
  keys: Keys,
  call: Pick<ReportedEvent, "tool" | "operation" | "input">,
  unhashed: readonly string[] = [],
  whole?: string,
): Key {
  const input = call.input ?? null;
  const hashed = unhashed.length > 0 ? canonical(withoutPaths(input, "input", unhashed)) : (whole ?? canonical(input));
  return keys.digest(
    "call",
    `{"input":${hashed},"operation":${JSON.stringify(call.operation ?? null)},"tool":${JSON.stringify(call.tool)}}`,
  );
}

type Field = keyof ReportedEvent;

/**
 * Where each field goes. `id`s are readable in the detail, and a digest in the envelope if they name a `key`.
 * `label`s are in the envelope as they are, so any that could name a person becomes its alias. `payload`s are redacted.
 */
const PLACES: Record<Field, { as: "id"; key?: keyof AnyFields } | { as: "label" | "labels" | "plain" | "payload" }> = {
  event_id: { as: "id" },
  conversation_id: { as: "id", key: "conversation_key" },
  trace_id: { as: "id", key: "trace_key" },
  action_id: { as: "id", key: "action_key" },
  attempt_id: { as: "id", key: "attempt_key" },
  tenant_id: { as: "id", key: "tenant_key" },
  customer_id: { as: "id", key: "customer_key" },
  compensates: { as: "id", key: "compensates_key" },
  supersedes: { as: "id", key: "supersedes_key" },
  on_behalf_of: { as: "id" },
  idempotency_key: { as: "id", key: "idempotency_digest" },
  input_hash: { as: "id", key: "reported_hash" },
  target: { as: "id", key: "target_key" },
  span_id: { as: "id" },
  run_id: { as: "id" },
  job_id: { as: "id" },
  external_request_id: { as: "id" },
  approval_id: { as: "id" },
  approval_event_id: { as: "id" },
  credential_id: { as: "id" },
  tool: { as: "label" },
  operation: { as: "label" },
  external_reference: { as: "label" },
  policy_rule: { as: "label" },
  policy_version: { as: "label" },
  reason_category: { as: "label" },
  code: { as: "label" },
  agent: { as: "labels" },
  to_agent: { as: "labels" },
  approver: { as: "labels" },
  scopes: { as: "labels" },
  event_type: { as: "plain" },
  occurred_at: { as: "plain" },
  effect_at: { as: "plain" },
  expires_at: { as: "plain" },
  position: { as: "plain" },
  amount: { as: "plain" },
  role: { as: "plain" },
  decision: { as: "plain" },
  result: { as: "plain" },
  status: { as: "plain" },
  resolution: { as: "plain" },
  http_status: { as: "plain" },
  timeout_ms: { as: "plain" },
  duration_ms: { as: "plain" },
  retry_after_ms: { as: "plain" },
  input: { as: "payload" },
  output: { as: "payload" },
  error: { as: "payload" },
  text: { as: "payload" },
  request: { as: "payload" },
  interpretation: { as: "payload" },
  input_summary: { as: "payload" },
  reason: { as: "payload" },
  consequence: { as: "payload" },
  retry_reason: { as: "payload" },
  destination: { as: "payload" },
  fix: { as: "payload" },
  evidence_ref: { as: "payload" },
  context_refs: { as: "payload" },
  metadata: { as: "payload" },
  actor: { as: "payload" },
};

/** Clients send these ids back, so one that cannot be shown needs an alias that works in its place. */
const ADDRESSABLE = new Set<Field>([
  "conversation_id",
  "trace_id",
  "action_id",
  "attempt_id",
  "compensates",
  "supersedes",
]);

/** The e-mail addresses and user ids in a text such as `Dana <dana@example.com>`, unless it is just one of them. */
function namesWithin(text: string): string[] {
  const words = text.split(/[\s<>()[\],;:"]+/).map((word) => word.replace(/^'+|['.]+$/g, ""));
  return words.filter((word) => word !== text && (word.includes("@") || word.startsWith("usr_")));
}

function labelsOf(label: Keys["label"], value: Agent | string[]): Agent | string[] {
  if (Array.isArray(value)) return value.map(label);
  const labelled: Record<string, string> = {};
  for (const [name, text] of Object.entries(value)) if (text !== undefined) labelled[name] = label(text);
  return labelled;
}

/** Splits a valid event into the three layers. It hashes before it masks. */
export function draftOf(
  event: ReportedEvent,
  { caller, catalogue, source, harmless, unhashed }: Preparing,
  canonicalInput?: string,
): Draft<EventType> {
  const keys = keysOf(caller.workspace);
  const tool = event.tool === undefined ? undefined : catalogue.find(event.tool, event.operation);
  // Until its operation is known, a call hides what any of its tool's would, and has no hash to compare.
  const unsure =
    !tool && event.operation === undefined && source === "reported"
      ? catalogue.byOperationOnly.get(event.tool ?? "")
      : undefined;
  const found: Found = { classes: new Set(), emails: new Set() };
  const hidden: string[] = [];
  const loose: Record<string, unknown> = { source };
  const shownFields: Record<string, Json> = {};
  const evidence: JsonObject = {};

  function label(text: string): string {
    if (harmless?.has(text)) return text;
    const shown = keys.label(text);
    if (shown === text) harmless?.set(text, undefined);
    return shown;
  }
  function keep(field: Field, { shown, whole }: Redacted): void {
    shownFields[field] = shown;
    if (shown !== whole) evidence[field] = whole;
  }
  function placeId(field: Field, id: string, keyName?: keyof AnyFields): void {
    const isHarmless = label(id) === id;
    if (keyName) {
      const key = harmless?.get(id) || keys.id(id);
      if (isHarmless) harmless?.set(id, key);
      loose[keyName] = key;
    }
    shownFields[field] = id;
    if (isHarmless) return;
    keep(field, redactText(id, found));
    hidden.push(id);
    if (ADDRESSABLE.has(field)) shownFields[field] = keys.label(id);
  }

  for (const name in event) {
    const field = name as Field;
    const value = event[field];
    if (value === undefined) continue;
    const place = PLACES[field];
    if (place.as === "id") placeId(field, value as string, place.key);
    else if (place.as === "plain") loose[field] = value;
    else if (place.as === "labels") loose[field] = labelsOf(label, value as Agent);
    else if (place.as === "label") loose[field] = label(value as string);
    else keep(field, redact(value as Json, field, tool?.entry.fields ?? unsure, found));
  }

  const fields = loose as AnyFields;
  const detail = shownFields as Detail;
  if (caller.kind === "key") fields.key_id = caller.id;
  else fields.by = caller.id;
  if (event.on_behalf_of !== undefined) {
    const within = namesWithin(event.on_behalf_of);
    fields.on_behalf_key = keys.search(event.on_behalf_of);
    if (within.length > 0) fields.on_behalf_names = within.map(keys.search);
  }
  if (!isAboutAction(event.event_type)) fields.action_key = undefined;
  if (found.classes.size > 0) fields.masked = [...found.classes].sort();
  if (event.external_reference !== fields.external_reference) hidden.push(event.external_reference ?? "");
  if (found.emails.size + hidden.length > 0)
    detail.masked_keys = [...new Set([...found.emails, ...hidden].map(keys.search))];

  if (tool) {
    fields.catalogue_version = catalogue.version;
    if (fields.result === "succeeded") fields.result = tool.errorIn(event) ?? fields.result;
    if (fields.result === "timeout_unknown" && isListedRefusal(tool.entry.refusals, event.error ?? event.output))
      fields.result = "rejected";
    classify(keys, tool, event, detail, { fields, detail });
  }
  // Reads raise no findings and have no twins, so only the gate needs their hash.
  if (event.input !== undefined && fields.action_key && !unsure && (fields.kind !== "read" || source !== "reported")) {
    fields.call_key = callKeyOf(keys, event, unhashed ?? tool?.unhashed, canonicalInput);
    const whole = (unhashed ?? tool?.unhashed)?.length ? callKeyOf(keys, event, [], canonicalInput) : fields.call_key;
    if (whole !== fields.call_key) fields.whole_call_key = whole;
    fields.input_hash = keys.inputHash(fields.action_key, fields.call_key);
  }
  // The schema has held each type to the fields that it needs.
  return { event: fields as LogEvent<EventType>, detail, evidence };
}

export interface Measured {
  input?: string;
  output?: string;
  rest: string;
  inputBytes?: number;
  outputBytes?: number;
}

/** The event's canonical text, in parts, or the limit that it breaks. */
export function measure(event: Partial<ReportedEvent>): Measured | { problem: Problem } {
  const { input, output } = event;
  // Cheaper than a copy without them.
  event.input = event.output = undefined;
  const rest = canonical(event);
  Object.assign(event, { input, output });
  const [inputText, outputText] = [input, output].map((part) => (part === undefined ? part : canonical(part)));
  const [inputBytes, outputBytes] = [inputText, outputText].map((text) => (text ? Buffer.byteLength(text) : undefined));
  const parts = { input: inputText, output: outputText, rest, inputBytes, outputBytes };
  const bytes = (inputBytes ?? 0) + (outputBytes ?? 0) + Buffer.byteLength(rest);
  if (bytes <= LIMITS.eventBytes) return parts;
  return { problem: { code: "too_large", message: `It is ${bytes} bytes, past the limit of 1 MB an event.` } };
}

export function withSizes(draft: Draft<EventType>, { inputBytes, outputBytes }: Measured): Draft<EventType> {
  if (inputBytes !== undefined) draft.event.input_bytes = inputBytes;
  if (outputBytes !== undefined) draft.event.output_bytes = outputBytes;
  return draft;
}

/** A key that was made for one agent speaks as that agent, and as no other. */
export function speakAs(caller: Caller, event: Pick<ReportedEvent, "agent">): Problem | undefined {
  const own = caller.kind === "key" ? caller.agentId : undefined;
  if (own === undefined) return undefined;
  if ((event.agent?.id ?? own) !== own) return anotherAgent(own);
  event.agent = { ...event.agent, id: own };
  return undefined;
}

export const anotherAgent = (own: string): Problem => ({
  code: "other_agent",
  message: `This key speaks only as the agent "${own}". Use that agent's id, or another key.`,
});

/** Validates, hashes, classifies and redacts one event as a client sent it. */
export function prepareEvent(raw: unknown, preparing: Preparing): { draft: Draft<EventType> } | { problem: Problem } {
  const read = readEvent(raw);
  if ("problem" in read) return read;
  const { event } = read;
  const parts = measure(event);
  if ("problem" in parts) return parts;
  const problem = speakAs(preparing.caller, event);
  if (problem) return { problem };

  const operation = event.tool === undefined ? undefined : preparing.operations?.get(event.action_id ?? "");
  if (operation !== undefined && preparing.catalogue.find(event.tool ?? "", operation)) event.operation ??= operation;

  const draft = withSizes(draftOf(event, preparing, parts.input), parts);
  if (event.event_id !== undefined || event.occurred_at !== undefined) {
    const keys = keysOf(preparing.caller.workspace);
    const content = keys.digest("content", `${parts.rest}\n${parts.input ?? ""}\n${parts.output ?? ""}`);
    draft.event.content_key = content;
    draft.event.dedupe_key = event.event_id === undefined ? content : keys.event(preparing.source, event.event_id);
  }
  return { draft };
}
