import { type Model, type ModelRequest, type protocol, Usage } from "@openai/agents";
import type { Script } from "./script";

export function scriptedModel(script: Script): Model {
  function outputFor({ input }: ModelRequest): protocol.OutputModelItem[] {
    const items = typeof input === "string" ? [] : input;
    const { text, calls } = script.next(
      items.flatMap((item) => (item.type === "function_call_result" ? [JSON.stringify(item.output)] : [])),
    );
    if (text)
      return [{ type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text }] }];
    return calls.map(({ id, name, input }) => ({
      type: "function_call",
      callId: id,
      name,
      arguments: JSON.stringify(input),
    }));
  }
  return {
    getResponse: async (request) => ({ usage: new Usage(), output: outputFor(request) }),
    async *getStreamedResponse(request) {
      const usage = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
      yield { type: "response_done", response: { id: "scripted", usage, output: outputFor(request) } };
    },
  };
}
