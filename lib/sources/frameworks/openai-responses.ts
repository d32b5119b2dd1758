import type { Json, JsonObject } from "@/sdk/src/contract";
import type { Call, Reply, Step } from "../transcripts/steps";
import { idIn, objectIn, objectsIn } from "../values";
import type { Framework } from "./framework";

// The items of the Responses API. The Agents SDK for JavaScript spells them with `callId` and `_result`.

const NOT_STORED = /^(?:reasoning|compaction|item_reference|mcp_list_tools|mcp_approval_(?:request|response))$/;
const REPLY = /_call_(?:output|result)$|^tool_search_output$/;

const callIdOf = (item: JsonObject): string | undefined =>
  idIn(item.call_id ?? item.callId ?? objectIn(item.providerData).call_id);

/** A built-in tool, such as `web_search_call` or `shell_call`, is named by its item's type. */
const callOf = (item: JsonObject, type: string): Call => ({
  kind: "call",
  callId: callIdOf(item) ?? idIn(item.id),
  tool: idIn(item.name) ?? type.replace(/_call$/, ""),
  input: item.arguments ?? item.input ?? item.action ?? item.operation ?? item.queries ?? item.code,
});

function contentOf({ error, output, tools }: JsonObject): Json | undefined {
  if (objectIn(output).type === "computer_screenshot") return "[image]";
  return (
    error ?? output ?? (tools ? { tools: objectsIn(tools).map(({ name, type }) => name ?? type ?? null) } : undefined)
  );
}

const replyOf = (item: JsonObject): Reply => ({
  kind: "reply",
  callId: callIdOf(item) ?? idIn(item.id),
  content: contentOf(item),
  isError: Boolean(item.error) || item.status === "failed" || item.status === "incomplete",
});

function itemSteps(item: JsonObject): Step[] | undefined {
  const type = (!item.role && idIn(item.type)) || "";
  if (NOT_STORED.test(type)) return [];
  // A search that OpenAI ran itself was settled by its own item.
  if (type === "tool_search_output" && !callIdOf(item)) return [];
  if (REPLY.test(type)) return [replyOf(item)];
  if (!type.endsWith("_call")) return undefined;
  // A call that OpenAI runs itself, such as `mcp_call`, has no `call_id` and holds its own result.
  const reply = replyOf(item);
  const isAnswered = !callIdOf(item) && (reply.content !== undefined || reply.isError || item.status === "completed");
  return isAnswered ? [callOf(item, type), reply] : [callOf(item, type)];
}

/** LangChain keeps these items, and its own form of a call, among a message's parts. */
const partSteps = (part: JsonObject): Step[] | undefined =>
  part.type === "tool_call" ? [{ ...callOf(part, "tool_call"), input: part.args ?? part.arguments }] : itemSteps(part);

export const openaiResponses: Framework = { transcripts: { itemSteps, partSteps } };
