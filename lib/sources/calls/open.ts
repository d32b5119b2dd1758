import type { Json, JsonObject } from "@/sdk/src/contract";
import { isJsonObject, parseStructure } from "@/sdk/src/json";
import { FRAMEWORKS } from "../frameworks/index";
import type { Opened } from "./framework";
import { isResultPart, textOf } from "./parts";
import { parsePython } from "./python";

const DEEPEST_WRAPPER = 8;

const ARGUMENT_WRAPPERS = FRAMEWORKS.flatMap((framework) => framework.openArguments ?? []);
const RESULT_WRAPPERS = FRAMEWORKS.flatMap((framework) => framework.openResult ?? []);

/** Values travel inside strings, as JSON or as Python prints them. Any other string is kept as it is. */
const parsed = (value: Json | undefined): Json | undefined =>
  typeof value === "string" ? (parseStructure(value) ?? parsePython(value) ?? value) : value;

function firstOf<Inner>(wrappers: ((wrapper: JsonObject) => Inner | undefined)[], value: Json): Inner | undefined {
  if (!isJsonObject(value)) return undefined;
  for (const open of wrappers) {
    const inner = open(value);
    if (inner !== undefined) return inner;
  }
  return undefined;
}

/** The arguments as the tool got them. */
export function openArguments(recorded: Json | undefined): Json | undefined {
  let value = parsed(recorded);
  for (let depth = 0; value && depth < DEEPEST_WRAPPER; depth++) {
    const inner = firstOf(ARGUMENT_WRAPPERS, value);
    if (inner === undefined) break;
    value = parsed(inner);
  }
  return value ?? undefined;
}

function openParts(value: Json): Opened | undefined {
  const isParts = Array.isArray(value) ? value.length > 0 && value.every(isResultPart) : isResultPart(value);
  return isParts ? { value: textOf(value) } : undefined;
}

/** The result as the tool gave it, and whether any wrapper around it says that the call failed. */
export function openResult(recorded: Json | undefined): Required<Opened> {
  let value = parsed(recorded ?? undefined);
  let failed = false;
  for (let depth = 0; value && depth < DEEPEST_WRAPPER; depth++) {
    const inner: Opened | undefined = firstOf(RESULT_WRAPPERS, value) ?? openParts(value);
    if (!inner) break;
    failed ||= inner.failed === true;
    value = parsed(inner.value);
  }
  return { value, failed };
}
