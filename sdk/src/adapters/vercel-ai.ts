import type { JSONValue, ModelMessage, Tool, ToolApprovalResponse, ToolModelMessage, ToolSet } from "ai";
import type { Context } from "../context";
import type { Agent } from "../contract";
import { type Deedbook, deedbook } from "../deedbook";
import { actionOf, awaitsPerson, isNotice, runToolCall, type ToolGuard } from "./tool-call";
import { Turn, textOf } from "./turn";

export type { Notice, ToolGuard } from "./tool-call";

export interface TurnOptions<Tools extends ToolSet> {
  context: Context;
  messages: ModelMessage[];
  /** Every tool that has an `execute` is guarded. */
  tools: Tools;
  guards?: { [Name in keyof Tools]?: ToolGuard };
  /** The agent that hands this turn over to `context.agent`. */
  from?: Agent;
  deedbook?: Deedbook;
}

const partsOf = (messages: ModelMessage[]) =>
  messages.flatMap(({ content }) => (Array.isArray(content) ? [...content] : []));

function turnOf({ context, messages, deedbook: client = deedbook }: TurnOptions<ToolSet>): Turn {
  const customerSaid = messages.filter(({ role }) => role === "user").map(({ content }) => textOf(content));
  return new Turn(client, context, customerSaid);
}

/** A tool that streams does its work as it is read, so it is read to the end inside the attempt. */
async function finalOutput(result: unknown): Promise<unknown> {
  if (typeof result !== "object" || result === null || !(Symbol.asyncIterator in result)) return result;
  let last: unknown;
  for await (const output of result as AsyncIterable<unknown>) last = output;
  return last;
}

function guardTool(name: string, tool: Tool, guard: ToolGuard, { context }: Turn): Tool {
  const { execute, needsApproval, toModelOutput } = tool;
  if (!execute) return tool;
  return {
    ...tool,
    outputSchema: undefined,
    async needsApproval(input, options) {
      const { toolCallId: callId, messages } = options;
      // On resuming, the framework asks again, and denies a call that no longer needs approval.
      if (partsOf(messages).some((part) => part.type === "tool-approval-request" && part.toolCallId === callId))
        return true;
      if (await awaitsPerson(guard, { name, input, callId, context })) return true;
      return typeof needsApproval === "function" ? needsApproval(input, options) : Boolean(needsApproval);
    },
    execute(input, options) {
      const call = { name, input, context, callId: options.toolCallId, signal: options.abortSignal };
      return runToolCall(guard, call, (final, abortSignal) => finalOutput(execute(final, { ...options, abortSignal })));
    },
    toModelOutput:
      toModelOutput &&
      ((result) =>
        isNotice(result.output)
          ? { type: "json", value: result.output as unknown as JSONValue }
          : toModelOutput(result)),
  } as Tool;
}

/** Spread this into `generateText` or `streamText`. A call that needs a person ends the run with an approval request. */
export function guardTurn<Tools extends ToolSet>(
  options: TurnOptions<Tools>,
): { messages: ModelMessage[]; tools: Tools; onStepFinish: (step: { text: string }) => void } {
  const { context, messages, tools, guards, from, deedbook } = options;
  const turn = turnOf(options);
  if (context.agent) turn.becomes(context.agent, from);
  const guarded = Object.entries(tools).map(([name, tool]) => [
    name,
    guardTool(name, tool as Tool, { deedbook, ...guards?.[name] }, turn),
  ]);
  return { messages, tools: Object.fromEntries(guarded), onStepFinish: ({ text }) => turn.say("agent", text) };
}

type Awaitable<Value> = Value | PromiseLike<Value>;

/** Every message that `generateText` or `streamText` added. From `ai` 7, `response.messages` has only the last step's. */
export async function newMessages(result: {
  response: Awaitable<{ messages: ModelMessage[] }>;
  responseMessages?: Awaitable<ModelMessage[]>;
}): Promise<ModelMessage[]> {
  return result.responseMessages ?? (await result.response).messages;
}

/**
 * The message that resumes a paused run with Deedbook's decisions, or undefined while one is still awaited. A tool with
 * a `needsApproval` of its own is left for the application to answer.
 */
export async function decisions<Tools extends ToolSet>(
  options: TurnOptions<Tools>,
  { waitMs = 0 } = {},
): Promise<ToolModelMessage | undefined> {
  const { tools, guards, deedbook } = options;
  const { context } = turnOf(options);
  const parts = partsOf(options.messages);
  const answered = new Set(parts.flatMap((part) => (part.type === "tool-approval-response" ? [part.approvalId] : [])));
  const waitUntil = Date.now() + waitMs;
  const content: ToolApprovalResponse[] = [];

  for (const request of parts) {
    if (request.type !== "tool-approval-request" || answered.has(request.approvalId)) continue;
    const part = parts.findLast((one) => one.type === "tool-call" && one.toolCallId === request.toolCallId);
    if (part?.type !== "tool-call" || !tools[part.toolName]?.execute || tools[part.toolName]?.needsApproval) continue;
    const call = { name: part.toolName, input: part.input, callId: part.toolCallId, context };
    const action = await actionOf({ deedbook, ...guards?.[call.name] }, call, waitUntil - Date.now());
    if (!action || action.state === "awaiting_approval") return undefined;
    const approved = action.state !== "denied";
    content.push({
      type: "tool-approval-response",
      approvalId: request.approvalId,
      approved,
      reason: action.reason ?? undefined,
    });
  }
  return content.length > 0 ? { role: "tool", content } : undefined;
}
