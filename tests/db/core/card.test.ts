import { describe, expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { previewEdit } from "@/lib/server/core/gate/people";
import { cardOf, uncoverField } from "@/lib/server/features/approvals/card";
import { decidedRequests, expiredRequests, waitingRequests } from "@/lib/server/features/approvals/inbox";
import { refuseIfMasked } from "@/lib/server/features/approvals/reason";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { pause, resume } from "@/lib/server/features/pauses/pauses";
import { openTestInstall } from "../../support/install";
import { LARGE, later, refusal, SMALL, shop } from "./shop";

await openTestInstall();

const usd = (minor) => ({ minor, currency: "USD" });

describe("any approver can stop an action", () => {
  test("that a colleague has approved, and the card says who denied it", async () => {
    const { propose, decide, begin, person } = await shop();
    const [ann, bob] = [await person("approver", { name: "Ann" }), await person("approver", { name: "Bob" })];
    const action = await decide(await propose(LARGE), "approved", {}, ann);
    expect((await cardOf(bob, action.action_id)).cannotDecide).toBeUndefined();
    expect(await decide(action, "denied", { reason: "Fraud" }, bob)).toMatchObject({
      state: "denied",
      reason: "Fraud",
    });
    expect(await refusal(begin(action, LARGE))).toBe("denied");
    expect(await cardOf(bob, action.action_id)).toMatchObject({ approvedBy: ["Ann"], deniedBy: "Bob" });
  });

  test("that a rule allowed, but not once it has begun", async () => {
    const { propose, decide, begin, findings } = await shop();
    expect((await decide(await propose(SMALL), "denied")).state).toBe("denied");
    const input = { ...SMALL, payment_id: "pay_2" };
    const running = await propose(input);
    await begin(running, input);
    await expect(decide(running, "denied")).rejects.toThrow("too late to stop it");
    expect(await findings()).toEqual([]);
  });
});

describe("a call whose amount was only the agent's word", () => {
  const entry = { tool: "wire", kind: "transfer", review_mode: "pre_approval" };
  const reading = { ...entry, amount: { minor: "input.amount", currency: "USD" } };

  async function waiting(tools) {
    const team = await shop();
    await applyCatalogue(team.operator, { tools });
    const { action_id } = await gate.propose(team.agent, {
      tool: "wire",
      input: { amount: 500_000 },
      amount: usd(500),
    });
    const listed = async () => (await waitingRequests(team.approver)).all.map(({ amount }) => amount);
    return { ...team, listed, card: () => cardOf(team.approver, action_id) };
  }

  test("takes the input's amount when its tool gets an entry", async () => {
    const { operator, card, listed } = await waiting([]);
    expect([(await card()).expectsAmount, await listed()]).toEqual([false, [null]]);
    await applyCatalogue(operator, { tools: [reading] });
    expect(await card()).toMatchObject({
      action: { amount: usd(500_000) },
      expectsAmount: true,
      disputed: { said: usd(500), read: usd(500_000) },
    });
    expect(await listed()).toEqual([usd(500_000)]);
  });

  test("keeps its caveat when its entry only later learns to read an amount", async () => {
    const { operator, card } = await waiting([entry]);
    await applyCatalogue(operator, { tools: [reading] });
    expect(await card()).toMatchObject({ expectsAmount: false, disputed: { said: usd(500), read: usd(500_000) } });
  });
});

test("a card knows its money field, and an edit must leave an amount above zero", async () => {
  const { propose, decide, approver } = await shop();
  const action = await propose(LARGE);
  expect((await cardOf(approver, action.action_id)).moneyFields).toEqual({
    amount: { currency: "USD", counts: "minor" },
  });
  for (const amount of [25.5, 0, -100, "much"]) {
    const edits = { "input.amount": amount };
    expect(await refusal(previewEdit(approver, action.action_id, edits)), `${amount}`).toBe("invalid_request");
    expect(await refusal(decide(action, "approved", { edits })), `${amount}`).toBe("invalid_request");
  }
  expect((await decide(action, "approved", { edits: { "input.amount": 2550 } })).amount).toEqual(usd(2550));
});

test("a card says that its tool is paused, before and after approval, and the action runs after Resume", async () => {
  const { propose, decide, begin, approver, operator } = await shop();
  const action = await propose(LARGE);
  const pauses = async () => (await cardOf(approver, action.action_id)).holds.pauses;
  const { id } = await pause(operator, { tool: "payments", then: "deny", reason: "Provider outage" });
  expect(await pauses()).toMatchObject([{ denies: true }]);
  await decide(action, "approved");
  expect(await pauses()).toMatchObject([{ denies: true }]);
  expect(await refusal(begin(action, LARGE))).toBe("denied");
  await resume(operator, id);
  expect(await refusal(begin(action, LARGE))).toBe("granted");
});

test("an expired request has a list of its own, until it is asked again", async () => {
  const { propose, begin, approver } = await shop();
  const action = await propose(LARGE);
  await later(3601, () => refusal(begin(action, LARGE)));
  expect(await expiredRequests(approver)).toMatchObject([{ id: action.action_id, state: "expired" }]);
  expect(await decidedRequests(approver)).toEqual([]);
  await later(3602, () => gate.reopen(approver, action.action_id));
  expect(await expiredRequests(approver)).toEqual([]);
});

test("a long list is uncovered at once, without its secrets, and no other group of fields is", async () => {
  const { agent, approver } = await shop();
  const to = Array.from({ length: 8 }, (_, n) => ({ email: `c${n}@example.com`, password: "hunter2hunter2" }));
  const { action_id } = await gate.propose(agent, { tool: "mail", operation: "send", input: { subject: "Hi", to } });
  const { list } = (await cardOf(approver, action_id)).fields.find(({ name }) => name === "to.0.email");
  const whole = JSON.stringify(await uncoverField(approver, action_id, list.place));
  expect(whole).toContain("c7@example.com");
  expect(whole).not.toContain("hunter2");
  expect(await refusal(uncoverField(approver, action_id, []))).toBe("not_found");
});

test("a reason that would reach the agent masked is shown to its author as the agent would read it", async () => {
  const { propose, decide } = await shop();
  const typed = "Write to mia@example.com first";
  const { reason } = await decide(await propose(LARGE), "denied", { reason: typed });
  expect(reason).not.toBe(typed);
  expect(() => refuseIfMasked(typed)).toThrow(`“${reason}”`);
  expect(() => refuseIfMasked("Order 10492 was refunded last week")).not.toThrow();
});
