import type { JsonObject } from "@/sdk/src/contract";
import type { Call, Reply, Step } from "../transcripts/steps";
import { idIn, objectIn } from "../values";
import type { Framework } from "./framework";

const NOT_STORED = /^(?:step-start|source(?:-url|-document)?|reasoning-file|data-.+)$/;
/** In these states of a page's message, the tool has not been let run yet. */
const WAITING: unknown[] = ["input-streaming", "partial-call", "approval-requested"];

const callOf = (part: JsonObject, tool = part.toolName): Call => ({
  kind: "call",
  callId: idIn(part.toolCallId),
  tool: idIn(tool),
  input: part.input ?? part.args,
});

function replyOf(part: JsonObject): Reply {
  const reply: Reply = { kind: "reply", callId: idIn(part.toolCallId) };
  // Before version 5, and in a step's own results, the result has no wrapper.
  if ("result" in part || "input" in part) {
    return {
      ...reply,
      content: part.result ?? part.output ?? part.error,
      isError: part.isError === true || "error" in part,
    };
  }
  const { type, value, reason } = objectIn(part.output);
  if (type === "execution-denied") return { ...reply, content: reason, isDenied: true };
  return { ...reply, content: value, isError: idIn(type)?.startsWith("error") };
}

/** A page's message holds a call and its result in one part. */
function invocationSteps(part: JsonObject, tool: string | undefined): Step[] {
  const call = callOf(part, tool);
  const reply: Reply = { kind: "reply", callId: call.callId };
  if (WAITING.includes(part.state)) return [call, { kind: "held", callId: call.callId }];
  if (part.state === "output-error") return [call, { ...reply, content: part.errorText, isError: true }];
  if (part.state === "output-denied" || objectIn(part.approval).approved === false) {
    return [call, { ...reply, content: objectIn(part.approval).reason, isDenied: true }];
  }
  const isAnswered = (part.state === "output-available" && !part.preliminary) || part.state === "result";
  return isAnswered ? [call, { ...reply, content: part.output ?? part.result }] : [call];
}

function partSteps(part: JsonObject): Step[] | undefined {
  const type = idIn(part.type) ?? "";
  if (type === "tool-invocation" && part.toolInvocation)
    return invocationSteps(objectIn(part.toolInvocation), undefined);
  if (type === "dynamic-tool") return invocationSteps(part, undefined);
  if (type.startsWith("tool-") && "state" in part) return invocationSteps(part, type.slice("tool-".length));
  if (type === "tool-call") return [callOf(part)];
  if (type === "tool-result" || type === "tool-error") return [replyOf(part)];
  if (type === "tool-approval-request") return [{ kind: "held", callId: idIn(part.toolCallId) }];
  if (type === "tool-approval-response") return [{ kind: "released" }];
  return NOT_STORED.test(type) ? [] : undefined;
}

export const vercelAi: Framework = {
  // From version 7, its spans follow OpenTelemetry's convention.
  spans: {
    layerOf: ({ attributes }) => (attributes.get("ai.operationId") === "ai.toolCall" ? "vercel" : undefined),
    kindAttribute: "ai.operationId",
    attributes: {
      tool: ["ai.toolCall.name"],
      callId: ["ai.toolCall.id"],
      input: ["ai.toolCall.args"],
      output: ["ai.toolCall.result"],
    },
  },
  transcripts: {
    asMessage({ toolInvocations, ...message }) {
      if (!Array.isArray(toolInvocations) || message.parts) return undefined;
      const invocations = toolInvocations.map((toolInvocation) => ({ type: "tool-invocation", toolInvocation }));
      return { ...message, parts: [...invocations, message.content ?? ""] };
    },
    partSteps,
  },
};
