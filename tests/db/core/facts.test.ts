import { expect, test } from "vitest";
import { Random } from "@/bench/random";
import { sql } from "@/db/client";
import * as gate from "@/lib/server/core/gate";
import { eventsAfter } from "@/lib/server/core/log/read";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { listFindings } from "@/lib/server/features/findings/list";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { later, refusal } from "./shop";

await openTestInstall();

const CANCEL = {
  tool: "orders",
  operation: "cancel",
  kind: "cancellation",
  review_mode: "pre_approval",
  target: "input.order_id",
  facts: { order: { from: ["orders.get"], where: "output.id == input.order_id", max_age_s: 900 } },
  rules: [
    { id: "look-first", when: "!has(facts.order)", then: "deny", message: "Look order {target} up first." },
    { id: "not-theirs", when: "facts.order.email != call.customer_id", then: "deny" },
    { id: "old-agent", when: "agent.version == 'v1'", then: "deny", shadow: true },
    { id: "unshipped", when: "facts.order.status == 'processing'", then: "allow" },
  ],
};
const TOOLS = [
  CANCEL,
  { tool: "orders", operation: "get", kind: "read", review_mode: "sample", target: "input.order_id" },
  { tool: "orders", operation: "ship", kind: "shipment", review_mode: "sample", target: "input.order_id" },
];
const CUSTOMER = "mia@example.com";
const ORDER = { order_id: "o1" };

async function desk(tools = TOOLS) {
  const team = await newWorkspace();
  await applyCatalogue(team.operator, { tools });
  const agent = await team.key();
  const context = { conversation_id: "c", customer_id: CUSTOMER, agent: { id: "support", version: "v2" } };
  const propose = (operation, more = {}) =>
    gate.propose(agent, { tool: "orders", operation, input: ORDER, ...context, ...more });
  const begin = ({ action_id }, input = ORDER) => gate.begin(agent, action_id, { input });
  async function run(operation, output, more = {}) {
    const action = await propose(operation, more);
    const { attempt_id } = await begin(action);
    await gate.finish(agent, action.action_id, attempt_id, { result: "succeeded", output });
  }
  const look = (status, more = {}, email = CUSTOMER) => run("get", { id: "o1", status, email }, more);
  const reported = (action_id, operation, second, more = {}) => ({
    event_id: action_id,
    event_type: "tool.attempt.finished",
    occurred_at: `2026-07-15T09:00:${second}Z`,
    ...{ action_id, tool: "orders", operation, input: ORDER, result: "succeeded", ...context, ...more },
  });
  const report = (...events) => recordEvents(agent, events);
  const findings = async () => (await listFindings(team.operator, { status: "open" })).items;
  const logged = async (type) =>
    (await eventsAfter(team.workspace, -1, 5000)).filter(({ envelope }) => envelope.event_type === type);
  return { ...team, agent, propose, begin, run, look, reported, report, findings, logged };
}

const found = (status) => ({ output: { id: "o1", status, email: CUSTOMER } });

test("a rule goes by what the tool returned, not by what the model says", async () => {
  const { propose, look } = await desk();
  const claimed = await propose("cancel", { input: { ...ORDER, status: "processing" } });
  expect(claimed).toMatchObject({ state: "denied", policy_rule: "look-first", reason: "Look order o1 up first." });
  await look("shipped");
  expect((await propose("cancel")).state).toBe("awaiting_approval");
  await look("processing");
  expect(await propose("cancel", { action_id: "again" })).toMatchObject({
    state: "approved",
    policy_rule: "unshipped",
  });
});

test("masked values are compared as originals, and the decision keeps them masked", async () => {
  const { propose, look, logged } = await desk();
  await look("processing", {}, "noah@example.com");
  expect((await propose("cancel")).policy_rule).toBe("not-theirs");
  const [result] = await logged("tool.attempt.finished");
  const decision = (await logged("policy.decided")).at(-1);
  expect(decision.envelope.fact_seqs).toEqual([result.envelope.seq]);
  expect(decision.detail.record).toMatchObject([{ fact: "order", fields: [{ path: "email" }] }]);
  expect(JSON.stringify(decision)).not.toContain("example.com");
});

test("a shadow rule is recorded and decides nothing", async () => {
  const { propose, look, logged } = await desk();
  await look("processing");
  expect((await propose("cancel", { agent: { id: "support", version: "v1" } })).state).toBe("approved");
  expect((await logged("policy.decided")).at(-1).envelope.shadow).toEqual([{ rule: "old-agent", would: "deny" }]);
});

test("another conversation's look-up, or one that is too old, is no fact", async () => {
  const { propose, look } = await desk();
  await look("processing", { conversation_id: "other" });
  expect((await propose("cancel")).policy_rule).toBe("look-first");
  await look("processing");
  expect((await later(901, () => propose("cancel", { action_id: "late" }))).policy_rule).toBe("look-first");
});

test("a look-up that named only the trace counts for a proposal that names its conversation too", async () => {
  const { propose, look } = await desk();
  await look("processing", { conversation_id: undefined, trace_id: "t" });
  expect((await propose("cancel", { trace_id: "t" })).state).toBe("approved");
});

test("a slow approval spoils no fact, but a newer result replaces it at begin", async () => {
  const { propose, look, begin } = await desk();
  await look("processing");
  const [patient, overtaken] = [await propose("cancel"), await propose("cancel", { input: { ...ORDER, note: "x" } })];
  const { attempt_id } = await later(3600, () => begin(patient));
  expect(attempt_id).toBeDefined();
  await look("shipped");
  expect(await refusal(begin(overtaken, { ...ORDER, note: "x" }))).not.toBe("granted");
});

test("a fact lapses when its target changes, so of two racing changes only one rests on it", async () => {
  const { propose, look, begin, run } = await desk();
  await look("processing");
  await run("ship", {});
  expect((await propose("cancel")).policy_rule).toBe("look-first");

  await look("processing");
  const inputs = [1, 2, 3, 4].map((note) => ({ ...ORDER, note }));
  const actions = await Promise.all(inputs.map((input) => propose("cancel", { input })));
  const answers = await Promise.all(actions.map((action, at) => refusal(begin(action, inputs[at]))));
  expect(answers.sort()).toEqual(["denied", "denied", "denied", "granted"]);
});

test("on another node, begin reads the proposal's own words from the log", async () => {
  const { propose, look, begin } = await desk();
  await look("processing");
  const action = await propose("cancel");
  globalThis.deedbook.get("gate subjects").clear();
  expect(await refusal(begin(action))).toBe("granted");
});

test("a fact that may lie beyond what is read asks a person, and a recent one is found however long the thread", async () => {
  const { propose, look, report, reported } = await desk();
  await look("processing");
  const filler = Array.from({ length: 1001 }, (_, n) => reported(`r${n}`, "get", "00", { tool: "weather" }));
  await report(...filler);
  expect((await propose("cancel")).state).toBe("awaiting_approval");
  await look("processing");
  expect((await propose("cancel", { action_id: "again" })).state).toBe("approved");
});

test("a reported call that broke a rule says what the gate would have done, and a late fact changes that", async () => {
  const { report, reported, findings, logged, operator } = await desk();
  await report(reported("cancel", "cancel", "30"));
  expect(await findings()).toMatchObject([
    { kind: "missing_approval", happened: expect.stringContaining("denied it") },
  ]);
  await report(reported("look", "get", "10", found("shipped")));
  expect(await findings()).toMatchObject([{ happened: expect.stringContaining("asked a person.") }]);
  await report(reported("after", "get", "40", found("processing")));
  expect(await findings()).toHaveLength(1);
  await report(reported("again", "get", "20", found("processing")));
  expect(await findings()).toEqual([]);

  const verdicts = async () => (await logged("action.judged")).map(({ envelope }) => envelope.verdict);
  expect(await verdicts()).toEqual(["denied", "approval_required", "approved"]);
  await sql()`delete from details where workspace_id = ${operator.workspace.id}`;
  await rebuild(operator);
  expect([await findings(), await verdicts()]).toEqual([[], ["denied", "approval_required", "approved"]]);
});

test("reported calls are judged the same in any order of arrival", async () => {
  const random = new Random(5);
  for (let round = 0; round < 6; round++) {
    const { report, reported, findings } = await desk();
    const byTrace = { conversation_id: undefined, trace_id: "t" };
    const events = [
      reported("look", "get", "10", { ...found("processing"), ...byTrace }),
      { event_id: "note", event_type: "trace.annotated", trace_id: "t", conversation_id: "c" },
      reported("fine", "cancel", "20"),
      reported("lapsed", "cancel", "30", { input: { ...ORDER, note: 1 } }),
    ];
    while (events.length > 0) await report(...events.splice(Math.floor(random.upTo(events.length)), 1));
    expect((await findings()).map(({ kind, action }) => `${kind} ${action.actionId}`)).toEqual([
      "missing_approval lapsed",
    ]);
  }
});

test("a late fact is judged by the catalogue that the call was recorded under", async () => {
  const { report, reported, findings, operator } = await desk();
  await report(reported("cancel", "cancel", "30"));
  const rules = [{ id: "never", when: "has(facts.order)", then: "deny" }];
  await applyCatalogue(operator, { tools: [{ ...CANCEL, rules }, ...TOOLS.slice(1)] });
  await report(reported("look", "get", "10", found("processing")));
  expect(await findings()).toEqual([]);
});

test("a reported call is held to the totals of its moment, though an earlier one comes late from another conversation", async () => {
  const { report, reported, findings, operator } = await desk();
  const rules = [
    { id: "once", when: 'totals["per-order"].count > 0', then: "deny" },
    { id: "first", when: "true", then: "allow" },
  ];
  const limits = [{ id: "per-order", kinds: ["cancellation"], per: ["target"], within_s: 3600 }];
  await applyCatalogue(operator, { tools: [{ ...CANCEL, facts: undefined, rules }], limits });
  await report(reported("second", "cancel", "30"));
  expect(await findings()).toEqual([]);
  await report(reported("first", "cancel", "10", { conversation_id: "other", input: { ...ORDER, note: 1 } }));
  expect((await findings()).map(({ kind, action }) => `${kind} ${action.actionId}`)).toEqual([
    "missing_approval second",
  ]);
});

test("calls that were imported before their tool had rules are judged when it gets them", async () => {
  const { report, reported, findings, operator } = await desk([]);
  await report(reported("look", "get", "10", found("shipped")), reported("cancel", "cancel", "30"));
  await applyCatalogue(operator, { tools: TOOLS });
  expect(await findings()).toMatchObject([{ happened: expect.stringContaining("asked a person.") }]);
});

test("a key that was made for one agent speaks as no other", async () => {
  const { agent, propose, logged } = await desk();
  const bound = { ...agent, agentId: "billing" };
  const call = { tool: "orders", operation: "ship", input: ORDER };
  expect(await refusal(gate.propose(bound, { ...call, agent: { id: "support" } }))).toBe("other_agent");
  await gate.propose(bound, call);
  expect((await logged("action.proposed"))[0].envelope.agent).toEqual({ id: "billing" });
  expect(await refusal(gate.begin(bound, (await propose("get")).action_id, { input: ORDER }))).toBe("other_agent");
  const event = { event_type: "action.proposed", action_id: "a", agent: { id: "support" } };
  expect((await recordEvents(bound, [event])).rejected).toMatchObject([{ code: "other_agent" }]);
});
