import type { Json, JsonObject } from "@/sdk/src/contract";
import { hasOnly, idIn, objectIn } from "../values";
import type { Framework, Opened } from "./framework";

/** A message's own fields, from `dumpd` and `toJSON`, from `messages_to_dict`, or from `model_dump`. */
export function fieldsOfMessage(message: JsonObject): JsonObject {
  if (message.lc === 1) return objectIn(message.kwargs);
  return hasOnly(message, ["type", "data"]) ? objectIn(message.data) : message;
}

function openToolMessage(wrapper: Json | undefined): Opened | undefined {
  const message = fieldsOfMessage(objectIn(wrapper));
  if (!("tool_call_id" in message && "content" in message)) return undefined;
  return { value: message.content, failed: message.status === "error" };
}

const ROLES = new Map([
  ["human", "user"],
  ["ai", "assistant"],
  ["system", "system"],
  ["tool", "tool"],
]);

/** A serialized message is known by its class, such as `AIMessageChunk`, and any other by its `type`. */
function asMessage(item: JsonObject): JsonObject | undefined {
  const type = idIn(item.lc === 1 && Array.isArray(item.id) ? item.id.at(-1) : item.type);
  const role = !item.role && type && ROLES.get(type.replace(/Message(?:Chunk)?$/, "").toLowerCase());
  return role ? { ...fieldsOfMessage(item), role } : undefined;
}

/** LangGraph pauses by throwing. The tool runs again from its start, in another span, when the graph resumes. */
const PAUSE = /^(?:[\w.]+\.)?(?:Graph|Node)Interrupt\b/m;

export const langchain: Framework = {
  openArguments: (call) => (call.type === "tool_call" && "name" in call ? call.args : undefined),
  // Its tracers keep a run's result under `output`.
  openResult: (wrapper) => openToolMessage(wrapper) ?? openToolMessage(wrapper.output),
  spans: { isNoCall: ({ failed, causes }) => failed && causes.some((cause) => PAUSE.test(cause)) },
  transcripts: { asMessage },
};
