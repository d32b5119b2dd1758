import { type Json, type JsonObject, LIMITS } from "./contract";
import { isJsonObject, nestsDeeperThan } from "./json";
import { setPath } from "./paths";

function copy(value: unknown, path: string, depth: number): unknown {
  if (depth > LIMITS.nesting)
    throw new TypeError(`The input nests more than ${LIMITS.nesting} levels, or is circular.`);
  if (value === null || ["string", "boolean", "bigint", "undefined"].includes(typeof value)) return value;
  if (Number.isFinite(value)) return value;
  if (value instanceof Date) return new Date(value);
  if (Array.isArray(value)) return Object.freeze(value.map((item, at) => copy(item, `${path}.${at}`, depth + 1)));

  const prototype = typeof value === "object" ? Object.getPrototypeOf(value) : undefined;
  const isPlainObject = prototype === null || (prototype && Object.getPrototypeOf(prototype) === null);
  if (!isPlainObject) {
    const what = typeof value === "number" ? value : `a ${prototype?.constructor.name ?? typeof value}`;
    throw new TypeError(`${path} is ${what}, which an approver cannot be shown. Pass plain JSON data.`);
  }
  const entries = Object.entries(value as object).map(([key, child]) => [
    key,
    copy(child, `${path}.${key}`, depth + 1),
  ]);
  return Object.freeze(Object.fromEntries(entries));
}

/** A deep copy that nothing can change between the approval and the run. Refuses what JSON would hide, such as a Map. */
export const frozenCopy = <Input>(input: Input): Input => copy(input, "input", 0) as Input;

/** The caller's input with an approver's edits (`{"input.amount": 2400}`) applied. */
export function withEdits<Input>(input: Input, edits: JsonObject | null): Input {
  if (!edits) return input;
  const edited = Object.entries(edits).reduce<Json>((call, [path, value]) => setPath(call, path, value), {
    input: input as Json,
  });
  return frozenCopy((edited as JsonObject).input as Input);
}

const stringify = (value: unknown): string =>
  JSON.stringify(value, (_, child) => (typeof child === "bigint" ? child.toString() : child)) ?? "null";

export const toJson = (value: unknown): Json => JSON.parse(stringify(value));

/** An event may hold an input and an output, and marks can be longer than the secrets they replace. */
const ROOM_BYTES = LIMITS.eventBytes / 3;
const BRIEF = { fields: 100, text: 1000 };

/** As much of a value as can be recorded: all of it or, if it is huge or circular, its short top-level fields. */
export function recordable(value: unknown): Json {
  try {
    const text = stringify(value);
    const json = Buffer.byteLength(text) <= ROOM_BYTES ? JSON.parse(text) : undefined;
    if (json !== undefined && !nestsDeeperThan(json, LIMITS.nesting - 4)) return json;
  } catch {
    // Circular: its top level may still hold the reference.
  }
  const fields = isJsonObject(value) && !ArrayBuffer.isView(value) ? Object.getOwnPropertyDescriptors(value) : {};
  const short = Object.entries(fields)
    .map(([key, field]) => [key, field.value])
    .filter(([, one]) =>
      typeof one === "string" ? one.length <= BRIEF.text : ["number", "boolean"].includes(typeof one),
    );
  return { ...Object.fromEntries(short.slice(0, BRIEF.fields)), not_recorded: "The rest is too large, or circular." };
}
