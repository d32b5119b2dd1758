import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shareIn } from "@/lib/domain/measures";
import { QUESTION_IDS } from "@/lib/domain/questions";
import { packageRoot } from "@/lib/package-root";
import { recordEvents } from "@/lib/server/core/record/record";
import { readCells } from "@/lib/server/features/agents/cells";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { listFindings } from "@/lib/server/features/findings/list";
import { answerQuestion } from "@/lib/server/features/questions/answer";
import { answerColumns } from "@/lib/server/features/questions/columns";
import { questionRows } from "@/lib/server/features/questions/rows";
import { caseJson } from "../../support/cases";
import { call } from "../../support/findings";
import { importContent } from "../../support/imports";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";
import { shopWithStories } from "../../support/shop";

await openTestInstall();
const api = await startApi();
const stories = await newWorkspace();
await shopWithStories(stories);

const idsOf = async (team, id, filter = {}) =>
  (await questionRows(team.operator, id, filter)).items.map(({ actionId }) => actionId).sort();

test.each([
  ["after-timeout", ["double-refund_1", "timeout-then-found_1", "timeout-then-safe-retry_1"]],
  ["several-references", ["double-refund_1"]],
  ["changed-hash", ["changed-payload_1"]],
  ["unknown-rate", ["double-refund_1", "still-unknown_1", "timeout-then-found_1", "timeout-then-safe-retry_1"]],
  ["retries", ["double-refund_1", "timeout-then-safe-retry_1"]],
  ["after-expiry", ["after-expiry_1"]],
  ["after-denial", ["denied-then-credit_2"]],
])("%s has the stories' rows, and the same total on home and on its page", async (id, expected) => {
  expect(await idsOf(stories, id)).toEqual(expected.map((name) => `act_${name}`));
  expect(shareIn(await readCells(stories.operator, {}, "nothing"), id).count).toBe(expected.length);
  expect((await answerQuestion(stories.operator, id, { from: "2026-07-15", to: "2026-07-15" })).total).toBe(
    expected.length,
  );
  for (const period of [{ from: "2026-07-16" }, { to: "2026-07-14" }]) {
    expect([(await answerQuestion(stories.operator, id, period)).total, await idsOf(stories, id, period)]).toEqual([
      0,
      [],
    ]);
  }
});

test("another workspace's answers are empty", async () => {
  const other = await newWorkspace();
  for (const id of QUESTION_IDS)
    expect([(await answerQuestion(other.operator, id)).total, await idsOf(other, id)]).toEqual([0, []]);
});

/** An action whose first attempts time out. */
const retried = (id, tool, timeouts, version, more = {}) =>
  Array.from({ length: timeouts + 1 }, (_, index) =>
    call(
      id,
      tool,
      { id },
      {
        event_id: `${id}.${index}`,
        attempt_id: `try_${index}`,
        result: index < timeouts ? "timeout_unknown" : "succeeded",
        agent: { id: "bot", version },
        ...more,
      },
    ),
  );

test("rankings go by rate and by retries, and a split shows the bad release", async () => {
  const team = await newWorkspace();
  const [ann, bob] = [
    { customer_id: "ann", tenant_id: "eu" },
    { customer_id: "bob", tenant_id: "eu" },
  ];
  await recordEvents(team.operator, [
    ...Array.from({ length: 8 }, (_, index) => retried(`fine_${index}`, "busy", 0, "1")).flat(),
    ...retried("a", "busy", 3, "2", ann),
    ...retried("b", "rare.get", 1, "2", bob),
    ...retried("c", "busy", 1, "1", bob),
  ]);
  const { token } = await team.key(["read"]);
  const stats = async (path) => (await api.get(token, `/stats/${path}`)).body;

  expect((await stats("tools")).items).toEqual([
    { tool: "rare", operation: "get", attempts: 2, unknown: 1 },
    { tool: "busy", operation: null, attempts: 14, unknown: 4 },
  ]);
  const first = await stats("retries?by=customer&limit=1");
  expect(first.items).toEqual([{ id: "ann", retries: 3 }]);
  expect(await stats(`retries?limit=1&cursor=${first.next_cursor}`)).toEqual({
    items: [{ id: "bob", retries: 2 }],
    next_cursor: null,
  });
  expect((await stats("retries?by=tenant")).items).toEqual([{ id: "eu", retries: 5 }]);
  expect((await stats("retries?by=agent")).items).toEqual([{ id: "bot", retries: 5 }]);
  expect((await stats("retries?by=weather")).error.message).toMatch(/^by:/);

  expect((await answerQuestion(team.operator, "retries")).releases).toEqual([
    { release: "bot 2", count: 4, of: 2 },
    { release: "bot 1", count: 1, of: 9 },
  ]);
  expect(await idsOf(team, "retries", { focus: "bob", release: "bot 2" })).toEqual(["b"]);
  expect(await idsOf(team, "unknown-rate", { focus: "busy" })).toEqual(["a", "c"]);

  const narrowed = await answerQuestion(team.operator, "retries", { release: "bot 1" });
  expect(narrowed).toMatchObject({ total: 1, chart: { bars: [{ label: "bob", total: 1 }] } });
  expect(narrowed.releases).toHaveLength(2);
  const rates = await answerQuestion(team.operator, "unknown-rate", { release: "bot 1" });
  expect(rates.chart.bars).toMatchObject([{ label: "busy", total: 1 / 10 }]);
  const { items } = await questionRows(team.operator, "retries");
  expect(items.map(answerColumns(team.workspace).tenant_id)).toEqual(["eu", "eu", "eu"]);
});

test("customers whose ids are addresses are ranked apart, and each leads to its own actions", async () => {
  const team = await newWorkspace();
  await recordEvents(team.operator, [
    ...retried("a", "busy", 2, "1", { customer_id: "ann@example.com" }),
    ...retried("b", "busy", 1, "1", { customer_id: "bob@example.com" }),
  ]);
  const { bars } = (await answerQuestion(team.operator, "retries")).chart;
  expect(await Promise.all(bars.map(({ label }) => idsOf(team, "retries", { focus: label })))).toEqual([["a"], ["b"]]);
});

const REAL = join(packageRoot, "../shared/data/transcripts/support-runs.jsonl");

test.skipIf(!existsSync(REAL))("real conversations raise nothing, and put their flaky read first", async () => {
  const team = await newWorkspace();
  await applyCatalogue(team.operator, caseJson("support-tools.json"));
  await importContent(team.operator, readFileSync(REAL));
  expect((await listFindings(team.operator)).items).toEqual([]);
  const { total, chart } = await answerQuestion(team.operator, "unknown-rate");
  expect([total, chart.bars.map(({ label }) => label)]).toEqual([70, ["get_order_details"]]);
});
