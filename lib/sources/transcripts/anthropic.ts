import type { Json, JsonObject } from "@/sdk/src/contract";
import { idIn, objectIn, objectsIn } from "../values";
import { type Step, spoken } from "./steps";

// The prefixes are those of tools that run elsewhere: `server_tool_use`, `mcp_tool_result`, `web_search_tool_result`.
const isCall = (block: JsonObject): boolean => idIn(block.type)?.endsWith("tool_use") ?? false;
const isReply = (block: JsonObject): boolean => idIn(block.type)?.endsWith("tool_result") ?? false;

export const hasToolBlocks = (message: JsonObject): boolean =>
  objectsIn(message.content).some((block) => isCall(block) || isReply(block));

function toolStep(block: JsonObject): Step | undefined {
  if (isCall(block)) {
    return { kind: "call", callId: idIn(block.id), tool: idIn(block.name), input: block.input ?? undefined };
  }
  if (!isReply(block)) return undefined;
  const serverToolFailed = idIn(objectIn(block.content).type)?.endsWith("_error") ?? false;
  return {
    kind: "reply",
    callId: idIn(block.tool_use_id),
    content: block.content,
    isError: block.is_error === true || block.status === "failed" || serverToolFailed,
    interim: block.status === "running",
  };
}

/** One message of the Messages API. Results come in a `user` message, which is not the customer speaking. */
export function anthropicSteps(message: JsonObject): Step[] {
  const steps: Step[] = [];
  const said: Json[] = [];
  for (const block of objectsIn(message.content)) {
    const step = toolStep(block);
    if (step) steps.push(...spoken(message, said.splice(0)), step);
    else said.push(block);
  }
  return [...steps, ...spoken(message, said)];
}
