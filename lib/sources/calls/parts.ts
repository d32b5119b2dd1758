import type { Json, JsonObject } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { idIn } from "../values";

// Every model API, and MCP, writes content as a string or as a list of typed parts.

const TEXT_PARTS = ["text", "input_text", "output_text", "refusal"];
const ATTACHMENT = /^(?:input_)?(image|audio|video|file|document)(?:_url)?$/;
const ATTACHED = ["data", "source", "image", "image_url", "file_data", "file_id", "file_url", "input_audio"];
const BESIDE_TEXT = new Set(["type", "text", "annotations", "citations", "cache_control", "_meta", "meta", "id"]);

/** An attachment is named, never stored. Nothing means that the part is of another kind. */
export function textOfPart(part: Json): string | undefined {
  if (!isJsonObject(part)) return idIn(part);
  const type = idIn(part.type) ?? "";
  if (TEXT_PARTS.includes(type)) return idIn(part.text ?? part.refusal) ?? "";
  const attachment = ATTACHMENT.exec(type)?.[1];
  return attachment && `[${attachment}]`;
}

export const textOf = (content: Json | undefined): string =>
  [content ?? []]
    .flat()
    .flatMap((part) => textOfPart(part) || [])
    .join("\n");

/** Stricter than `textOfPart`, since a tool's own data may have a `type` too, as a folder's listing does. */
export function isResultPart(part: Json): part is JsonObject {
  if (!isJsonObject(part) || typeof part.type !== "string") return false;
  if (ATTACHMENT.test(part.type)) return ATTACHED.some((key) => key in part);
  return TEXT_PARTS.includes(part.type) && "text" in part && Object.keys(part).every((key) => BESIDE_TEXT.has(key));
}
