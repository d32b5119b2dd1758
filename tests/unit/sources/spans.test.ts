import { describe, expect, test } from "vitest";
import { eventsOfTrace, tracesOf } from "@/lib/sources/otlp/events";
import { readJaegerSpan } from "@/lib/sources/otlp/jaeger";
import { readOtlpSpan, readRequest } from "@/lib/sources/otlp/otlp";
import { genAiTool, mcpTool, pairs, request, span, spanId, TRACE } from "../../support/spans";

const eventsOf = (...spans) =>
  tracesOf(readRequest(request(...spans)).spans).flatMap((trace) =>
    eventsOfTrace(trace, []).events.map(({ event }) => event),
  );
const callsOf = (...spans) => eventsOf(...spans).filter((event) => event.action_id);
const countActions = (...spans) => new Set(callsOf(...spans).map((event) => event.action_id)).size;

const [INPUT, OUTPUT] = [{ order_id: "10492" }, { id: "rf_1" }];
const [IN, OUT] = [JSON.stringify(INPUT), JSON.stringify(OUTPUT)];
const llmetry = (input) => ({
  "traceloop.span.kind": "tool",
  "traceloop.entity.name": "refund",
  "traceloop.entity.input": JSON.stringify(input),
  "traceloop.entity.output": OUT,
});

test.each(
  Object.entries({
    "OTel GenAI": genAiTool("refund", { "gen_ai.tool.call.arguments": IN, "gen_ai.tool.call.result": OUT }),
    "OTel GenAI, structured": genAiTool("refund", {
      "gen_ai.tool.call.arguments": INPUT,
      "gen_ai.tool.call.result": OUTPUT,
    }),
    OpenInference: {
      "openinference.span.kind": "TOOL",
      "tool.name": "refund",
      "tool.parameters": "{}",
      "input.value": IN,
      "output.value": OUT,
    },
    "Vercel AI": {
      "ai.operationId": "ai.toolCall",
      "ai.toolCall.name": "refund",
      "ai.toolCall.args": IN,
      "ai.toolCall.result": OUT,
    },
    OpenLLMetry: llmetry({ args: [], kwargs: INPUT }),
    "OpenLLMetry, positional": llmetry({ args: [INPUT], kwargs: {} }),
    "OpenLLMetry on LangChain": llmetry({ input_str: "{'order_id': '10492'}", inputs: INPUT, tags: [] }),
    ADK: genAiTool("refund", { "gcp.vertex.agent.tool_call_args": IN, "gcp.vertex.agent.tool_response": OUT }),
    "Pydantic AI, format 2": {
      "gen_ai.tool.name": "refund",
      "logfire.msg": "running tool: refund",
      tool_arguments: IN,
      tool_response: OUT,
    },
    MCP: mcpTool("refund", { "gen_ai.tool.call.arguments": IN, "gen_ai.tool.call.result": OUT }),
  }),
)("a tool span of %s is a finished attempt", (_, attributes) => {
  expect(callsOf(span(1, attributes, { to: 250 }))).toEqual([
    expect.objectContaining({
      trace_id: TRACE,
      tool: "refund",
      input: INPUT,
      output: OUTPUT,
      result: "succeeded",
      duration_ms: 250,
      occurred_at: "2026-07-15T09:00:00.250Z",
    }),
  ]);
});

test.each(
  Object.entries({
    "ADK's summary": genAiTool("(merged tools)"),
    "an output function": genAiTool("final_result"),
    "a call that was put off": genAiTool("refund", { "pydantic_ai.tool.deferral.name": "ApprovalRequired" }),
    "a call that never ran": genAiTool("refund", { "pydantic_ai.tool.failure_stage": "validation" }),
    "a call that the gate refused": genAiTool("refund", { "deedbook.action_id": "act_1" }),
    "a listing of tools": { "mcp.method.name": "tools/list" },
  }),
)("%s is no call", (_, attributes) => expect(callsOf(span(1, attributes))).toEqual([]));

test("values that were withheld are absent", () => {
  const hidden = { "openinference.span.kind": "TOOL", "tool.name": "a", "input.value": "__REDACTED__" };
  const captureOff = genAiTool("b", {
    "gcp.vertex.agent.tool_call_args": "{}",
    "gcp.vertex.agent.tool_response": "{}",
  });
  expect(callsOf(span(1, hidden), span(2, captureOff)).map((call) => call.input)).toEqual([undefined, undefined]);
});

const exception = (message) => ({
  events: [{ name: "exception", attributes: pairs({ "exception.message": message }) }],
});

test.each([
  [{ "error.type": "timeout" }, {}, "timeout_unknown"],
  [{ "error.type": "503" }, {}, "timeout_unknown"],
  [{ "error.type": "503" }, { status: { code: 2, message: "try later" } }, "timeout_unknown"],
  [{ "error.type": "tool_error" }, {}, "timeout_unknown"],
  [{ "error.type": "tool_error", "gen_ai.tool.call.result": "No such order" }, {}, "rejected"],
  [{ "error.type": "rate_limited" }, {}, "rate_limited"],
  [{ "gen_ai.tool.call.result": '{"isError":true,"content":[{"type":"text","text":"No"}]}' }, {}, "rejected"],
  [{}, { status: { code: "STATUS_CODE_ERROR", message: "no such order" } }, "rejected"],
  [{}, { status: { code: 2 } }, "timeout_unknown"],
  [{}, exception("socket hang up"), "timeout_unknown"],
  [{}, { ...exception("handled"), status: { code: 1 } }, "succeeded"],
])("%j with %j is %s", (attributes, rest, result) => {
  expect(callsOf(span(1, genAiTool("refund", attributes), rest))[0].result).toBe(result);
});

test("other spans tell the trace's conversation, agent and model, and nothing of their prompts", () => {
  const events = eventsOf(
    span(4, genAiTool("refund"), { parent: 3, from: 30 }),
    span(3, { "gen_ai.agent.name": "billing" }, { parent: 1, from: 20, to: 500 }),
    span(2, { "gen_ai.request.model": "m-1", "gen_ai.input.messages": "secret prompt" }, { parent: 1, from: 10 }),
    span(1, { "gen_ai.agent.name": "triage", "session.id": "c1", "user.id": "u1" }, { to: 900 }),
  );
  expect(events).toMatchObject([
    { event_type: "trace.annotated", conversation_id: "c1", customer_id: "u1", agent: { id: "triage", model: "m-1" } },
    { tool: "refund", agent: { id: "billing" } },
  ]);
  expect(JSON.stringify(events)).not.toContain("secret");
});

describe("nested spans", () => {
  const framework = (id, from = 0) => span(id, genAiTool("shop__refund"), { parent: 99, from, to: from + 300 });
  const client = (id, parent, from = 10) => span(id, mcpTool("refund"), { parent, from, to: from + 280, kind: 3 });
  const server = (id, parent, from = 20) => span(id, mcpTool("refund"), { parent, from, to: from + 200, kind: 2 });

  test("of one call are one attempt, even with transport spans between them", () => {
    expect(countActions(server(3, 50), client(2, 1), framework(1))).toBe(1);
  });

  test("of two calls made at once stay two", () => {
    const calls = callsOf(
      framework(1),
      framework(4, 5),
      client(2, 1),
      client(5, 4, 15),
      server(3, 50),
      server(6, 51, 25),
    );
    const actionOf = Object.fromEntries(calls.map((call) => [Number(call.span_id), call.action_id.slice(-1)]));
    expect(actionOf).toEqual({ 1: "1", 2: "1", 3: "1", 4: "4", 5: "4", 6: "4" });
  });

  test("never hide a repeated call", () => {
    const same = genAiTool("refund", { "gen_ai.tool.call.id": "call_0", "gen_ai.tool.call.arguments": IN });
    expect(countActions(span(1, same, { parent: 99 }), span(2, same, { parent: 99 }))).toBe(2);
    expect(countActions(framework(1), client(2, 1), client(3, 1))).toBe(2);
    expect(countActions(span(1, genAiTool("ask_billing"), { to: 500 }), client(2, 1))).toBe(2);
  });

  test("all join the gated attempt that one of them names", () => {
    const gated = span(2, mcpTool("refund", { "deedbook.action_id": "act_1", "deedbook.attempt_id": "att_1" }), {
      parent: 1,
    });
    expect(callsOf(framework(1), gated).map((call) => call.action_id + call.attempt_id)).toEqual([
      "act_1att_1",
      "act_1att_1",
    ]);
  });
});

test("ids, keys and numbers are read in every spelling that real files use", () => {
  const base64 = (hex) => Buffer.from(hex, "hex").toString("base64");
  const read = readOtlpSpan({
    trace_id: base64(TRACE),
    span_id: "00000000000000AB",
    parent_span_id: base64(spanId(0)),
    start_time_unix_nano: "1784106000000123456",
    attributes: [
      { key: "big", value: { int_value: "9007199254740993" } },
      { key: "small", value: { intValue: 7 } },
    ],
  });
  expect(read).toMatchObject({ traceId: TRACE, spanId: spanId(0xab), parentId: undefined, startUs: 1784106000000123 });
  expect([...read.attributes.values()]).toEqual(["9007199254740993", 7]);
  const nanoseconds = 1784106000999999999n;
  const halves = { high: Number(nanoseconds >> 32n), low: Number(BigInt.asIntN(32, nanoseconds)) };
  expect(readOtlpSpan({ traceId: TRACE, spanId: "ab", endTimeUnixNano: halves }).endUs).toBe(1784106000999999);
  const tags = [{ key: "error", value: true }];
  expect(readJaegerSpan({ traceID: TRACE.slice(1), spanID: "ab", tags })).toMatchObject({
    traceId: TRACE,
    failed: true,
  });
});
