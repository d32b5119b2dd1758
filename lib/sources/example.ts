import type { Json } from "@/sdk/src/contract";
import { redactText } from "@/sdk/src/redact/index";

// Nobody knows which fields of an unknown record are private, so its example keeps names and leaves out values.

const DEEPEST = 4;
const MOST_KEYS = 12;
const LONGEST = 600;
const LEFT_OUT = "…";
/** Their values say what a record is. */
const TELLING_KEY = /(?:^|[._])(?:type|kind|role)$/;
const WORD = /^(?!.*\d{3})[a-z_][\w.-]{0,59}$/i;

const wordIn = (value: Json): string =>
  typeof value === "string" && WORD.test(value) && redactText(value).shown === value ? value : LEFT_OUT;

function shapeOf(value: Json, depth: number): Json {
  if (typeof value !== "object" || value === null || depth > DEEPEST) return LEFT_OUT;
  if (Array.isArray(value)) return value.slice(0, 1).map((item) => shapeOf(item, depth + 1));
  const members = Object.entries(value).slice(0, MOST_KEYS);
  return Object.fromEntries(
    members.map(([key, member]) => [wordIn(key), TELLING_KEY.test(key) ? wordIn(member) : shapeOf(member, depth + 1)]),
  );
}

/** A value's shape, as in `{"type":"tool_run","input":{"card":"…"}}`. */
export function exampleOf(value: Json): string {
  const text = JSON.stringify(shapeOf(value, 0));
  return text.length > LONGEST ? `${text.slice(0, LONGEST)}${LEFT_OUT}` : text;
}
