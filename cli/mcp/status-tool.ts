import type { ToolEntry } from "@/lib/domain/catalogue-schema";
import type { Json } from "@/sdk/src/contract";
import { getPath } from "@/sdk/src/paths";
import type { Inquiry, Status } from "@/sdk/src/tool";
import type { Verdict } from "@/sdk/src/verdict";
import { envelopeOf, type Params } from "./protocol";
import { readResult, verdictOfError } from "./results";
import { hasEnded, resultOfTask } from "./tasks";
import { callTool, type Server, TASK_REFERENCE } from "./tool-call";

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
async function askStatusTool(
  server: Server,
  call: Params,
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
  const params = { ...envelopeOf(call), name: check.tool, arguments: Object.fromEntries(args) };
  const reply = await callTool(server, params, { cancel: inquiry.signal });
  const result =
    reply.resultType === "task" ? resultOfTask(await server.tasks.follow(reply, call, inquiry.signal)) : reply;
  // An error that comes as data, beside an empty list, must not pass for "not found".
  const { verdict, output } = readResult(result, "observed");
  if (verdict.result !== "succeeded")
    return { status: "unavailable", reason: verdict.error ?? "The status tool failed." };
  return statusIn(output, check.reference ?? "output.id");
}

/** Undefined if the task is gone, or its end leaves the outcome unknown. */
async function askTask(server: Server, call: Params, taskId: string, inquiry: Inquiry): Promise<Status | undefined> {
  const task = await server.tasks.ask(taskId, call, inquiry.signal);
  if (!task) return undefined;
  if (!hasEnded(task)) return { status: "pending", reference: inquiry.reference };
  let verdict: Verdict | undefined;
  try {
    const reading = readResult(resultOfTask(task), "change");
    verdict = reading.verdict;
    if (verdict.result === "succeeded") return { status: "found", output: reading.output };
  } catch (error) {
    verdict = verdictOfError(error, "change");
  }
  return verdict?.result === "rejected" ? { status: "rejected", reason: verdict.error } : undefined;
}

/** A task is asked first: while it is at work, a status tool would find nothing and so free a retry. */
export async function askStatus(
  server: Server,
  call: Params,
  check: StatusTool | undefined,
  input: Json,
  inquiry: Inquiry,
): Promise<Status> {
  const { reference = "" } = inquiry;
  const isTask = reference.startsWith(TASK_REFERENCE);
  const ofTask = isTask ? await askTask(server, call, reference.slice(TASK_REFERENCE.length), inquiry) : undefined;
  if (ofTask) return ofTask;
  if (check) return askStatusTool(server, call, check, input, inquiry);
  return { status: "unavailable", reason: "This tool has no status check." };
}
