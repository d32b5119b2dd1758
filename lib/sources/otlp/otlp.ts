import { type Json, type JsonObject, LIMITS } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { idIn, objectIn, objectsIn, Unreadable } from "../values";
import { BAD_IDS, hexId, type Span } from "./span";

// The specification asks for camelCase keys and numbered enums, but real files also hold snake_case and names.

const STATUS_OK: unknown[] = [1, "STATUS_CODE_OK"];
const STATUS_ERROR: unknown[] = [2, "STATUS_CODE_ERROR"];
const KIND_SERVER: unknown[] = [2, "SPAN_KIND_SERVER"];

/** A 64-bit integer is text or a number in JSON, and two halves in protobuf. */
function digitsOf(integer: Json | undefined): string {
  const { high, low } = objectIn(integer);
  if (!Number.isInteger(high) || !Number.isInteger(low)) return idIn(integer) ?? "";
  return String((BigInt(high as number) << 32n) + BigInt((low as number) >>> 0));
}

function microsecondsOf(nanoseconds: Json | undefined): number {
  const { high, low } = objectIn(nanoseconds);
  if (!Number.isInteger(high) || !Number.isInteger(low)) return Number(digitsOf(nanoseconds).slice(0, -3)) || 0;
  // 2^32 is 4,294,967 thousands and 296, which keeps each step exact without a BigInt.
  return (high as number) * 4_294_967 + Math.floor(((high as number) * 296 + ((low as number) >>> 0)) / 1000);
}

/** Past 2^53 it stays text, so that it is never rounded. */
function integerOf(integer: Json): Json {
  const digits = digitsOf(integer);
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : digits;
}

function unwrap(wrapped: Json | undefined, depth: number): Json {
  if (depth > LIMITS.nesting) throw new Unreadable(`An attribute is nested more than ${LIMITS.nesting} levels deep.`);
  // Only its own key says which kind it is: a decoded message inherits a default for each of the others.
  const wrapper = objectIn(wrapped);
  const [kind = ""] = Object.keys(wrapper);
  const value = wrapper[kind] ?? null;
  switch (kind) {
    case "intValue":
    case "int_value":
      return integerOf(value);
    case "doubleValue":
    case "double_value":
      return Number.isFinite(value) ? value : (idIn(value) ?? null);
    case "arrayValue":
    case "array_value":
      return objectsIn(objectIn(value).values).map((item) => unwrap(item, depth + 1));
    case "kvlistValue":
    case "kvlist_value":
      return Object.fromEntries(attributesOf(objectIn(value).values, new Map(), depth + 1));
    default:
      return value;
  }
}

function attributesOf(list: Json | undefined, into: Map<string, Json>, depth = 0): Map<string, Json> {
  for (const { key, value } of objectsIn(list)) {
    if (typeof key === "string" && !into.has(key)) into.set(key, unwrap(value, depth));
  }
  return into;
}

export function readOtlpSpan(span: JsonObject): Span {
  const traceId = hexId(span.traceId ?? span.trace_id, 16);
  const spanId = hexId(span.spanId ?? span.span_id, 8);
  if (!traceId || !spanId) throw new Unreadable(BAD_IDS);
  const attributes = attributesOf(span.attributes, new Map());
  const events = objectsIn(span.events);
  for (const event of events) attributesOf(event.attributes, attributes);
  const { code, message } = objectIn(span.status);
  const threw = events.some((event) => event.name === "exception");
  return {
    traceId,
    spanId,
    parentId: hexId(span.parentSpanId ?? span.parent_span_id, 8),
    name: idIn(span.name) ?? "",
    isServer: KIND_SERVER.includes(span.kind),
    startUs: microsecondsOf(span.startTimeUnixNano ?? span.start_time_unix_nano),
    endUs: microsecondsOf(span.endTimeUnixNano ?? span.end_time_unix_nano),
    attributes,
    failed: STATUS_ERROR.includes(code) || (threw && !STATUS_OK.includes(code)),
    statusMessage: idIn(message),
  };
}

/** The names of the list of resources, and of each one's list of scopes. Tempo has its own, from before OTLP 1.0. */
export const RESOURCE_LISTS = ["resourceSpans", "resource_spans", "batches"];
export const SCOPE_LISTS = ["scopeSpans", "scope_spans", "instrumentationLibrarySpans"];

function listIn(parent: Json, names: readonly string[]): Json[] {
  const list = isJsonObject(parent) ? (names.map((name) => parent[name]).find(Boolean) ?? []) : undefined;
  if (!Array.isArray(list)) throw new Unreadable(`This is not an OTLP trace request: \`${names[0]}\` must be a list.`);
  return list;
}

/** The spans of an export request, and why any others could not be read. */
export function readRequest(request: Json): { spans: Span[]; problems: string[] } {
  const spans: Span[] = [];
  const problems: string[] = [];
  const listed = listIn(request, RESOURCE_LISTS)
    .flatMap((resource) => listIn(resource, SCOPE_LISTS))
    .flatMap((scope) => listIn(scope, ["spans"]));
  for (const span of listed) {
    try {
      spans.push(readOtlpSpan(objectIn(span)));
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      problems.push(error.message);
    }
  }
  return { spans, problems };
}
