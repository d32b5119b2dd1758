import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { previewEdit } from "@/lib/server/core/gate/people";
import { cardOf } from "@/lib/server/features/approvals/card";
import { openTestInstall } from "../../support/install";
import { startApi } from "../../support/server";
import { desk, later, PER_CUSTOMER, refusal } from "./desk";

await openTestInstall();
const api = await startApi();

test("of 100 small refunds on one payment, all racing, three run and the rest wait for a person", async () => {
  const { agent, call } = await desk();
  const outcomes = await Promise.all(
    Array.from({ length: 100 }, async (_, n) => {
      const sent = call(1901 + n, { on: "pay_1" });
      const { body } = await api.post(agent.token, "/actions", sent);
      const begun = await api.post(agent.token, `/actions/${body.action_id}/attempts`, { input: sent.input });
      return begun.status === 200 ? "ran" : `${begun.body.error.code} ${begun.body.error.action.policy_rule}`;
    }),
  );
  expect(outcomes.filter((outcome) => outcome === "ran")).toHaveLength(3);
  expect(new Set(outcomes)).toEqual(new Set(["ran", "approval_pending repeated-on-target"]));
});

test("money counts across tools and reports, for what took effect, and only while it stands", async () => {
  const { pay, propose, run, begin, record, reported, approver } = await desk([PER_CUSTOMER]);
  await pay(5000, { tool: "credit" });
  await record([reported("old", 29 * 86_400, 4000), reported("too old", 31 * 86_400, 9000)]);
  await run(await propose(9000), "succeeded", { amount: { minor: 6000, currency: "USD" } });
  await run(await propose(3000), "rejected");
  await run(await propose(2000), "timeout_unknown");
  await begin(await propose(2000));
  await propose(900);
  await pay(7000, { customer_id: "cus_2" });
  await pay(7000, { tenant_id: "another" });

  expect((await propose(1000)).state).toBe("approved");
  const held = await propose(2500);
  const sentence = "This makes $215 of $200 for this customer in 30 days.";
  expect(held).toMatchObject({ state: "awaiting_approval", policy_rule: "per-customer" });
  expect(held.reason).toBe(`The limit "per-customer" would be exceeded. ${sentence}`);
  const { holds } = await cardOf(approver, held.action_id);
  expect(holds.lifts).toEqual(["per-customer"]);
  expect(holds.totals[0]).toMatchObject({ sentence, passed: true, count: 5 });
  expect(holds.totals[0].newest.at(-1).id).toBe("old");
  expect((await later(86_400 + 5, () => propose(2500))).state).toBe("approved");
});

test("an action counts from when it began, however long it had waited", async () => {
  const { propose, begin } = await desk([{ id: "hourly", within_s: 3600, max_count: 1 }]);
  const slow = await propose(1);
  await later(7200, () => begin(slow));
  expect((await later(7300, () => propose(2))).state).toBe("awaiting_approval");
});

test("an approval lifts a limit for that action alone, and only if its card showed the limit as passed", async () => {
  const shop = await desk([PER_CUSTOMER], {
    rules: [{ id: "big", when: "input.amount > 9000", then: "require_approval" }],
  });
  const { propose, decide, pay, begin, get } = shop;
  const [unseen, seen] = [await propose(10_000), await propose(10_001)];
  await decide(unseen);
  for (const amount of [8000, 7000]) await pay(amount);
  await decide(seen, { seen_limits: ["per-customer"] });

  expect(await refusal(begin(unseen))).toBe("approval_pending");
  expect((await get(unseen)).reason).toContain("per-customer");
  expect(await refusal(begin(seen))).toBe("granted");
  await decide(unseen);
  expect(await refusal(begin(unseen))).toBe("granted");
  expect((await propose(1)).state).toBe("awaiting_approval");
});

test("no approval lifts a limit that denies, and its denial is judged afresh and bypasses nothing", async () => {
  const limit = { ...PER_CUSTOMER, within_s: 60, then: "deny", message: "No more than {amount} for {target} today." };
  const { propose, decide, pay, begin, get, findings } = await desk([limit]);
  const unknown = await propose(100, { currency: "EUR" });
  expect(unknown.state).toBe("awaiting_approval");
  await decide(unknown);
  expect(await refusal(begin(unknown))).toBe("granted");

  const again = { on: "pay_x", trace_id: "tr_1", conversation_id: "conv_1" };
  const early = await propose(9000, again);
  await pay(15_000);
  expect(await refusal(begin(early))).toBe("denied");
  expect(await get(early)).toMatchObject({ state: "denied", reason: "No more than $90.00 for pay_x today." });
  const afresh = await later(61, () => propose(9000, again));
  expect([afresh.state, afresh.action_id === early.action_id]).toEqual(["approved", false]);
  await later(62, () => begin(afresh));
  expect(await findings()).toEqual([]);
});

test("a call whose customer is not known goes to a person", async () => {
  const { propose } = await desk([PER_CUSTOMER]);
  expect((await propose(1, { customer_id: undefined })).reason).toContain("names no customer");
});

test("an edit and a reopening meet the limits too", async () => {
  const { propose, decide, pay, approver, agent, run } = await desk([PER_CUSTOMER], { review_mode: "pre_approval" });
  const edits = { "input.amount": 25_000 };
  const [blind, shown] = [await propose(100), await propose(101)];
  expect(await decide(blind, { edits })).toMatchObject({ state: "awaiting_approval", policy_rule: "per-customer" });
  const preview = await previewEdit(approver, shown.action_id, edits);
  expect(preview.passes).toEqual(["This makes $250 of $200 for this customer in 30 days."]);
  expect((await decide(shown, { edits, seen_limits: preview.lifts })).state).toBe("approved");

  const stopped = await propose(9000, { tool: "credit" });
  await run(stopped, "rejected");
  await pay(15_000, { tool: "credit" });
  expect((await gate.reopen(agent, stopped.action_id)).policy_rule).toBe("per-customer");
});

test("a rule reads the totals of a limit with no maximum", async () => {
  const rules = [{ id: "all-in-all", when: 'totals["on-payment"].amount + input.amount > 5000', then: "deny" }];
  const { propose, pay, begin } = await desk([{ id: "on-payment", per: ["target"], within_s: 86_400 }], { rules });
  const racing = await propose(2001, { on: "pay_x" });
  await pay(3000, { on: "pay_x" });
  expect((await propose(2000, { on: "pay_x" })).state).toBe("approved");
  expect(await refusal(begin(racing))).toBe("denied");
});

test("a shadow limit holds nothing and says what it would have done, and one that alerts raises a finding", async () => {
  const limits = [
    { ...PER_CUSTOMER, then: "deny", shadow: true },
    { ...PER_CUSTOMER, id: "alerts", then: "alert" },
  ];
  const { pay, findings, agent } = await desk(limits);
  await pay(15_000);
  const { state, action_id } = await pay(6000);
  expect(state).toBe("completed");
  const { body } = await api.get(agent.token, `/events?action_id=${action_id}&event_type=policy.decided`);
  expect(body.items[0].shadow).toEqual([{ rule: "per-customer", would: "deny" }]);
  expect(await findings()).toMatchObject([{ kind: "limit_exceeded", amount: { minor: 6000 } }]);
});

test("actions with no recorded time count only in their own conversation", async () => {
  const { record, reported, propose } = await desk([PER_CUSTOMER]);
  await record([{ ...reported("told", 0, 19_000, { conversation_id: "conv_1" }), occurred_at: undefined }]);
  expect((await propose(2000, { conversation_id: "conv_1" })).state).toBe("awaiting_approval");
  expect((await propose(2000, { conversation_id: "conv_2" })).state).toBe("approved");
});

test("an agent that is named only by its trace is held to its own bucket", async () => {
  const { record, pay, propose, begin } = await desk([{ id: "one", per: ["agent"], within_s: 60, max_count: 1 }]);
  await pay(1);
  await record([{ event_type: "trace.annotated", trace_id: "tr_1", agent: { id: "support" } }]);
  expect(await refusal(begin(await propose(2, { agent: undefined, trace_id: "tr_1" })))).toBe("approval_pending");
  expect((await propose(2, { agent: undefined })).state).toBe("approved");
});
