import type { Json, JsonObject } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { type Step, said } from "../transcripts/steps";
import { idIn, jsonTextOf, objectIn, objectsIn } from "../values";
import type { Framework } from "./framework";

// Bedrock's Converse API, whose messages Strands uses too. A block has one key, which is its type.

const ATTACHMENTS = ["image", "document", "video", "audio"];
const NOT_STORED = ["reasoningContent", "reasoning", "cachePoint"];

const attachmentIn = (block: JsonObject): string | undefined => ATTACHMENTS.find((kind) => isJsonObject(block[kind]));

export function resultOfBlocks(content: Json | undefined): Json | undefined {
  const blocks = objectsIn(content);
  if (blocks.length === 0) return content;
  const data = blocks.filter((block) => "json" in block);
  if (data.length === 1) return data[0]?.json;
  const textOfBlock = (block: JsonObject): string =>
    attachmentIn(block) ? `[${attachmentIn(block)}]` : (idIn(block.text) ?? jsonTextOf(block.json ?? block));
  return blocks.map(textOfBlock).join("\n");
}

function partSteps(block: JsonObject): Step[] | undefined {
  const { toolUse, toolResult } = block;
  if (isJsonObject(toolUse)) {
    return [{ kind: "call", callId: idIn(toolUse.toolUseId), tool: idIn(toolUse.name), input: toolUse.input }];
  }
  if (isJsonObject(toolResult)) {
    const { toolUseId, content, status } = toolResult;
    return [{ kind: "reply", callId: idIn(toolUseId), content: resultOfBlocks(content), isError: status === "error" }];
  }
  if (block.type) return undefined;
  if (block.guardContent) return said(objectIn(objectIn(block.guardContent).text).text);
  if (attachmentIn(block)) return said(`[${attachmentIn(block)}]`);
  return NOT_STORED.some((key) => block[key]) ? [] : undefined;
}

export const bedrock: Framework = { transcripts: { partSteps } };
