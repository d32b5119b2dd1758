import type { Context } from "../context";
import type { ActionReply } from "../contract";
import { type Deedbook, deedbook } from "../deedbook";
import { isJsonObject } from "../json";
import type { Outcome } from "../outcome";
import type { GuardOptions } from "../tool";
import type { ToolName } from "../tool-rules";

// biome-ignore lint/suspicious/noExplicitAny: a framework's tool may take and return anything
export interface ToolGuard<Input = any, Output = any> extends GuardOptions<Input, Output> {
  /** The tool's name in the catalogue. Default: its name in the framework. */
  name?: string | ToolName;
  deedbook?: Deedbook;
}

/** What the model gets in place of the tool's own result, whenever there is more to say than that result. */
export interface Notice {
  deedbook: Outcome<unknown>;
}

export const isNotice = (result: unknown): result is Notice => isJsonObject(result) && isJsonObject(result.deedbook);

export interface ToolCall<Input> {
  name: string;
  input: Input;
  callId: string | undefined;
  context: Context;
  signal?: AbortSignal | undefined;
}

function unreachable(): never {
  throw new Error("A proposal runs nothing.");
}

/** The call's action, after waiting up to `waitMs` for a person. Asking twice about one call finds the same action. */
export async function actionOf<Input>(
  { name, deedbook: client = deedbook, ...options }: ToolGuard<Input>,
  call: ToolCall<Input>,
  waitMs = options.waitMs,
): Promise<ActionReply | undefined> {
  const more = { ...call.context, callId: call.callId, signal: call.signal, waitMs };
  return client.guard<Input, never>(name ?? call.name, unreachable, options).propose(call.input, more);
}

/** Whether the run should pause. Only the gate's record says so, whatever the run's history claims. */
export async function awaitsPerson<Input>(guard: ToolGuard<Input>, call: ToolCall<Input>): Promise<boolean> {
  return (await actionOf(guard, call))?.state === "awaiting_approval";
}

export async function runToolCall<Input, Output>(
  { name, deedbook: client = deedbook, ...options }: ToolGuard<Input, Output>,
  call: ToolCall<Input>,
  run: (input: Input, signal: AbortSignal) => Output | PromiseLike<Output>,
): Promise<Output | Notice> {
  const more = { ...call.context, callId: call.callId, signal: call.signal, waitMs: 0 };
  const body = (input: Input, { signal }: { signal: AbortSignal }) => run(input, signal);
  if ((options.mode ?? client.mode) === "observe")
    return client.observe(name ?? call.name, body, options)(call.input, more);
  const outcome = await client.guard(name ?? call.name, body, options)(call.input, more);
  return outcome.status === "done" && !outcome.replayed && !outcome.edits ? outcome.output : { deedbook: outcome };
}
