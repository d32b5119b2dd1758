import type { Json, JsonObject, MessageRole } from "@/sdk/src/contract";
import { textOf } from "../calls/parts";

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

export function spoken(message: JsonObject, content = message.content): Step[] {
  const text = textOf(content);
  if (text.trim() === "") return [];
  if (message.role === "system" || message.role === "developer") return [{ kind: "instructions", text }];
  return [{ kind: "message", role: message.role === "user" ? "customer" : "agent", text }];
}
