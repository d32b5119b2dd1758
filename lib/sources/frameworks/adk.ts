import type { JsonObject } from "@/sdk/src/contract";
import { around, type Span } from "../otlp/span";
import { objectIn, objectsIn, payloadIn } from "../values";
import type { Framework, RecordedCall } from "./framework";

const RESPONSE = "gcp.vertex.agent.tool_response";
const MODEL_REQUEST = "gcp.vertex.agent.llm_request";

/** In JavaScript, the span of a tool that throws ends with nothing but its name. */
const threw = ({ name, attributes }: Span): boolean => attributes.size === 0 && name.startsWith("execute_tool ");

const payloadOf = (span: Span | undefined, name: string): JsonObject => objectIn(payloadIn(span?.attributes.get(name)));

/** Two calls of one tool in a turn cannot be told apart. */
function onlyPart(content: unknown, kind: string, tool: string): JsonObject | undefined {
  const parts = objectsIn(objectIn(content).parts).filter((part) => objectIn(part[kind]).name === tool);
  return parts.length === 1 ? objectIn(parts[0]?.[kind]) : undefined;
}

/** The model's turn above it has the arguments, and the next turn was told the error. */
function fromModelTurns(tool: string, span: Span, trace: ReadonlyMap<string, Span>): Partial<RecordedCall> {
  const turn = trace.get(span.parentId ?? "");
  const next = around(span, trace).after.find((one) => one !== turn && one.parentId === turn?.parentId);
  const call = onlyPart(payloadOf(turn, "gcp.vertex.agent.llm_response").content, "functionCall", tool);
  const reply = onlyPart(objectsIn(payloadOf(next, MODEL_REQUEST).contents).at(-1), "functionResponse", tool);
  const isOurs = call && objectIn(reply?.response).error !== undefined && (reply?.id ?? call.id) === call.id;
  return { failed: true, input: call?.args, output: isOurs ? reply?.response : undefined };
}

/** Google's Agent Development Kit. */
export const adk: Framework = {
  spans: {
    layerOf: (span) => (threw(span) ? "genai" : undefined),
    kindAttribute: MODEL_REQUEST,
    attributes: { input: ["gcp.vertex.agent.tool_call_args"], output: [RESPONSE] },
    isNoCall: ({ tool }) => tool === "(merged tools)" || tool === "(merged)",
    amend({ tool, input, output }, span, trace) {
      if (threw(span)) return fromModelTurns(tool, span, trace);
      // With capture off, it writes `{}` for both. Taken at its word, all of a tool's calls would look like twins.
      if (output !== "{}" || !span.attributes.has(RESPONSE)) return undefined;
      return { input: input === "{}" ? undefined : input, output: undefined };
    },
  },
};
