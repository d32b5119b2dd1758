import type { Json, JsonObject } from "@/sdk/src/contract";
import type { Framework, Opened } from "../calls/framework";
import { hasOnly, objectIn } from "../values";

/** A message's own fields, from `dumpd` and `toJSON`, from `messages_to_dict`, or from `model_dump`. */
function fieldsOf(message: JsonObject): JsonObject {
  if (message.lc === 1) return objectIn(message.kwargs);
  return hasOnly(message, ["type", "data"]) ? objectIn(message.data) : message;
}

function openToolMessage(wrapper: Json | undefined): Opened | undefined {
  const message = fieldsOf(objectIn(wrapper));
  if (!("tool_call_id" in message && "content" in message)) return undefined;
  return { value: message.content, failed: message.status === "error" };
}

export const langchain: Framework = {
  openArguments: (call) => (call.type === "tool_call" && "name" in call ? call.args : undefined),
  // Its tracers keep a run's result under `output`.
  openResult: (wrapper) => openToolMessage(wrapper) ?? openToolMessage(wrapper.output),
};
