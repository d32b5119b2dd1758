import type { Model } from "@openai/agents";
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from "@openai/agents/testing";
import type { Script } from "./script";

const MOST_TURNS = 10;

export function scriptedModel(script: Script): Model {
  const turn = modelResponder(({ request: { input } }) => {
    const items = typeof input === "string" ? [] : input;
    const { text, calls } = script.next(
      items.flatMap((item) => (item.type === "function_call_result" ? [JSON.stringify(item.output)] : [])),
    );
    return text
      ? [assistantMessage(text)]
      : calls.map(({ id, name, input }) => functionCall(name, JSON.stringify(input), { callId: id }));
  });
  return new ScriptedModel(Array(MOST_TURNS).fill(turn));
}
