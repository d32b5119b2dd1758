import { expect, test } from "vitest";
import { CATALOGUE, shopEvents, take } from "@/bench/shop";
import { sql } from "@/db/client";
import { HOUR_MS } from "@/lib/domain/durations";
import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { owingRevisits, transact } from "@/lib/server/core/write/transaction";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { listFindings } from "@/lib/server/features/findings/list";
import { noteFinding } from "@/lib/server/features/findings/work";
import { markIncident } from "@/lib/server/features/incidents/marks";
import { noteIncident, openIncident } from "@/lib/server/features/incidents/work";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { reviewTrace } from "@/lib/server/features/review/verdicts";
import { catchUp } from "@/lib/server/features/search/index-maintenance";
import { lookup } from "@/lib/server/features/search/lookup";
import { keysOf } from "@/lib/server/platform/keys";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { CLI, runCli, start, until } from "../../support/processes";
import { damage, expectAsReplayed, rebuildAround, scratchOf, TABLES, tablesOf } from "./support";

await openTestInstall();

const credit = (id, hoursAgo, more = {}) =>
  call(
    id,
    "wallet.issue_credit",
    { account: id, amount: 1000, currency: "USD" },
    { occurred_at: new Date(Date.now() - hoursAgo * HOUR_MS).toISOString(), ...more },
  );

const annotation = (trace_id) => ({ event_type: "trace.annotated", trace_id, agent: { id: "night-shift" } });

/** A workspace with rows in every read table. */
async function busyShop(size = 1200) {
  const team = await newWorkspace();
  const tools = CATALOGUE.tools.map((one) => (one.tool === "wallet" ? { ...one, review_mode: "alert" } : one));
  await applyCatalogue(team.operator, { tools });
  const [agent, sam] = [await team.key(), await team.person("support")];
  const events = shopEvents(1, 5000);
  const record = async (batch) => expect((await recordEvents(agent, batch)).rejected).toEqual([]);
  await record(take(events, size));
  const twin = (id) => call(id, "create_refund", { charge: "ch_1", amount: 900, currency: "USD" }, { output: { id } });
  await record([credit("first", 300), credit("second", 30), twin("twin_1"), twin("twin_2")]);
  const [finding] = (await listFindings(sam, { kind: "duplicate_effect" })).items;
  await noteFinding(sam, finding.id, "Looking into it");
  await reviewTrace(sam, "first", "fine");
  const incident = await openIncident(sam, { title: "Twice", traces: ["twin_2"] });
  await markIncident(sam, incident.id, { of: "action", mark: "no_harm", ids: ["twin_2"] });

  let calls = 0;
  async function work() {
    const input = { payment_id: `pay_${calls++}`, amount: 500, currency: "USD" };
    const { action_id } = await gate.propose(agent, { tool: "payments", operation: "create_refund", input });
    const { attempt_id } = await gate.begin(agent, action_id, { input });
    await gate.finish(agent, action_id, attempt_id, { result: "succeeded" });
    await record([credit(`late_${calls}`, 2, { trace_id: `tr_${calls}` }), annotation(`tr_${calls - 1}`)]);
    await noteIncident(sam, incident.id, "Still at it");
  }
  return { ...team, record, work, more: (count) => record(take(events, count)) };
}

const WRONG = {
  actions: "amount_minor = 1, state = 'failed', consequence = 'Forged', finding_kinds = null",
  traces: "agent_id = 'forged', trace_id = 'forged'",
  conversations: "customer_id = 'forged'",
  filings: "ends = 0",
  action_counts: "attempts = attempts + 1",
  findings: "holds = not holds, owner_id = 'forged'",
  tool_hours: "count = count + 1",
  trace_reviews: "verdict = 'wrong'",
  incidents: "closed_at = now()",
  incident_steps: "count = count + 1",
  incident_marks: "mark = 'corrected'",
};

/** A column of each table's key. */
const NAMED_BY = {
  ...{ actions: "key", traces: "key", conversations: "key", filings: "under", action_counts: "tool", findings: "key" },
  ...{ tool_hours: "tool", trace_reviews: "subject_key", incidents: "id", incident_steps: "incident_id" },
  incident_marks: "key",
};

test.each([
  ["wrong", (name) => `update ${name} set ${WRONG[name]} where OURS`],
  ["missing", (name) => `delete from ${name} where OURS`],
  [
    "under keys that the log lacks",
    (name) => `update ${name} set ${NAMED_BY[name]} = '"x\\' || ${NAMED_BY[name]} where OURS`,
  ],
])("rows that are %s are put right in every table, and in no other workspace", async (_, statement) => {
  const [shop, other] = [await busyShop(), await busyShop(50)];
  const right = await tablesOf(shop);
  for (const team of [shop, other]) await damage(team, ...TABLES.map(statement));
  const [wrong, others] = [await tablesOf(shop), await tablesOf(other)];
  for (const name of TABLES) expect(wrong[name], name).not.toEqual(right[name]);

  await rebuild(shop.operator);
  expect(await tablesOf(shop)).toEqual(right);
  expect(await tablesOf(other)).toEqual(others);
  expect(await scratchOf(shop)).toBe("");

  const stages = [];
  await rebuild(shop.operator, (stage) => stages.push(stage));
  expect(stages).not.toContain("mending");
});

test("agents, reports and people go on at every step, and find no table emptied", async () => {
  const shop = await busyShop();
  await catchUp(shop.workspace);
  await damage(shop, ...TABLES.map((name) => `update ${name} set ${WRONG[name]} where OURS`));
  const before = await tablesOf(shop);
  const stages = new Set();
  await rebuild(shop.operator, async (stage) => {
    stages.add(stage);
    await shop.work();
    await shop.more(30);
    const now = await tablesOf(shop);
    for (const name of ["actions", "traces", "conversations", "filings", "incidents"])
      expect(now[name].length, name).toBeGreaterThanOrEqual(before[name].length);
    expect(await lookup(shop.operator, "ch_1")).toHaveLength(2);
  });
  expect([...stages]).toEqual(["replaying", "mending", "indexing"]);
  expect((await verifyLog(shop.operator)).failure).toBeUndefined();
  await expectAsReplayed(shop);
});

test("writes that race with it are all in the tables", async () => {
  const shop = await busyShop();
  await damage(shop, "delete from filings where OURS", `update traces set ${WRONG.traces} where OURS`);
  let isRunning = true;
  async function repeat(work) {
    for (let left = 150; isRunning && left > 0; left--) await work();
  }
  const rebuilt = rebuild(shop.operator).finally(() => (isRunning = false));
  await Promise.all([rebuilt, repeat(shop.work), repeat(() => shop.more(10))]);
  await expectAsReplayed(shop);
});

test("damage that spreads after the tables were compared is found too", async () => {
  const shop = await busyShop(10);
  await shop.record([annotation("tr_night")]);
  await damage(shop, "update traces set agent_id = 'forged' where OURS and trace_id = 'tr_night'");
  await rebuildAround(shop, "mending", async () => {
    await shop.record([credit("heir", 1, { trace_id: "tr_night" })]);
    expect((await tablesOf(shop)).action_counts.join()).toContain("forged");
  });
  expect(JSON.stringify(await tablesOf(shop))).not.toContain("forged");
  await expectAsReplayed(shop);
});

test("a revisit that a dead process left is not counted twice", async () => {
  const shop = await busyShop(10);
  await shop.record([credit("heir", 1, { trace_id: "tr_night" })]);
  await damage(shop, `update action_counts set ${WRONG.action_counts} where OURS`);
  const trace_key = keysOf(shop.workspace).id("tr_night");
  const event = { event_type: "trace.annotated", source: "reported", trace_key, agent: { id: "night-shift" } };
  await rebuildAround(shop, "mending", async () => {
    await transact(shop.workspace, { traces: [trace_key] }, (book) => book.append({ event }));
    expect(await sql()`select from revisits where workspace_id = ${shop.workspace.id}`).toHaveLength(1);
    owingRevisits.clear();
  });
  await expectAsReplayed(shop);
});

test("a revisit that fails on a forged row does not hold it up", async () => {
  const shop = await busyShop(10);
  await shop.record([credit("heir", 1, { trace_id: "tr_night" })]);
  await damage(shop, "update actions set key = 'forged' where OURS and action_id = 'heir'");
  await shop.record([annotation("tr_night")]);
  expect(await sql()`select from revisits where workspace_id = ${shop.workspace.id}`).toHaveLength(1);
  await rebuild(shop.operator);
  await expectAsReplayed(shop);
});

test.each(["replaying", "mending"])("a second rebuild takes over from one that is %s", async (stage) => {
  const shop = await busyShop();
  const right = await tablesOf(shop);
  await damage(shop, "delete from actions where OURS");
  const later = [];
  const first = rebuildAround(shop, stage, () => {
    // The first goes on while the second is in mid-replay.
    return new Promise((resume) => {
      later.push(rebuildAround(shop, "replaying", () => Promise.allSettled([resume(), first])));
    });
  });
  await expect(first).rejects.toMatchObject({ code: "busy" });
  await Promise.all(later);
  expect([await tablesOf(shop), await scratchOf(shop)]).toEqual([right, ""]);
});

test("one that is killed leaves a workspace that works, and the next clears up", async () => {
  const shop = await busyShop(4000);
  await damage(shop, "delete from actions where OURS");
  const args = ["rebuild", "--workspace", shop.workspace.name];
  const { child, done } = start([...CLI, ...args]);
  const mended = () => sql()`select from actions where workspace_id = ${shop.workspace.id} limit 1`;
  await until("the first rows to be mended", async () => (await mended()).length, 120_000);
  child.kill("SIGKILL");
  await done;
  expect(await scratchOf(shop)).not.toBe("");

  await shop.work();
  const { code, stdout } = await runCli(args);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/from [\d,]+ events/)]);
  await expectAsReplayed(shop);
}, 180_000);
