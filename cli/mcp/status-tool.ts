import type { ToolEntry } from "@/lib/domain/catalogue-schema";
import { textOf } from "@/sdk/src/adapters/turn";
import type { Json } from "@/sdk/src/contract";
import { getPath } from "@/sdk/src/paths";
import type { Inquiry, Status } from "@/sdk/src/tool";
import { outputOf } from "./results";
import type { Upstream } from "./upstream";

export type StatusTool = NonNullable<ToolEntry["check"]>;

/** "Not found" frees a retry, so it must be said outright, by a null or an empty list. A mistyped path says nothing. */
export function statusIn(output: Json, path: string): Status {
  let value: Json | undefined = { output };
  let holder: Json = output;
  for (const segment of path.split(".")) {
    holder = value;
    value = getPath(value, segment);
    if (value === null || (Array.isArray(value) && value.length === 0)) return { status: "not_found" };
    if (value === undefined) break;
  }
  const isId = typeof value === "number" || (typeof value === "string" && value !== "");
  if (!isId) return { status: "unavailable", reason: `The status tool's result has no id at ${path}.` };
  return { status: "found", reference: String(value), output: path.includes(".") ? holder : output };
}

/** Calls the tool that the catalogue names for finding out whether a call took effect. */
export async function askStatusTool(
  upstream: Upstream,
  check: StatusTool,
  input: Json,
  inquiry: Inquiry,
): Promise<Status> {
  const known = { input, action_id: inquiry.metadata.action_id, idempotency_key: inquiry.idempotencyKey };
  const args = Object.entries(check.input).map(([name, path]) => {
    const value = getPath(known, path);
    if (value === undefined || value === "") throw new Error(`${path} has no value to give ${check.tool}.`);
    return [name, value];
  });
  const result = await upstream.callTool({ name: check.tool, arguments: Object.fromEntries(args) }, inquiry.signal);
  if (result.isError) return { status: "unavailable", reason: textOf(result.content) };
  return statusIn(outputOf(result), check.reference ?? "output.id");
}
