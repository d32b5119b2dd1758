import type { FieldRule, FieldRules, Json } from "../contract";
import { isJsonObject, parseStructure } from "../json";

/** Where a call keeps the arguments that were recorded without their names. */
export const POSITIONAL = "*args";

/** Strictest first. */
const HIDING: readonly FieldRule[] = ["credential", "drop", "mask"];

/** The path of the part of an input in which no field can be found, such as text that was cut short. */
export function unopenedPath(input: Json): string | undefined {
  const value = typeof input === "string" ? (parseStructure(input) ?? input) : input;
  if (isJsonObject(value)) return POSITIONAL in value ? `input.${POSITIONAL}` : undefined;
  const hasNoNames = Array.isArray(value) ? !value.every(isJsonObject) : value !== null && value !== "";
  return hasNoNames ? "input" : undefined;
}

/** Any of the hidden fields may be in what could not be opened, so all of that gets the strictest of their rules. */
export function coveringUnopened(fields: FieldRules, input: Json): FieldRules {
  const path = unopenedPath(input);
  if (path === undefined) return fields;
  const rules = Object.entries(fields).flatMap(([name, rule]) => (name.startsWith("input.") ? rule : []));
  const strictest = HIDING.find((rule) => rules.includes(rule));
  return strictest ? { ...fields, [path]: strictest } : fields;
}
