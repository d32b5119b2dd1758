import type { JsonObject } from "@/sdk/src/contract";
import { idIn, objectIn } from "../values";
import type { Call, Reply, Step } from "./steps";

/** A built-in tool, such as `web_search_call` or `shell_call`, is named by its item's type. */
const callOf = (item: JsonObject, type: string): Call => ({
  kind: "call",
  callId: idIn(item.call_id ?? item.id),
  tool: idIn(item.name) ?? type.replace(/_call$/, ""),
  input: item.arguments ?? item.input ?? item.action ?? item.operation ?? item.queries ?? item.code,
});

function replyOf(item: JsonObject): Reply {
  const isScreenshot = objectIn(item.output).type === "computer_screenshot";
  return {
    kind: "reply",
    callId: idIn(item.call_id ?? item.id),
    content: isScreenshot ? "[image]" : (item.error ?? item.output),
    isError: Boolean(item.error) || item.status === "failed",
  };
}

/** One item of the Responses API, other than a message. Reasoning and tool listings give nothing. */
export function responsesSteps(item: JsonObject, type: string): Step[] {
  if (type.endsWith("_call_output")) return [replyOf(item)];
  if (!type.endsWith("_call")) return [];
  // A call that OpenAI runs itself, such as `mcp_call`, has no `call_id` and holds its own result.
  const reply = replyOf(item);
  const isAnswered = !item.call_id && (reply.content !== undefined || reply.isError || item.status === "completed");
  return isAnswered ? [callOf(item, type), reply] : [callOf(item, type)];
}
