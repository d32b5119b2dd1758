import { genAiTool, mcpTool, pairs, request, span } from "./spans";

// The recorded samples' story, for libraries that were only read: each is written as its source or docs have it.

const inputOf = (payment_id) => ({ payment_id, amount: 4800, currency: "USD", signing_phrase: "blue-otter-lamp" });

const STORY = [
  { input: inputOf("pay_1"), error: "Request timed out." },
  { input: inputOf("pay_1"), output: { id: "re_1" } },
  { input: inputOf("pay_1"), output: { id: "re_2" } },
  { input: inputOf("pay_2"), error: "Charge has already been refunded" },
].map((call, n) => ({ ...call, id: `call_${n}`, at: `2026-07-15T09:00:0${n}` }));

const json = (value) => value && JSON.stringify(value);
const repr = (value) => json(value)?.replaceAll('"', "'").replace(/[:,]/g, "$& ");
const given = (attributes) => Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined));

/** Python's frames quote source lines, which may speak of timeouts whatever the error. */
const raised = ({ error }) => {
  const message = `Traceback (most recent call last):\n  File "shop.py", line 9, in refund\n    post(timeout=5)\nPaymentError: ${error}`;
  return error && { status: { code: 2, message } };
};

const spans = (attributesOf, restOf = raised) =>
  request(
    ...STORY.map((call, n) =>
      span(n + 1, given(attributesOf(call)), { from: n * 1000, to: n * 1000 + 5, ...restOf(call) }),
    ),
  );

const openInference = (input, output) => ({
  ...{ "openinference.span.kind": "TOOL", "tool.name": "refund" },
  ...{ "input.value": input, "output.value": output },
});
const openLlmetry = (input, output) => ({
  ...{ "traceloop.span.kind": "tool", "traceloop.entity.name": "refund" },
  ...{ "traceloop.entity.input": json(input), "traceloop.entity.output": json(output) },
});
const toolMessage = ({ id, output }) =>
  output && { content: json(output), type: "tool", tool_call_id: id, status: "success" };
const messagesOf = (part) => json([{ role: "tool", parts: [part] }]);

const observations = (write) =>
  STORY.map(({ id, at, input, output = null, error = null }) => ({
    ...{
      id,
      traceId: "trace-1",
      type: "TOOL",
      name: "refund",
      level: error ? "ERROR" : "DEFAULT",
      statusMessage: error,
    },
    ...{
      startTime: `${at}.000Z`,
      endTime: `${at}.500Z`,
      input: write({ args: [], kwargs: input }),
      output: write(output),
    },
  }));
const same = (value) => value;

export const WRITTEN_STORIES = {
  "OpenInference on LangChain for Python": spans((call) =>
    openInference(repr(call.input), json(call.output && { type: "tool", data: toolMessage(call) })),
  ),
  smolagents: spans(({ input, output }) =>
    openInference(json({ args: [], sanitize_inputs_outputs: false, kwargs: input }), json(output)),
  ),
  "smolagents, by position": spans(({ input: { payment_id, amount, ...kwargs }, output }) => ({
    ...openInference(json({ args: [payment_id, amount], sanitize_inputs_outputs: false, kwargs }), json(output)),
    "tool.parameters": json({ payment_id: {}, amount: {}, currency: {}, signing_phrase: {} }),
  })),
  "OpenLLMetry's decorators": spans(({ input, output }) => openLlmetry({ args: [], kwargs: input }, output)),
  "OpenLLMetry on LangChain for Python": spans((call) =>
    openLlmetry(
      { input_str: repr(call.input), inputs: call.input },
      call.output && { output: { lc: 1, kwargs: toolMessage(call) }, kwargs: {} },
    ),
  ),
  "Pydantic AI": spans(({ input, output }) =>
    genAiTool("refund", { "gen_ai.tool.call.arguments": json(input), "gen_ai.tool.call.result": json(output) }),
  ),
  "Pydantic AI, format 2": spans(({ input, output }) => ({
    ...{ "gen_ai.tool.name": "refund", "logfire.msg": "running tool: refund" },
    ...{ tool_arguments: json(input), tool_response: json(output) },
  })),
  "ADK for Python": spans(({ input, output }) =>
    genAiTool("refund", {
      "gcp.vertex.agent.tool_call_args": json(input),
      "gcp.vertex.agent.tool_response": output ? json({ result: json(output) }) : "<not specified>",
    }),
  ),
  "MCP's spans": spans(
    ({ input, output, error }) =>
      mcpTool("refund", {
        "gen_ai.tool.call.arguments": json(input),
        "gen_ai.tool.call.result": json({ content: [{ type: "text", text: error ?? json(output) }], isError: !output }),
        "error.type": error && "tool_error",
      }),
    () => ({}),
  ),
  "Strands for Python": spans(
    ({ error }) =>
      genAiTool("refund", {
        "gen_ai.provider.name": "strands-agents",
        "gen_ai.tool.status": error ? "error" : "success",
      }),
    ({ input, output, error }) => ({
      events: [
        { "gen_ai.input.messages": messagesOf({ type: "tool_call", arguments: input }) },
        { "gen_ai.output.messages": messagesOf({ response: [{ text: error ?? repr(output) }] }) },
      ].map((attributes) => ({ attributes: pairs(attributes) })),
    }),
  ),
  "a trace from Langfuse's API": { id: "trace-1", input: ["Refund me"], observations: observations(same) },
  "a trace from Langfuse's page": { trace: { id: "trace-1" }, observations: observations(json) },
  "Langfuse's list of observations": { data: observations(same), meta: { page: 1 } },
  "Gemini's contents from Python": {
    contents: STORY.flatMap(({ input, output, error }) => [
      { role: "model", parts: [{ text: null, function_call: { id: null, name: "refund", args: input } }] },
      { role: "user", parts: [{ text: null, function_response: { name: "refund", response: { output, error } } }] },
    ]),
  },
  "Vercel AI 4": {
    messages: STORY.flatMap(({ id: toolCallId, input, output, error }) => [
      { role: "assistant", content: [{ type: "tool-call", toolCallId, toolName: "refund", args: input }] },
      { role: "tool", content: [{ type: "tool-result", toolCallId, result: output ?? error, isError: !output }] },
    ]),
  },
  "the Responses API's own MCP calls": {
    output: STORY.map(({ id, input, output, error }) => {
      return { type: "mcp_call", id, name: "refund", arguments: json(input), output: json(output), error };
    }),
  },
  "τ²-bench": {
    simulations: [
      {
        messages: STORY.flatMap(({ id, at: timestamp, input, output, error }) => [
          {
            role: "assistant",
            timestamp,
            tool_calls: [{ id, name: "refund", arguments: input, requestor: "assistant" }],
          },
          { role: "tool", timestamp, id, content: error ?? json(output), error: !output, requestor: "assistant" },
          { role: "user", timestamp, tool_calls: [{ id, name: "check_balance", arguments: {}, requestor: "user" }] },
          { role: "tool", timestamp, id, content: "0", requestor: "user" },
        ]),
      },
    ],
  },
};
