import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { openTestInstall } from "../../support/install";
import { LARGE, refusal, SMALL, shop } from "./shop";

await openTestInstall();

test("the first matching rule wins, and then the review mode", async () => {
  const { propose } = await shop();
  expect(await propose(SMALL)).toMatchObject({ state: "approved", next: "begin", policy_rule: "small-refunds" });
  expect(await propose({ ...LARGE, amount: 100_001 })).toMatchObject({
    state: "denied",
    policy_rule: "never-over-1000",
  });
  expect(await propose(LARGE)).toMatchObject({
    state: "awaiting_approval",
    consequence: "Refund $48.00 to payment pay_1",
  });
});

test("a rule that cannot be evaluated, and an unknown tool, ask a person", async () => {
  const { propose } = await shop();
  expect(await propose({ ...SMALL, amount: "15" })).toMatchObject({
    state: "awaiting_approval",
    policy_rule: "never-over-1000",
  });
  expect(await propose({}, { tool: "mystery" })).toMatchObject({
    state: "awaiting_approval",
    consequence: "Run mystery.create_refund",
  });
});

test("a request or a handoff narrows scopes, and never widens them", async () => {
  const { propose, key, agent } = await shop();
  const call = { tool: "payments", operation: "create_refund", input: SMALL };
  expect(await gate.propose(await key(), { ...call, scopes: ["refunds:write"] })).toMatchObject({ state: "denied" });
  expect(await propose(SMALL, { scopes: [] })).toMatchObject({ state: "denied" });
  await recordEvents(agent, [
    { event_type: "handoff.recorded", trace_id: "t", to_agent: { id: "helper" }, scopes: ["orders:read"] },
  ]);
  expect(await propose(SMALL, { trace_id: "t", agent: { id: "helper" }, scopes: ["refunds:write"] })).toMatchObject({
    state: "denied",
  });
});

test("a caller without the scope cannot join an action that another was allowed", async () => {
  const { propose, get } = await shop();
  const allowed = await propose(SMALL, { trace_id: "t" });
  expect(await propose(SMALL, { trace_id: "t", scopes: [] })).toMatchObject({ state: "denied" });
  expect(await refusal(propose(SMALL, { action_id: allowed.action_id, scopes: [] }))).toBe("denied");
  expect((await get(allowed)).state).toBe("approved");
  expect((await propose(SMALL, { trace_id: "t" })).action_id).toBe(allowed.action_id);
});

test("the same call is the same action while open or within its trace, and a read is always new", async () => {
  const { propose, run } = await shop();
  const first = await propose(SMALL, { conversation_id: "c", trace_id: "t1" });
  const again = (trace_id) => propose({ ...SMALL, requested_at: "later" }, { conversation_id: "c", trace_id });
  expect((await again("t2")).action_id).toBe(first.action_id);
  await run(first, SMALL, "succeeded", { output: { id: "rf_1" } });
  expect(await again("t1")).toMatchObject({ action_id: first.action_id, state: "completed", output: { id: "rf_1" } });
  expect(await again("t3")).toMatchObject({
    state: "awaiting_approval",
    reason: expect.stringContaining("just like it"),
  });

  const read = () => propose({ order_id: "1" }, { tool: "orders", operation: "get", trace_id: "t1" });
  expect((await read()).action_id).not.toBe((await read()).action_id);
});

test("what was just denied goes to a person when it is tried through another tool", async () => {
  const { propose, decide, findings } = await shop();
  await decide(await propose(LARGE, { conversation_id: "c" }), "denied");
  const credit = (conversation_id) =>
    propose(
      { account: conversation_id, amount: 4800, currency: "USD" },
      { tool: "wallet", operation: "issue_credit", conversation_id },
    );
  expect((await credit("other")).state).toBe("approved");
  expect((await credit("c")).state).toBe("awaiting_approval");
  expect(await findings()).toEqual(["denial_bypassed"]);
});
