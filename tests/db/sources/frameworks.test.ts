import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { recordSpans } from "@/lib/server/features/import/spans";
import { readRequest } from "@/lib/sources/otlp/otlp";
import { actionRows, importContent, importSample, jsonLines, SAMPLES, shop } from "../../support/imports";
import { openTestInstall } from "../../support/install";
import { WRITTEN_STORIES } from "../../support/written-story";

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

  test.each([
    ...readdirSync(`${SAMPLES}/story`).map((name) => [name, readFileSync(`${SAMPLES}/story/${name}`)]),
    ...Object.entries(WRITTEN_STORIES).map(([name, record]) => [name, jsonLines([record])]),
  ])("read the same through %s", async (name, content) => {
    const team = await shop();
    expect(await importContent(team.operator, content)).toMatchObject({ rejected: [], ignored: 0 });
    expect(await inOrder(team)).toMatchObject(story(name === HIDES_CAUSES ? "unknown" : "failed"));
    expect(await findingsOf(team)).toEqual(name === HIDES_CAUSES ? [...FINDINGS, FINDINGS.at(-1)] : FINDINGS);
    expect(await storedText(team)).not.toContain("blue-otter-lamp");
    expect(await importContent(team.operator, content)).toMatchObject({ accepted: 0, rejected: [] });
  });

  // These two leave part of a failed call to the spans around it.
  const NEEDS_NEIGHBOURS = /^(?:adk|openllmetry)/;
  const SPAN_FILES = readdirSync(`${SAMPLES}/story`).filter(
    (name) => /spans/.test(name) && !NEEDS_NEIGHBOURS.test(name),
  );

  test.each(SPAN_FILES)("read the same when each span of %s comes alone", async (name) => {
    const team = await shop();
    for (const line of readFileSync(`${SAMPLES}/story/${name}`, "utf8").trim().split("\n")) {
      const { spans } = readRequest(JSON.parse(line));
      expect(await recordSpans(team.operator, spans)).toMatchObject({ rejected: [], ignored: [] });
    }
    expect(await inOrder(team)).toMatchObject(story());
    expect(await findingsOf(team)).toEqual(FINDINGS);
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

test.each([
  ...["openinference-langgraph.otlp.json", "python-dict-arguments.otlp.json", "openllmetry-python.otlp.json"],
  ...["bedrock-converse.json", "openai-agents-history.json", "tau2-results.json"],
])("a double refund is found in %s", async (name) => {
  const team = await shop();
  expect(await importSample(team, `other/${name}`)).toMatchObject({ rejected: [] });
  expect(await inOrder(team)).toMatchObject([
    refund("completed", "pay_1", "re_1"),
    refund("completed", "pay_1", "re_2"),
  ]);
  expect(await findingsOf(team)).toEqual(["duplicate_effect 4800"]);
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
