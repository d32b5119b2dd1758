import type { LanguageModel } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import type { Script } from "./script";

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

export function scriptedModel(script: Script): LanguageModel {
  return new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const parts = prompt.flatMap((message) => (message.role === "tool" ? message.content : []));
      const { text, calls } = script.next(
        parts.flatMap((part) => (part.type === "tool-result" ? [JSON.stringify(part.output)] : [])),
      );
      const content = text
        ? [{ type: "text" as const, text }]
        : calls.map(({ id, name, input }) => ({
            type: "tool-call" as const,
            toolCallId: id,
            toolName: name,
            input: JSON.stringify(input),
          }));
      return { content, finishReason: { unified: text ? "stop" : "tool-calls", raw: undefined }, usage, warnings: [] };
    },
  });
}
