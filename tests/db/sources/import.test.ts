import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { casePath } from "../../support/cases";
import { actionRows, importContent, jsonLines } from "../../support/imports";
import { openTestInstall, scratchFolder } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { runCli } from "../../support/server";

await openTestInstall();

const STORIES = casePath("stories.jsonl");

function saved(name, content) {
  const file = join(scratchFolder(), name);
  writeFileSync(file, content);
  return file;
}

const cliIn =
  ({ workspace }) =>
  (...args) =>
    runCli([...args, "--workspace", workspace.name]);

test("the command keeps the good lines, names the bad ones and exits with 1", async () => {
  const cli = cliIn(await newWorkspace());
  const [first, ...rest] = readFileSync(STORIES, "utf8").split("\n");
  const file = saved("mixed.jsonl", [first, '{"event_type":"action.proposed"}', "", '{"cut', ...rest].join("\n"));
  const { code, json } = await cli("import", file, "--json");
  expect(code).toBe(1);
  expect(json).toMatchObject({
    accepted: 81,
    duplicates: 0,
    rejected: [
      { file, index: 1, line: 2, message: expect.stringContaining("action_id") },
      { file, index: 2, line: 4, code: "unreadable" },
    ],
  });
  expect(await cli("import", STORIES)).toMatchObject({
    code: 0,
    stdout: "Imported 0 new events, 81 already recorded.\n",
  });
});

test("a missing file stops the command before anything is stored", async () => {
  const team = await newWorkspace();
  expect(await cliIn(team)("import", STORIES, "no-such.jsonl")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no-such.jsonl"),
  });
  expect(await actionRows(team)).toEqual([]);
});

test("what `tools suggest` prints can be applied, and classifies the calls seen", async () => {
  const team = await newWorkspace();
  const cli = cliIn(team);
  const call = (id, tool) => ({
    event_type: "tool.attempt.finished",
    action_id: id,
    tool,
    input: { order_id: "o1" },
    result: "succeeded",
  });
  await importContent(team.operator, jsonLines([call("a", "get_order"), call("b", "cancel_order")]));
  const draft = await cli("tools", "suggest");
  const applied = await cli("tools", "apply", saved("tools.json", `\uFEFF${draft.stdout}`), "--json");
  expect(applied.json).toMatchObject({ version: 1, classified: 2 });
  expect(await actionRows(team)).toMatchObject([
    { kind: "read" },
    { kind: "cancellation", consequence: "Cancel order for o1" },
  ]);
});

test("only a caller who may record can import", async () => {
  await expect(importContent(await (await newWorkspace()).person("support"), "")).rejects.toMatchObject({
    status: 403,
  });
});

test("a file of nothing but faults lists the first thousand, and counts them all", async () => {
  const report = await importContent((await newWorkspace()).operator, "a,b\n".repeat(4000));
  expect([report.rejected.length, report.rejected_count]).toEqual([1000, 4000]);
});

describe("audit records", () => {
  const record = (second, fields) => ({
    id: `r${second}`,
    createdAt: `2026-07-15T09:00:0${second}Z`,
    traceId: "tr_1",
    agentId: "billing",
    toolName: "refund",
    eventType: fields.outcome ? "execution" : "decision",
    ...fields,
  });
  const call = { runId: "run_1", actionHash: "h1" };
  const RECORDS = [
    record(1, { ...call, decision: "proposed" }),
    record(2, { ...call, decision: "approved", approvalId: "ap_1" }),
    record(3, { approvalId: "ap_1", actionHash: "h2", outcome: "started" }),
    record(4, { approvalId: "ap_1", actionHash: "h2", outcome: "completed", externalRequestId: "req_1" }),
    record(5, { runId: "run_2", actionHash: "h1", outcome: "unknown" }),
    record(6, { runId: "run_1", actionHash: "h3", decision: "denied", policyRule: "limit" }),
  ];

  test.each([
    ["in one file", [RECORDS]],
    ["newest first", [RECORDS.toReversed()]],
    ["each in a file of its own", RECORDS.map((one) => [one])],
  ])("that share an approval, or a run and a hash, are one action: %s", async (_, files) => {
    const team = await newWorkspace();
    for (const records of files) await importContent(team.operator, jsonLines(records));
    expect(await importContent(team.operator, JSON.stringify(RECORDS))).toMatchObject({ accepted: 0, duplicates: 6 });
    expect((await actionRows(team)).sort((a, b) => a.at - b.at)).toMatchObject([
      { state: "completed", attempts: 1, agentId: "billing", findingKinds: ["payload_mismatch"] },
      { state: "unknown" },
      { state: "denied" },
    ]);
  });

  test("with an outcome that is not known are rejected", async () => {
    const report = await importContent((await newWorkspace()).operator, jsonLines([record(1, { outcome: "done" })]));
    expect(report.rejected).toMatchObject([{ line: 1, message: expect.stringContaining("`outcome`") }]);
  });
});
