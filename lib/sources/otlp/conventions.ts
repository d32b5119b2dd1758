import type { Json } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { openArguments } from "../calls/open";
import { type Outcome, outcomeOf } from "../calls/outcome";
import { idIn, payloadIn } from "../values";
import type { Span } from "./span";

// Where each convention keeps each fact. The first attribute present wins.

const TOOL_NAME = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name"];
const CALL_ID = ["gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id"];
const ARGUMENTS = [
  "gen_ai.tool.call.arguments",
  "gen_ai.tool.input",
  "gcp.vertex.agent.tool_call_args",
  "tool_arguments",
  "ai.toolCall.args",
  "input.value",
];
const RESULT = [
  "gen_ai.tool.call.result",
  "gen_ai.tool.output",
  "gcp.vertex.agent.tool_response",
  "tool_response",
  "ai.toolCall.result",
  "output.value",
  "traceloop.entity.output",
];
const ERROR = ["error.type", "exception.type", "exception.message"];

/** These conventions leave the names to the app, under a prefix. */
const APP_PREFIXES = [
  "traceloop.association.properties.",
  "ai.settings.context.",
  "ai.settings.runtimeContext.",
  "ai.telemetry.metadata.",
];
const chosenByApp = (...names: string[]): string[] =>
  APP_PREFIXES.flatMap((prefix) => names.map((name) => prefix + name));

/** Each attribute that tells of a span's setting, with what it tells. Earlier ones win. */
const CONTEXT = new Map(
  Object.entries({
    conversation: [
      "gen_ai.conversation.id",
      "session.id",
      "gcp.vertex.agent.session_id",
      ...chosenByApp("conversation_id", "conversationId", "session_id", "sessionId", "thread_id", "chat_id", "chatId"),
    ],
    customer: [...chosenByApp("customer_id", "customerId", "user_id", "userId"), "user.id"],
    agent: ["gen_ai.agent.name", "agent.name", "agent_name", "ai.telemetry.functionId", "gen_ai.agent.id"],
    version: ["gen_ai.agent.version"],
    model: ["gen_ai.request.model", "llm.model_name", "ai.model.id", "model_name"],
  }).flatMap(([fact, names]) => names.map((name, rank) => [name, { fact: fact as keyof Context, rank }] as const)),
);

const WITHHELD = ["__REDACTED__", "<not specified>"];
/** ADK's summary of parallel calls, and Pydantic AI's way of returning the answer. */
const NOT_TOOLS = ["(merged tools)", "final_result"];
/** Pydantic AI marks calls that it put off, or that never ran. */
const NEVER_RAN = ["pydantic_ai.tool.deferral.name", "pydantic_ai.tool.failure_stage"];

function first({ attributes }: Span, names: readonly string[]): Json | undefined {
  for (const name of names) {
    const value = attributes.get(name);
    if (value !== undefined && value !== null && !WITHHELD.includes(value as string)) return value;
  }
  return undefined;
}

export interface Context {
  conversation?: string;
  customer?: string;
  agent?: string;
  version?: string;
  model?: string;
}

export function contextOf(span: Span): Context {
  const { attributes } = span;
  const context: Context = {};
  const ranks: Partial<Record<keyof Context, number>> = {};
  for (const [name, value] of attributes) {
    const known = CONTEXT.get(name);
    if (!known || known.rank > (ranks[known.fact] ?? known.rank) || WITHHELD.includes(value as string)) continue;
    context[known.fact] = idIn(value);
    ranks[known.fact] = known.rank;
  }
  if (attributes.get("openinference.span.kind") === "AGENT") context.agent ??= idIn(attributes.get("graph.node.id"));
  if (attributes.get("traceloop.span.kind") === "agent")
    context.agent ??= idIn(attributes.get("traceloop.entity.name"));
  return context;
}

/** Who wrote a tool span. One call has at most one span from each. */
export type Layer = "genai" | "openinference" | "vercel" | "openllmetry" | "mcp-client" | "mcp-server";

function layerOf({ attributes, isServer }: Span): Layer | undefined {
  if (attributes.get("mcp.method.name") === "tools/call") return isServer ? "mcp-server" : "mcp-client";
  if (attributes.get("gen_ai.operation.name") === "execute_tool") return "genai";
  if (attributes.get("openinference.span.kind") === "TOOL") return "openinference";
  if (attributes.get("ai.operationId") === "ai.toolCall") return "vercel";
  if (attributes.get("traceloop.span.kind") === "tool") return "openllmetry";
  // Pydantic AI's second format names no operation.
  return attributes.has("gen_ai.tool.name") && attributes.has("logfire.msg") ? "genai" : undefined;
}

/** OpenLLMetry records LangChain's callback around the arguments. */
const unwrapOpenLlmetry = (value: Json | undefined): Json | undefined =>
  isJsonObject(value) && "input_str" in value ? (value.inputs ?? value.input_str) : value;

function outcomeOfSpan(span: Span, output: Json | undefined): Outcome {
  if (!span.failed && !span.attributes.get("error.type")) return outcomeOf(output);
  const said = [...ERROR.map((name) => span.attributes.get(name)), span.statusMessage];
  return outcomeOf(output, { failed: true, causes: said.flatMap((cause) => idIn(cause) ?? []) });
}

export interface ToolCall {
  layer: Layer;
  tool: string;
  callId?: string;
  input?: Json;
  outcome: Outcome;
}

/** The call that a span records, if it records one that ran. */
export function toolCallOf(span: Span): ToolCall | undefined {
  const layer = layerOf(span);
  if (!layer) return undefined;
  const { attributes } = span;
  const tool = idIn(first(span, TOOL_NAME)) ?? span.name.replace(/^(?:execute_tool|tools\/call) /, "");
  const isOutputFunction = idIn(attributes.get("logfire.msg"))?.startsWith("running output function");
  if (NOT_TOOLS.includes(tool) || isOutputFunction || first(span, NEVER_RAN) !== undefined) return undefined;

  // With capture off, ADK writes `{}` for both. Taken at its word, all of a tool's calls would look like twins.
  const captureOff = attributes.get("gcp.vertex.agent.tool_response") === "{}";
  const written = first(span, ARGUMENTS);
  const input =
    captureOff && written === "{}"
      ? undefined
      : openArguments(written ?? unwrapOpenLlmetry(payloadIn(first(span, ["traceloop.entity.input"]))));
  const outcome = outcomeOfSpan(span, captureOff ? undefined : first(span, RESULT));
  return { layer, tool, callId: idIn(first(span, CALL_ID)), input, outcome };
}
