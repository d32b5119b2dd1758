import type { Json, JsonObject } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { textOfPart } from "../calls/parts";
import { FRAMEWORKS } from "../frameworks/index";
import { firstFrom, idIn, objectIn, objectsIn } from "../values";
import { type Call, type Reply, type Step, said } from "./steps";

// A message as OpenAI's chat API has it. Other formats differ in their parts, or are first made into such a message.

export const ROLES = ["system", "developer", "user", "assistant", "tool", "function"];

const READERS = FRAMEWORKS.flatMap(({ transcripts }) => transcripts ?? []);
const AS_MESSAGE = READERS.flatMap((reader) => reader.asMessage ?? []);
const ITEM_STEPS = READERS.flatMap((reader) => reader.itemSteps ?? []);
const PART_STEPS = READERS.flatMap((reader) => reader.partSteps ?? []);

/** OpenAI nests the call, and LangChain and τ²-bench do not. */
function callOf(toolCall: JsonObject): Call {
  const called = objectIn(toolCall.function ?? toolCall.custom ?? toolCall);
  return {
    kind: "call",
    callId: idIn(toolCall.id),
    tool: idIn(called.name),
    input: called.arguments ?? called.input ?? called.args,
  };
}

const replyOf = (message: JsonObject): Reply => ({
  kind: "reply",
  callId: idIn(message.tool_call_id ?? (message.requestor && message.id)),
  tool: idIn(message.name),
  content: message.content,
  isError: message.is_error === true || message.error === true || message.status === "error",
});

function stepsOfPart(part: Json): Step[] {
  if (!isJsonObject(part)) return said(part);
  if (part.type === "reasoning") return [];
  const steps = firstFrom(PART_STEPS, part);
  if (steps) return steps;
  const text = part.type ? textOfPart(part) : part.text;
  return typeof text === "string" ? said(text) : [{ kind: "unknown", value: part }];
}

/** Parts that are next to each other make one message. */
function joinWords(steps: Step[], role: Json | undefined): Step[] {
  const joined: Step[] = [];
  const words: string[] = [];
  function endMessage(): void {
    const text = words.splice(0).filter(Boolean).join("\n");
    if (text.trim() === "") return;
    if (role === "system" || role === "developer") joined.push({ kind: "instructions", text });
    else joined.push({ kind: "message", role: role === "user" ? "customer" : "agent", text });
  }
  for (const step of steps) {
    if (step.kind === "call" || step.kind === "reply") endMessage();
    if (step.kind === "words") words.push(step.text);
    else joined.push(step);
  }
  endMessage();
  return joined;
}

function stepsOfMessage(message: JsonObject): Step[] {
  const { role, content, function_call } = message;
  const parts = Array.isArray(message.parts) ? message.parts : [content ?? message.refusal ?? []].flat();
  const steps = parts.flatMap(stepsOfPart);
  if (role === "tool" || role === "function") {
    const holdsReplies = steps.some(({ kind }) => kind === "reply" || kind === "released");
    return holdsReplies ? joinWords(steps, role) : [replyOf(message)];
  }
  // LangChain repeats among its `tool_calls` those that the provider put in the content.
  const inParts = new Set(steps.map((step) => step.kind === "call" && step.callId));
  const listed = [...objectsIn(message.tool_calls), ...(function_call ? [{ function: function_call }] : [])].map(
    callOf,
  );
  return [...joinWords(steps, role), ...listed.filter(({ callId }) => !callId || !inParts.has(callId))];
}

/** Each item shows its own format, so a log that changed provider is read too. Nothing means a message with no known role. */
export function stepsOfItem(item: Json): Step[] | undefined {
  if (!isJsonObject(item)) return undefined;
  const steps = firstFrom(ITEM_STEPS, item);
  if (steps) return steps;
  const message = firstFrom(AS_MESSAGE, item) ?? item;
  if (ROLES.includes(idIn(message.role) ?? "")) return stepsOfMessage(message);
  return item.type && !item.role && !item.content ? [{ kind: "unknown", value: item }] : undefined;
}
