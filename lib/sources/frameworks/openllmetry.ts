import type { Json } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { around, type Span } from "../otlp/span";
import { hasOnly, idIn, jsonTextOf, objectIn, objectsIn, payloadIn } from "../values";
import type { Framework } from "./framework";
import { fieldsOfMessage } from "./langchain";

const KIND = "traceloop.span.kind";
const [NAME, INPUT, OUTPUT] = ["traceloop.entity.name", "traceloop.entity.input", "traceloop.entity.output"];
/** In JavaScript it records the class of a LangChain tool, and not its name. */
const TOOL_CLASSES = ["DynamicStructuredTool", "DynamicTool"];
const NAMELESS =
  "OpenLLMetry recorded a call without its tool's name, so it is stored without its arguments or result. OpenInference's instrumentation records the name.";

/** It records LangChain's callback around the arguments. */
function openInput(input: Json | undefined): Json | undefined {
  if (!isJsonObject(input)) return input;
  if ("input_str" in input) return input.inputs ?? input.input_str;
  const { args } = input;
  return Array.isArray(args) && args.length === 1 && hasOnly(input, ["args"]) ? payloadIn(args[0]) : input;
}

const openOutput = (output: Json | undefined): Json | undefined =>
  isJsonObject(output) && "kwargs" in output && hasOnly(output, ["output", "kwargs"]) ? output.output : output;

/** A call that threw has no message to name it. The graph's latest step before it holds the model's request. */
function requestedTool(input: Json, span: Span, trace: ReadonlyMap<string, Span>): string | undefined {
  for (const step of around(span, trace).before) {
    const lastMessages = [OUTPUT, INPUT].map((name) =>
      objectsIn(objectIn(payloadIn(step.attributes.get(name))).messages).at(-1),
    );
    const requested = lastMessages.flatMap((message) => objectsIn(fieldsOfMessage(message ?? {}).tool_calls));
    const names = new Set(
      requested.filter(({ args }) => jsonTextOf(args ?? null) === jsonTextOf(input)).map(({ name }) => idIn(name)),
    );
    if (names.size > 0) return names.size === 1 ? [...names][0] : undefined;
  }
  return undefined;
}

export const openllmetry: Framework = {
  spans: {
    layerOf: ({ attributes }) => (attributes.get(KIND) === "tool" ? "openllmetry" : undefined),
    kindAttribute: KIND,
    attributes: { tool: [NAME], input: [INPUT], output: [OUTPUT] },
    agentOf: ({ attributes }) => (attributes.get(KIND) === "agent" ? idIn(attributes.get(NAME)) : undefined),
    amend(call, span, trace) {
      if (!span.attributes.has(KIND)) return undefined;
      const [input, output] = [openInput(payloadIn(call.input)), openOutput(payloadIn(call.output))];
      if (!TOOL_CLASSES.includes(call.tool)) return { input, output };
      const message = fieldsOfMessage(objectIn(output));
      const tool = ("tool_call_id" in message && idIn(message.name)) || requestedTool(input ?? null, span, trace);
      // Without the name, no rule of the catalogue could hide a field.
      return tool ? { tool, input, output } : { input: undefined, output: undefined, gap: NAMELESS };
    },
  },
};
