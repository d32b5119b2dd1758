import type { JsonObject } from "@/sdk/src/contract";
import { idIn, objectIn, objectsIn } from "../values";
import { type Call, type Step, spoken } from "./steps";

export const CHAT_ROLES = ["system", "developer", "user", "assistant", "tool", "function"];

function callOf(toolCall: JsonObject): Call {
  const called = objectIn(toolCall.function ?? toolCall.custom);
  return {
    kind: "call",
    callId: idIn(toolCall.id),
    tool: idIn(called.name),
    input: called.arguments ?? called.input,
  };
}

/** One message of the Chat Completions API. Plain messages of the other two formats have the same shape. */
export function chatSteps(message: JsonObject): Step[] {
  if (message.role === "tool" || message.role === "function") {
    const callId = idIn(message.tool_call_id);
    const isError = message.is_error === true;
    return [{ kind: "reply", callId, tool: idIn(message.name), content: message.content, isError }];
  }
  const calls = message.function_call ? [{ function: message.function_call }] : [];
  return [
    ...spoken(message, message.content ?? message.refusal),
    ...[...objectsIn(message.tool_calls), ...calls].map(callOf),
  ];
}
