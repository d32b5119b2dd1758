import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { actionRows, importContent, importSample, jsonLines, SAMPLES, shop } from "../../support/imports";
import { openTestInstall } from "../../support/install";
import { genAiTool, pairs, request, span } from "../../support/spans";

await openTestInstall();

const inOrder = async (team) => (await actionRows(team)).sort((a, b) => a.at - b.at);
const findingsOf = async ({ workspace }) =>
  (await sql()`select kind, amount_minor from findings where workspace_id = ${workspace.id} and holds`)
    .map(({ kind, amountMinor }) => `${kind} ${amountMinor}`)
    .sort();
const storedText = async ({ workspace }) =>
  (await sql()`select body from details where workspace_id = ${workspace.id}`).map(({ body }) => body).join();

const refund = (state, target, reference) => ({
  ...{ tool: "refund", amountMinor: 4800, currency: "USD", state, target },
  refs: reference ? [reference] : null,
});

describe("a timeout, a blind retry, two refunds and a refusal", () => {
  const story = (refusal = "failed") => [
    refund("unknown", "pay_1"),
    refund("completed", "pay_1", "re_1"),
    refund("completed", "pay_1", "re_2"),
    refund(refusal, "pay_2"),
  ];
  const FINDINGS = ["blind_retry", "blind_retry", "duplicate_effect", "unresolved_unknown"].map(
    (kind) => `${kind} 4800`,
  );
  // This library now tells the model no more than that the tool failed, so a refusal cannot be told from a timeout.
  const HIDES_CAUSES = "openai-agents.messages.jsonl";

  test.each(readdirSync(`${SAMPLES}/story`))("read the same through %s", async (name) => {
    const team = await shop();
    expect(await importSample(team, `story/${name}`)).toMatchObject({ rejected: [] });
    expect(await inOrder(team)).toMatchObject(story(name === HIDES_CAUSES ? "unknown" : "failed"));
    expect(await findingsOf(team)).toEqual(name === HIDES_CAUSES ? [...FINDINGS, FINDINGS.at(-1)] : FINDINGS);
    expect(await storedText(team)).not.toContain("blue-otter-lamp");
    expect(await importSample(team, `story/${name}`)).toMatchObject({ accepted: 0, rejected: [] });
  });

  test("keep their credential out, when OpenLLMetry's nameless span comes alone", async () => {
    const team = await shop();
    const lines = readFileSync(`${SAMPLES}/story/openllmetry-langgraph.spans.jsonl`, "utf8").split("\n");
    const report = await importContent(
      team.operator,
      lines.find((line) => line.includes("execute_tool")),
    );
    expect(report.rejected).toMatchObject([{ message: expect.stringContaining("without its tool's name") }]);
    expect(await inOrder(team)).toMatchObject([{ tool: "DynamicStructuredTool", state: "unknown" }]);
    expect(await storedText(team)).not.toContain("blue-otter-lamp");
  });
});

describe("a double refund", () => {
  const INPUT = { payment_id: "pay_1", amount: 4800, currency: "USD" };
  const twice = (make) => [1, 2].map((n) => make(n, { id: `re_${n}` }));
  const spans = (attributesOf, more = () => ({})) =>
    request(
      ...twice((n, output) => span(n, attributesOf(output), { from: n * 1000, to: n * 1000 + 5, ...more(output) })),
    );
  const smolagents = (input, more) =>
    spans((output) => ({
      ...{ "openinference.span.kind": "TOOL", "tool.name": "refund", "output.value": JSON.stringify(output), ...more },
      "input.value": JSON.stringify({ args: [], sanitize_inputs_outputs: false, kwargs: {}, ...input }),
    }));
  const observations = (write) =>
    twice((n, output) => ({
      ...{ id: `observation-${n}`, traceId: "trace-1", type: "TOOL", name: "refund", level: "DEFAULT" },
      ...{ startTime: `2026-07-15T09:00:0${n}.000Z`, endTime: `2026-07-15T09:00:0${n}.500Z` },
      ...{ input: write({ args: [], kwargs: INPUT }), output: write(output) },
    }));
  const messagesOf = (role, part) => JSON.stringify([{ role, parts: [part] }]);

  const WRITTEN = {
    smolagents: smolagents({ kwargs: INPUT }),
    "smolagents, by position": smolagents(
      { args: ["pay_1", 4800], kwargs: { currency: "USD" } },
      { "tool.parameters": JSON.stringify({ payment_id: {}, amount: {}, currency: {} }) },
    ),
    "Strands for Python, in the latest convention": spans(
      () => genAiTool("refund", { "gen_ai.provider.name": "strands-agents", "gen_ai.tool.status": "success" }),
      (output) => ({
        events: [
          { "gen_ai.input.messages": messagesOf("tool", { type: "tool_call", arguments: INPUT }) },
          { "gen_ai.output.messages": messagesOf("tool", { response: [{ text: JSON.stringify(output) }] }) },
        ].map((attributes) => ({ attributes: pairs(attributes) })),
      }),
    ),
    "ADK for Python, from a tool that returns text": spans((output) =>
      genAiTool("refund", {
        "gcp.vertex.agent.tool_call_args": JSON.stringify(INPUT),
        "gcp.vertex.agent.tool_response": JSON.stringify({ result: JSON.stringify(output) }),
      }),
    ),
    "a trace from Langfuse's API": {
      id: "trace-1",
      input: ["Refund me"],
      observations: observations((value) => value),
    },
    "a trace from Langfuse's page": { trace: { id: "trace-1" }, observations: observations(JSON.stringify) },
    "Langfuse's list of observations": { data: observations((value) => value), meta: { page: 1 } },
    "Gemini's contents from Python": {
      contents: twice((_, output) => [
        { role: "model", parts: [{ text: null, function_call: { id: null, name: "refund", args: INPUT } }] },
        { role: "user", parts: [{ text: null, function_response: { name: "refund", response: { output } } }] },
      ]).flat(),
    },
    "Vercel AI 4": {
      messages: twice((n, result) => [
        { role: "assistant", content: [{ type: "tool-call", toolCallId: n, toolName: "refund", args: INPUT }] },
        { role: "tool", content: [{ type: "tool-result", toolCallId: n, toolName: "refund", result }] },
      ]).flat(),
    },
  };
  const FILES = [
    ...["openinference-langgraph.otlp.json", "python-dict-arguments.otlp.json", "openllmetry-python.otlp.json"],
    ...["bedrock-converse.json", "openai-agents-history.json", "tau2-results.json"],
  ];

  test.each([
    ...FILES.map((name) => [name, readFileSync(`${SAMPLES}/other/${name}`)]),
    ...Object.entries(WRITTEN).map(([name, record]) => [name, jsonLines([record])]),
  ])("is found in %s", async (_, content) => {
    const team = await shop();
    expect(await importContent(team.operator, content)).toMatchObject({ rejected: [] });
    expect(await inOrder(team)).toMatchObject([
      refund("completed", "pay_1", "re_1"),
      refund("completed", "pay_1", "re_2"),
    ]);
    expect(await findingsOf(team)).toEqual(["duplicate_effect 4800"]);
  });
});

test.each([...readdirSync(`${SAMPLES}/paused`).map((name) => `paused/${name}`), "other/langgraph-interrupt.otlp.json"])(
  "a pause for approval is no call in %s",
  async (name) => {
    const team = await shop();
    expect(await importSample(team, name)).toMatchObject({ rejected: [] });
    expect(await inOrder(team)).toMatchObject([refund("completed", "pay_1", "re_1")]);
  },
);

test("failures that come as results are not refunds", async () => {
  const team = await shop();
  await importSample(team, "other/failures-as-results.jsonl");
  expect(await inOrder(team)).toMatchObject([
    refund("failed", "pay_threw"),
    refund("unknown", "pay_timeout"),
    refund("failed", "pay_refused"),
    refund("failed", "pay_json_error"),
  ]);
});

test("field rules reach inside every wrapper", async () => {
  const team = await shop();
  await importSample(team, "other/wrapped-secrets.otlp.json");
  expect(await inOrder(team)).toMatchObject(["re_0", "re_1", "re_2"].map((id) => refund("completed", "pay_1", id)));
  expect(await storedText(team)).not.toMatch(/surgery|blue-otter/);
});
