import { isDeepStrictEqual } from "node:util";
import type { Json, JsonObject } from "@/sdk/src/contract";
import { isJsonObject, parseStructure } from "@/sdk/src/json";
import { textOf } from "../calls/parts";
import { hasOnly, objectsIn } from "../values";
import type { Framework, Opened } from "./framework";

const RESULT_KEYS = ["content", "structuredContent", "isError", "_meta", "meta", "resultType"];
const BLOCK_TYPES: unknown[] = ["text", "image", "audio", "resource", "resource_link"];

/** The text repeats the structured result, and there its long integers still have all their digits. */
function withExactIntegers(structured: Json, text: string): Json {
  const copy = /\d{16}/.test(text) ? parseStructure(text) : undefined;
  return copy && isDeepStrictEqual(JSON.parse(text), structured) ? copy : structured;
}

function openCallResult(result: JsonObject): Opened | undefined {
  const { content, structuredContent, isError } = result;
  const hasBlocks =
    Array.isArray(content) && content.every((one) => isJsonObject(one) && BLOCK_TYPES.includes(one.type));
  const isMarked = isJsonObject(structuredContent) || (hasBlocks && typeof isError === "boolean");
  if (!isMarked && !(hasBlocks && hasOnly(result, RESULT_KEYS))) return undefined;
  const text = textOf(objectsIn(content));
  const failed = isError === true;
  if (isJsonObject(structuredContent) && !(failed && text)) {
    return { value: withExactIntegers(structuredContent, text), failed };
  }
  return { value: text.trim() === "null" ? null : text, failed };
}

/** FastMCP, like Google's ADK, puts whatever is not a dict under `result`, the text of `json.dumps` included. */
function openLoneResult(wrapper: JsonObject): Opened | undefined {
  const { result } = wrapper;
  const value = typeof result === "string" && hasOnly(wrapper, ["result"]) ? parseStructure(result) : undefined;
  return value === undefined ? undefined : { value };
}

export const mcp: Framework = {
  spans: {
    layerOf({ attributes, isServer }) {
      if (attributes.get("mcp.method.name") !== "tools/call") return undefined;
      return isServer ? "mcp-server" : "mcp-client";
    },
    kindAttribute: "mcp.method.name",
  },
  openResult: (wrapper) => openCallResult(wrapper) ?? openLoneResult(wrapper),
};
