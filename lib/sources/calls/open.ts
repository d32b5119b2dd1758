import type { Json } from "@/sdk/src/contract";
import { isJsonObject, parseStructure } from "@/sdk/src/json";
import type { Opened } from "../frameworks/framework";
import { FRAMEWORKS } from "../frameworks/index";
import { firstFrom } from "../values";
import { isResultPart, textOf } from "./parts";
import { parsePython } from "./python";

const DEEPEST_WRAPPER = 8;

const ARGUMENT_WRAPPERS = FRAMEWORKS.flatMap((framework) => framework.openArguments ?? []);
const RESULT_WRAPPERS = FRAMEWORKS.flatMap((framework) => framework.openResult ?? []);

/** Values travel inside strings, as JSON or as Python prints them. Any other string is kept as it is. */
const parsed = (value: Json | undefined): Json | undefined =>
  typeof value === "string" ? (parseStructure(value) ?? parsePython(value) ?? value) : value;

/** The arguments as the tool got them. */
export function openArguments(recorded: Json | undefined): Json | undefined {
  let value = parsed(recorded);
  for (let depth = 0; value && depth < DEEPEST_WRAPPER; depth++) {
    const inner = isJsonObject(value) ? firstFrom(ARGUMENT_WRAPPERS, value) : undefined;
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
    const inner: Opened | undefined =
      (isJsonObject(value) ? firstFrom(RESULT_WRAPPERS, value) : undefined) ?? openParts(value);
    if (!inner) break;
    failed ||= inner.failed === true;
    value = parsed(inner.value);
  }
  return { value, failed };
}
