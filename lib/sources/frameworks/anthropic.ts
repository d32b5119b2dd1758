import type { JsonObject } from "@/sdk/src/contract";
import type { Step } from "../transcripts/steps";
import { idIn, objectIn } from "../values";
import type { Framework } from "./framework";

const NOT_STORED = ["thinking", "redacted_thinking", "compaction", "container_upload", "search_result"];

/** The prefixes are those of tools that run elsewhere: `server_tool_use`, `mcp_tool_result`, `web_search_tool_result`. */
function partSteps(block: JsonObject): Step[] | undefined {
  const type = idIn(block.type) ?? "";
  if (type.endsWith("tool_use"))
    return [{ kind: "call", callId: idIn(block.id), tool: idIn(block.name), input: block.input }];
  if (!type.endsWith("tool_result")) return NOT_STORED.includes(type) ? [] : undefined;
  // More results follow for the same call.
  if (block.status === "running") return [];
  const serverToolFailed = idIn(objectIn(block.content).type)?.endsWith("_error") ?? false;
  const isError = block.is_error === true || block.status === "failed" || serverToolFailed;
  return [{ kind: "reply", callId: idIn(block.tool_use_id), content: block.content, isError }];
}

export const anthropic: Framework = {
  spans: { attributes: { output: ["anthropic.tool_result.content"] } },
  transcripts: { partSteps },
};
