import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { openTestInstall } from "../../support/install";
import { LARGE, later, refusal, SMALL, shop } from "./shop";

await openTestInstall();

const credit = { tool: "wallet", operation: "issue_credit" };

test("an id reused for another tool meets that tool's policy", async () => {
  const { propose } = await shop();
  await propose({ order_id: "1" }, { tool: "orders", operation: "get", action_id: "y" });
  const { code, extra } = await propose({ ...LARGE, amount: 500_000 }, { action_id: "y" }).catch((error) => error);
  expect([code, extra.successor]).toMatchObject(["payload_changed", { tool: "payments", state: "denied" }]);
});

test("a proposal cannot take over the id of another call that was reported", async () => {
  const { propose, agent } = await shop();
  const call = { tool: "payments", operation: "create_refund", input: SMALL };
  await recordEvents(agent, [{ event_type: "tool.attempt.finished", action_id: "a", result: "succeeded", ...call }]);
  expect(await refusal(propose({ ...SMALL, payment_id: "pay_2" }, { action_id: "a" }))).toBe("id_in_use");
  expect((await propose(SMALL, { action_id: "a" })).state).toBe("completed");
});

test("a denial holds for a proposal that names only its trace", async () => {
  const { propose, decide, agent } = await shop();
  await recordEvents(
    agent,
    ["t1", "t2"].map((trace_id) => ({ event_type: "message.recorded", conversation_id: "c", trace_id })),
  );
  for (const [deniedIn, triedIn, conversation_id] of [
    ["t1", "t2", "c"],
    ["alone", "alone", null],
  ]) {
    await decide(await propose(LARGE, { trace_id: deniedIn }), "denied");
    const tried = await propose({ account: triedIn, amount: 4800, currency: "USD" }, { ...credit, trace_id: triedIn });
    expect(tried).toMatchObject({ state: "awaiting_approval", conversation_id });
  }
});

test("no number of twins that came to nothing hides a live one", async () => {
  const { propose, agent } = await shop();
  const call = (index) => ({ action_id: `a${index}`, tool: "payments", operation: "create_refund", input: SMALL });
  const at = (index) => ({ occurred_at: new Date(Date.now() - 100_000 + index * 1000).toISOString() });
  const tries = Array.from({ length: 60 }, (_, index) => index);
  await recordEvents(
    agent,
    tries.map((index) => ({
      event_type: "tool.attempt.finished",
      ...call(index),
      ...at(index),
      result: index ? "rejected" : "succeeded",
    })),
  );
  expect((await propose(SMALL)).state).toBe("awaiting_approval");
});

test("a change to the catalogue's fields leaves the hashes of earlier actions as they were", async () => {
  const { propose, begin, apply, findings } = await shop();
  const input = { ...SMALL, ts: 1 };
  const action = await propose(input, { action_id: "a" });
  await apply({ fields: { "input.ts": "volatile" } });
  expect((await propose(input, { action_id: "a" })).state).toBe("approved");
  expect(await refusal(begin(action, input))).toBe("granted");
  expect(await findings()).toEqual([]);
});

test("a handoff narrows scopes down a chain and across a conversation, and handing back restores them", async () => {
  const { propose, agent } = await shop();
  const handoff = (from, to, scopes) => ({
    event_type: "handoff.recorded",
    conversation_id: "c",
    agent: { id: from },
    to_agent: { id: to },
    scopes,
  });
  await recordEvents(agent, [
    handoff("main", "h", ["orders:read"]),
    handoff("h", "g", ["refunds:write"]),
    handoff("g", "main"),
  ]);
  const stateFor = async (id) =>
    (await propose({ ...SMALL, payment_id: id }, { conversation_id: "c", agent: { id } })).state;
  expect([await stateFor("h"), await stateFor("g"), await stateFor("main")]).toEqual(["denied", "denied", "approved"]);
});

test("a report dated in the future, or with an endless timeout, leaves a way forward", async () => {
  const { propose, check, get, agent } = await shop();
  const action = await propose(SMALL);
  const occurred_at = new Date(Date.now() + 9 * 3_600_000).toISOString();
  const report = (event) => recordEvents(agent, [{ action_id: action.action_id, attempt_id: "own", ...event }]);
  await report({ event_type: "tool.attempt.started", timeout_ms: 30 * 86_400_000, occurred_at });
  expect((await later(901, () => get(action))).state).toBe("unknown");
  await later(902, () => report({ event_type: "tool.attempt.finished", result: "not_accepted" }));
  expect((await get(action)).state).toBe("unknown");
  expect((await later(1000, () => check(action, "not_found"))).next).toBe("retry");
});

test("a key without the scope cannot end an action by reopening it", async () => {
  const { propose, run, key, agent } = await shop();
  const { action_id } = await run(await propose(SMALL), SMALL, "rejected");
  expect(await refusal(gate.reopen(await key(), action_id))).toBe("denied");
  expect((await gate.reopen(agent, action_id)).state).toBe("approved");
});

test("an expired request is not the same call, and an unknown read is not retried past its approval", async () => {
  const { propose, decide, run, begin, apply } = await shop();
  const first = await propose(LARGE, { conversation_id: "c" });
  expect((await later(3601, () => propose(LARGE, { conversation_id: "c" }))).action_id).not.toBe(first.action_id);
  await apply({ kind: "read" });
  const read = await decide(await propose(LARGE), "approved");
  await run(read, LARGE, "timeout_unknown");
  expect(await refusal(later(3601, () => begin(read, LARGE)))).toBe("approval_expired");
});
