import type { Json, JsonObject, MessageRole } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { idIn, payloadIn } from "../values";

/** What every transcript format comes down to. Reasoning has no step, so it is never stored. */
export type Step =
  { kind: "instructions"; text: string } | { kind: "message"; role: MessageRole; text: string } | Call | Reply;

export interface Call {
  kind: "call";
  callId?: string;
  tool?: string;
  input?: Json;
}

export interface Reply {
  kind: "reply";
  callId?: string;
  tool?: string;
  content?: Json;
  isError?: boolean;
  /** More replies follow for the same call. */
  interim?: boolean;
}

const TEXT_PARTS = ["text", "input_text", "output_text", "refusal"];
const ATTACHMENT = /^(?:input_)?(image|audio|file|document)(?:_url)?$/;

/** An attachment is named, never stored. */
function textOfPart(part: Json): string | undefined {
  if (!isJsonObject(part)) return idIn(part);
  const type = idIn(part.type) ?? "";
  if (TEXT_PARTS.includes(type)) return idIn(part.text ?? part.refusal) ?? "";
  const attachment = ATTACHMENT.exec(type)?.[1];
  return attachment && `[${attachment}]`;
}

/** Content is a string or a list of parts. */
export const textOf = (content: Json | undefined): string =>
  [content ?? []]
    .flat()
    .flatMap((part) => textOfPart(part) || [])
    .join("\n");

/** A tool's result: the JSON or the text that its parts hold, or the value itself if it is not made of parts. */
export function resultIn(content: Json | undefined): Json | undefined {
  const isParts =
    Array.isArray(content) &&
    content.length > 0 &&
    content.every((part) => isJsonObject(part) && textOfPart(part) !== undefined);
  return payloadIn(isParts ? textOf(content) : content);
}

export function spoken(message: JsonObject, content = message.content): Step[] {
  const text = textOf(content);
  if (text.trim() === "") return [];
  if (message.role === "system" || message.role === "developer") return [{ kind: "instructions", text }];
  return [{ kind: "message", role: message.role === "user" ? "customer" : "agent", text }];
}
