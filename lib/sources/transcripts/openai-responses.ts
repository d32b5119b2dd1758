import type { JsonObject } from "@/sdk/src/contract";
import { idIn, payloadIn } from "../values";
import { type Call, resultIn, type Step } from "./steps";

const callOf = (item: JsonObject, callId: string | undefined): Call => ({
  kind: "call",
  callId,
  tool: idIn(item.name),
  input: payloadIn(item.arguments ?? item.input),
});

/** One item of the Responses API, other than a message. Reasoning and tool listings give nothing. */
export function responsesSteps(item: JsonObject): Step[] {
  switch (item.type) {
    case "function_call":
    case "custom_tool_call":
      return [callOf(item, idIn(item.call_id))];
    case "function_call_output":
    case "custom_tool_call_output":
      return [{ kind: "reply", callId: idIn(item.call_id), content: resultIn(item.output) }];
    case "mcp_call": {
      const callId = idIn(item.id);
      const content = resultIn(item.error ?? item.output);
      const isError = Boolean(item.error) || item.status === "failed";
      const answered = content !== undefined || isError || item.status === "completed";
      return [callOf(item, callId), ...(answered ? [{ kind: "reply", callId, content, isError } as const] : [])];
    }
    default:
      return [];
  }
}
