import type { JsonObject } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import type { Call } from "./expression";

/** What a server says of one of its tools. It is a claim, which a draft may use and the gate never does. */
export interface Declaration {
  /** Undefined if the server does not say. */
  readOnly?: boolean | undefined;
  /** JSON Schemas. */
  input: unknown;
  output?: unknown;
}

function fieldsOf(schema: unknown): [string, JsonObject][] {
  const properties = isJsonObject(schema) && isJsonObject(schema.properties) ? schema.properties : {};
  return Object.entries(properties).flatMap(([name, field]) => (isJsonObject(field) ? [[name, field]] : []));
}

/** Only required fields, since an expression cannot rely on the others. Each text is its name, so that none repeats. */
function exampleOf(schema: unknown): JsonObject {
  const required = isJsonObject(schema) && Array.isArray(schema.required) ? schema.required : [];
  const standIn = (name: string, { type }: JsonObject) =>
    type === "string" ? name : type === "integer" || type === "number" ? 1 : null;
  const fields = fieldsOf(schema).filter(([name]) => required.includes(name));
  return Object.fromEntries(fields.map(([name, field]) => [name, standIn(name, field)]));
}

/** A call that stands in for real ones, for a tool that has had none. */
export const exampleCall = ({ input, output }: Declaration): Call => ({
  input: exampleOf(input),
  output: exampleOf(output),
});

export function descriptionOf({ input }: Declaration, name: string): string {
  const description = fieldsOf(input).find(([field]) => field === name)?.[1].description;
  return typeof description === "string" ? description : "";
}

/** The paths of the fields that the schemas mark as secret. */
export function secretPaths(declaration: Declaration): string[] {
  return (["input", "output"] as const).flatMap((side) =>
    fieldsOf(declaration[side])
      .filter(([, { format, writeOnly }]) => format === "password" || writeOnly === true)
      .map(([name]) => `${side}.${name}`),
  );
}
