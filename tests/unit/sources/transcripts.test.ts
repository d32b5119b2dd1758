import { describe, expect, test } from "vitest";
import { readTranscript } from "@/lib/sources/transcripts/transcript";

const PROMPT = "You are a careful refund agent.";
const THOUGHT = "The customer seems upset.";
const ORDER = { order_id: "10492" };

const user = (content) => ({ role: "user", content });
const calling = (...calls) => ({
  role: "assistant",
  content: null,
  tool_calls: calls.map(([id, name, input = {}]) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  })),
});
const reply = (id, content) => ({ role: "tool", tool_call_id: id, content });
const callsOf = (messages) => readTranscript({ id: "c", messages }).events.filter((event) => event.action_id);

const FORMATS = {
  "OpenAI chat": {
    messages: [
      { role: "system", content: PROMPT },
      user("Refund me"),
      { ...calling(["1", "refund", ORDER]), reasoning_content: THOUGHT },
      reply("1", '{"id":"rf_1"}'),
      { role: "assistant", content: "Done" },
      user([{ type: "text", text: "Thanks" }]),
    ],
  },
  "OpenAI chat with the old function calls": {
    messages: [
      { role: "developer", content: PROMPT },
      user("Refund me"),
      { role: "assistant", function_call: { name: "refund", arguments: JSON.stringify(ORDER) } },
      { role: "function", name: "refund", content: '{"id":"rf_1"}' },
      { role: "assistant", content: "Done" },
      user("Thanks"),
    ],
  },
  "OpenAI Responses": {
    instructions: PROMPT,
    input: "Refund me",
    output: [
      {
        type: "reasoning",
        summary: [{ type: "summary_text", text: THOUGHT }],
        content: [{ type: "reasoning_text", text: THOUGHT }],
      },
      { type: "function_call", id: "fc_9", call_id: "1", name: "refund", arguments: JSON.stringify(ORDER) },
      { type: "function_call_output", call_id: "1", output: [{ type: "input_text", text: '{"id":"rf_1"}' }] },
      { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done" }] },
      user([{ type: "input_text", text: "Thanks" }]),
    ],
  },
  Anthropic: {
    system: [{ type: "text", text: PROMPT }],
    messages: [
      user("Refund me"),
      {
        role: "assistant",
        content: [
          { type: "thinking", thinking: THOUGHT },
          { type: "tool_use", id: "1", name: "refund", input: ORDER },
        ],
      },
      user([{ type: "tool_result", tool_use_id: "1", status: "running", content: "working" }]),
      user([{ type: "tool_result", tool_use_id: "1", content: [{ type: "text", text: '{"id":"rf_1"}' }] }]),
      {
        role: "assistant",
        content: [
          { type: "redacted_thinking", data: THOUGHT },
          { type: "text", text: "Done" },
        ],
      },
      user("Thanks"),
    ],
  },
};

test.each(Object.entries(FORMATS))("%s gives the conversation, without its prompt or reasoning", (_, record) => {
  const { events, problems } = readTranscript({ id: "c", model: "m-1", ...record });
  expect(problems).toEqual([]);
  expect(events).toMatchObject([
    { event_id: "c:1", position: 1, trace_id: "c:t1", role: "customer", text: "Refund me", occurred_at: undefined },
    { action_id: "c:2", trace_id: "c:t1", tool: "refund", input: ORDER, output: { id: "rf_1" }, result: "succeeded" },
    { event_id: "c:3", trace_id: "c:t1", role: "agent", text: "Done" },
    { event_id: "c:4", trace_id: "c:t2", role: "customer", text: "Thanks" },
  ]);
  expect(events[1].agent).toEqual({ model: "m-1", prompt_version: expect.stringMatching(/^sha256:[\da-f]{16}$/) });
  expect(JSON.stringify(events)).not.toMatch(/careful|upset/);
});

describe("results", () => {
  test.each([
    ["Error: order not found", "rejected"],
    ["Error: 503 Service Unavailable", "timeout_unknown"],
    ["Error: the request timed out", "timeout_unknown"],
    ["No Error here", "succeeded"],
    ["", "succeeded"],
  ])("%j is %s", (content, result) => {
    expect(callsOf([calling(["1", "refund"]), reply("1", content)])[0].result).toBe(result);
  });

  test("flags make an error, which is not an output", () => {
    const calls = callsOf([
      { role: "assistant", content: [{ type: "tool_use", id: "1", name: "refund", input: {} }] },
      user([{ type: "tool_result", tool_use_id: "1", is_error: true, content: "card declined" }]),
      { type: "mcp_call", id: "2", name: "refund", arguments: "{}", output: null, error: "connection reset" },
    ]);
    expect(calls.map(({ result, error, output }) => [result, error, output])).toEqual([
      ["rejected", "card declined", undefined],
      ["timeout_unknown", "connection reset", undefined],
    ]);
  });

  test("reach their own call when ids are reused, even after a call that had none", () => {
    const calls = callsOf([
      calling(["1", "a"]),
      user("Hello?"),
      calling(["1", "b"], ["1", "c"], ["2", "d"]),
      reply("2", "for d"),
      reply("1", "for b"),
      reply("1", "for c"),
    ]);
    expect(calls.map((call) => call.output ?? call.result)).toEqual(["timeout_unknown", "for b", "for c", "for d"]);
  });

  test("that arrive in a later copy settle the same attempt", () => {
    const [early] = callsOf([calling(["1", "refund"])]);
    const [late] = callsOf([calling(["1", "refund"]), reply("1", "ok")]);
    expect([late.action_id, late.attempt_id]).toEqual([early.action_id, early.attempt_id]);
    expect(late.event_id).not.toBe(early.event_id);
  });
});

test("what cannot be read is named, and the rest is kept", () => {
  const badArguments = {
    role: "assistant",
    tool_calls: [{ id: "1", function: { name: "refund", arguments: '{"a":' } }],
  };
  const { events, problems } = readTranscript({
    id: 7,
    messages: [reply("9", "x"), badArguments],
  });
  expect(problems).toMatchObject([{ message: expect.stringMatching(/answers no call/) }]);
  expect(events).toMatchObject([{ conversation_id: "7", input: '{"a":' }]);
});

test("a message with no known role rejects its conversation, so that it can be mended and imported again", () => {
  expect(() => callsOf([user("Hi"), { role: "narrator", content: "x" }])).toThrow(/Message 2 needs a role/);
});

test("OpenAI's built-in tools are calls too", () => {
  const calls = callsOf([
    { type: "web_search_call", id: "ws_1", status: "completed", action: { query: "refund policy" } },
    { type: "local_shell_call", id: "ls_1", call_id: "1", status: "completed", action: { command: ["ls"] } },
  ]);
  expect(calls).toMatchObject([
    { tool: "web_search", input: { query: "refund policy" }, result: "succeeded" },
    { tool: "local_shell", result: "timeout_unknown" },
  ]);
});

test("a recorded time is kept, and an attachment is only named", () => {
  const content = [
    { type: "text", text: "See" },
    { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
  ];
  const [event] = readTranscript({ messages: [{ ...user(content), created_at: 1784106000 }] }).events;
  expect(event).toMatchObject({ text: "See\n[image]", occurred_at: "2026-07-15T09:00:00.000Z" });
  expect(event.conversation_id).toMatch(/^conv_[\da-f]{16}$/);
});

test("a search for tools is settled by its output, whoever ran it", () => {
  const output = { type: "tool_search_output", status: "completed", tools: [{ type: "function", name: "refund" }] };
  const call = { type: "tool_search_call", status: "completed", arguments: { query: "refund" } };
  const { events, problems } = readTranscript({
    input: [
      { ...call, call_id: "1" },
      { ...output, call_id: "1" },
      { ...call, id: "ts_2", call_id: null },
      { ...output, id: "tso_2", call_id: null },
    ],
  });
  expect(problems).toEqual([]);
  expect(events).toMatchObject([
    { tool: "tool_search", result: "succeeded", output: { tools: ["refund"] } },
    { tool: "tool_search", result: "succeeded" },
  ]);
});

describe("a Vercel AI call that needs approval", () => {
  const call = { type: "tool-call", toolCallId: "1", toolName: "refund", input: ORDER };
  const asked = {
    role: "assistant",
    content: [call, { type: "tool-approval-request", approvalId: "a", toolCallId: "1" }],
  };
  const decided = { role: "tool", content: [{ type: "tool-approval-response", approvalId: "a", approved: true }] };
  const answered = (output) => ({ role: "tool", content: [{ type: "tool-result", toolCallId: "1", output }] });
  const onPage = (state) => ({
    role: "assistant",
    parts: [{ ...call, type: "tool-refund", toolName: undefined, state }],
  });

  test.each([
    ["has not run while it waits", [asked], []],
    ["has not run while a page shows it waiting", [onPage("approval-requested")], []],
    ["may have run once it is decided", [asked, decided], ["timeout_unknown"]],
    ["is rejected if it is denied", [asked, decided, answered({ type: "execution-denied" })], ["rejected"]],
    ["is rejected if a page shows it denied", [onPage("output-denied")], ["rejected"]],
  ])("%s", (_, messages, results) => expect(callsOf(messages).map(({ result }) => result)).toEqual(results));

  test("keeps its place, so that a later copy adds it without moving the rest", () => {
    const idsOf = (...messages) => readTranscript({ id: "c", messages }).events.map(({ event_id }) => event_id);
    expect(idsOf(asked, user("Well?"))).toEqual(["c:2"]);
    expect(idsOf(asked, user("Well?"), decided, answered({ type: "text", value: "ok" }))).toEqual(["c:1", "c:2"]);
  });
});

test.each([
  [
    "Gemini",
    {
      systemInstruction: { parts: [{ text: PROMPT }] },
      contents: [{ parts: [{ text: "Hi" }] }],
      candidates: [{ content: { role: "model", parts: [{ thought: true, text: THOUGHT }, { text: "Done" }] } }],
    },
  ],
  [
    "Bedrock",
    {
      system: [{ text: PROMPT }],
      messages: [user([{ text: "Hi" }])],
      output: {
        message: {
          role: "assistant",
          content: [{ reasoningContent: { reasoningText: { text: THOUGHT } } }, { text: "Done" }],
        },
      },
    },
  ],
  [
    "OpenAI",
    { system: PROMPT, messages: [user("Hi")], choices: [{ message: { role: "assistant", content: "Done" } }] },
  ],
])("a request to %s is read with its response, and without its prompt or reasoning", (_, record) => {
  const { events, problems } = readTranscript(record);
  expect(problems).toEqual([]);
  expect(events).toMatchObject([
    { role: "customer", text: "Hi" },
    { role: "agent", text: "Done" },
  ]);
  expect(events[0].agent).toEqual(readTranscript({ system: PROMPT, messages: [user("Hi")] }).events[0].agent);
});

test("LangChain's copy of a provider's call is the same call", () => {
  const block = { type: "tool_use", id: "1", name: "refund", input: ORDER };
  expect(
    callsOf([{ type: "ai", content: [block], tool_calls: [{ id: "1", name: "refund", args: ORDER }] }]),
  ).toHaveLength(1);
});

test("an item of an unknown kind is named by its shape", () => {
  const { problems } = readTranscript({ input: [{ type: "acme_run", note: "private" }] });
  expect(problems).toMatchObject([{ code: "not_understood", example: '{"type":"acme_run","note":"…"}' }]);
});
