import type { Json } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { POSITIONAL } from "@/sdk/src/redact/unopened";
import { hasOnly, idIn, objectIn, payloadIn } from "../values";
import type { Framework } from "./framework";
import { signatures } from "./signatures";

const KIND = "openinference.span.kind";

/** smolagents lists a tool's parameters in order, which names the arguments that its code passed by position. */
function namePositions(input: Json | undefined, parameters: Json | undefined): Json | undefined {
  const { [POSITIONAL]: positional, ...named } = objectIn(signatures.openArguments?.(objectIn(input)));
  if (!Array.isArray(positional)) return input;
  const listed = objectIn(payloadIn(parameters));
  const names = Object.keys(listed).slice(0, positional.length);
  const fits =
    names.length === positional.length && names.every((name) => isJsonObject(listed[name]) && !(name in named));
  return fits ? { ...Object.fromEntries(names.map((name, at) => [name, positional[at] ?? null])), ...named } : input;
}

export const openinference: Framework = {
  spans: {
    layerOf: ({ attributes }) => (attributes.get(KIND) === "TOOL" ? "openinference" : undefined),
    kindAttribute: KIND,
    attributes: {
      tool: ["tool.name"],
      callId: ["tool.id", "tool_call.id"],
      input: ["input.value"],
      output: ["output.value"],
    },
    agentOf: ({ attributes }) => (attributes.get(KIND) === "AGENT" ? idIn(attributes.get("graph.node.id")) : undefined),
    amend(call, { attributes }) {
      if (!attributes.has(KIND)) return undefined;
      const output = payloadIn(call.output);
      // LangChain's runs, which always have metadata, keep their result under `output`.
      const isRun = attributes.has("metadata") && isJsonObject(output) && hasOnly(output, ["output"]);
      return {
        input: namePositions(payloadIn(call.input), attributes.get("tool.parameters")),
        output: isRun ? output.output : output,
      };
    },
  },
};
