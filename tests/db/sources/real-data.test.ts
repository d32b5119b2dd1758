import { existsSync, readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { suggestCatalogue } from "@/lib/server/features/catalogue/suggest";
import { lookup } from "@/lib/server/features/search/lookup";
import { caseJson } from "../../support/cases";
import { actionRows, importContent, tally } from "../../support/imports";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

// Other people's recordings, which the repository may not hold. These tests run where a copy lies beside it.
const DATA = "../shared/data";
const present = existsSync(DATA);
const read = (name) => readFileSync(`${DATA}/${name}`, "utf8");

await openTestInstall();

describe.skipIf(!present)("133 support conversations", () => {
  let [team, expected, file] = [];
  beforeAll(async () => {
    team = await newWorkspace();
    expected = JSON.parse(read("transcripts/expected.json"));
    file = read("transcripts/support-runs.jsonl");
    await applyCatalogue(team.operator, caseJson("support-tools.json"));
    expect((await importContent(team.operator, file)).rejected).toEqual([]);
  });

  test("give their actions and states, and no finding", async () => {
    const actions = await actionRows(team);
    expect(tally(actions.map((action) => action.tool))).toEqual(expected.callsByTool);
    expect(tally(actions.map((action) => action.state))).toEqual({ completed: 801, failed: 27, unknown: 70 });
    expect(await sql()`select from conversations where workspace_id = ${team.workspace.id}`).toHaveLength(133);
    expect(await sql()`select from findings where workspace_id = ${team.workspace.id}`).toHaveLength(0);
    const cancellation = actions.find(
      (one) => one.actionId.startsWith("retail-16-0:") && one.kind === "cancellation" && one.target === "#W5199551",
    );
    expect(cancellation).toMatchObject({ amountMinor: 313110, currency: "USD" });
  });

  test("leave no address and no system prompt readable", async () => {
    const rows = await sql()`select envelope, body from events left join details using (workspace_id, seq)`;
    const stored = JSON.stringify(rows).toLowerCase();
    expect([...expected.emailAddresses, "airline agent policy"].filter((text) => stored.includes(text))).toEqual([]);
  });

  test.each(["#W2378156", "w2378156", "mia.garcia2723@example.com"])("are found by %s", async (query) => {
    const holding = file.split("\n").filter((line) => line.toLowerCase().includes(query.toLowerCase()));
    const found = new Set((await lookup(team.operator, query)).map((item) => item.conversation_id));
    expect(found.size).toBeGreaterThan(0);
    expect([...found].sort()).toEqual(holding.map((line) => JSON.parse(line).id).sort());
  });

  test("add nothing when saved by Windows and imported again", async () => {
    const report = await importContent(team.operator, `\uFEFF${file.replaceAll("\n", "\r\n\r\n")}`);
    expect(report).toMatchObject({ accepted: 0, duplicates: 3229, rejected: [] });
  });

  test("draft a catalogue that calls no writing tool a read, and that applies", async () => {
    const fresh = await newWorkspace();
    await importContent(fresh.operator, file);
    const { tools } = await suggestCatalogue(fresh.operator);
    const reads = tools.filter((entry) => entry.kind === "read").map((entry) => entry.tool);
    expect(reads).toContain("get_order_details");
    expect(reads.filter((tool) => expected.stateChangingTools.includes(tool))).toEqual([]);
    expect(await applyCatalogue(fresh.operator, { tools })).toMatchObject({ tools: 25, classified: 898 });
  });
});

describe.skipIf(!present)("recorded traces", () => {
  const files = present ? Object.entries(JSON.parse(read("otlp/expected.json"))) : [["none", {}]];

  test.each(files)("%s gives its calls, once", async (name, expected) => {
    const team = await newWorkspace();
    const file = read(`otlp/${name}`);
    expect(await importContent(team.operator, file)).toMatchObject({ spans: expected.spans, rejected: [] });
    expect(await importContent(team.operator, `\uFEFF\r\n${file.replaceAll("\n", "\r\n")}`)).toMatchObject({
      accepted: 0,
      rejected: [],
    });
    const actions = await actionRows(team);
    expect(tally(actions.map((action) => action.tool))).toEqual(expected.callsByTool);
    expect(actions.filter((action) => action.agentId === null)).toEqual([]);
    const calls = await sql()`
      select body::json as detail from events join details using (workspace_id, seq)
      where workspace_id = ${team.workspace.id} and action_key is not null`;
    for (const { detail } of calls) expect(Object.keys(detail)).toEqual(expect.arrayContaining(["input", "output"]));
  });
});
