import { idIn } from "../values";
import type { Framework } from "./framework";

const MESSAGE = "logfire.msg";
/** It marks the calls that it put off, or that never ran. */
const NEVER_RAN = ["pydantic_ai.tool.deferral.name", "pydantic_ai.tool.failure_stage"];

export const pydanticAi: Framework = {
  spans: {
    // Its second format names no operation.
    layerOf: ({ attributes }) => (attributes.has("gen_ai.tool.name") && attributes.has(MESSAGE) ? "genai" : undefined),
    kindAttribute: MESSAGE,
    attributes: { input: ["tool_arguments"], output: ["tool_response"] },
    isNoCall: ({ tool }, { attributes }) =>
      tool === "final_result" ||
      NEVER_RAN.some((name) => attributes.has(name)) ||
      idIn(attributes.get(MESSAGE))?.startsWith("running output function") === true,
  },
};
