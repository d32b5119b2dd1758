import type { Framework } from "./framework";

/** OpenTelemetry's own convention, which most frameworks now start from. */
export const genai: Framework = {
  spans: {
    layerOf: ({ attributes }) => (attributes.get("gen_ai.operation.name") === "execute_tool" ? "genai" : undefined),
    kindAttribute: "gen_ai.operation.name",
    attributes: {
      tool: ["gen_ai.tool.name"],
      callId: ["gen_ai.tool.call.id"],
      input: ["gen_ai.tool.call.arguments", "gen_ai.tool.input"],
      output: ["gen_ai.tool.call.result", "gen_ai.tool.output"],
      cause: ["error.type", "exception.type", "exception.message"],
    },
  },
};
