import { describe, expect, test } from "vitest";
import { aliasOf } from "@/lib/domain/envelope";
import * as gate from "@/lib/server/core/gate";
import { loadActions } from "@/lib/server/core/log/read";
import { recordEvents } from "@/lib/server/core/record/record";
import { cardOf } from "@/lib/server/features/approvals/card";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { keysOf } from "@/lib/server/platform/keys";
import { openTestInstall } from "../../support/install";
import { refundCall } from "../../support/shop";
import { refusal, SMALL, shop } from "./shop";

await openTestInstall();

const secondsAgo = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const ended = (action_id, result, occurred_at, more = {}) => ({
  ...{ event_type: "tool.attempt.finished", action_id, result, occurred_at },
  ...refundCall("pay_1", 1500),
  ...more,
});

describe("another workspace cannot hide", () => {
  test("a twin, by reporting many under its target's alias", async () => {
    const [ours, theirs] = [await shop(), await shop()];
    await ours.run(await ours.propose(SMALL), SMALL, "succeeded");
    const alias = aliasOf(keysOf(ours.workspace).id("pay_1"));
    await recordEvents(
      theirs.agent,
      times(25, (n) => ended(`x${n}`, "succeeded", secondsAgo(0), refundCall(alias, 1500))),
    );
    expect((await ours.propose(SMALL)).state).toBe("awaiting_approval");
  });

  test("a denial, by reporting many under its conversation's alias", async () => {
    const [ours, theirs] = [await shop(), await shop()];
    const credit = { tool: "credit", kind: "credit", review_mode: "sample", target: "input.payment_id" };
    await applyCatalogue(ours.operator, { tools: [credit, { ...credit, tool: "refund", review_mode: "policy" }] });
    const ask = (tool) => gate.propose(ours.agent, { tool, input: SMALL, conversation_id: "c" });
    await ask("refund");
    const conversation_id = aliasOf(keysOf(ours.workspace).id("c"));
    const denial = (n) => ({
      event_type: "approval.denied",
      action_id: `x${n}`,
      conversation_id,
      ...refundCall("p", 1),
    });
    await recordEvents(theirs.agent, times(120, denial));
    expect((await ask("credit")).state).toBe("awaiting_approval");
  });
});

test.each([1, 19, 25, 300])("a refund that is confirmed behind %i that timed out is a duplicate", async (count) => {
  const { agent, findings } = await shop();
  await recordEvents(
    agent,
    times(count, (n) => ended(`a${n}`, "timeout_unknown", secondsAgo(1000 - n))),
  );
  await recordEvents(agent, [ended("last", "succeeded", secondsAgo(10))]);
  await recordEvents(agent, [{ event_type: "effect.confirmed", action_id: "a0", external_reference: "rf_0" }]);
  expect((await findings()).filter((kind) => kind === "duplicate_effect")).toHaveLength(1);
});

test("of fifty like refunds at one instant, all but one are duplicates, however they arrive", async () => {
  const { agent, findings } = await shop();
  const at = secondsAgo(10);
  for (let n = 0; n < 50; n++) await recordEvents(agent, [ended(`a${n}`, "succeeded", at)]);
  expect((await findings()).filter((kind) => kind === "duplicate_effect")).toHaveLength(49);
});

describe.each([
  ["an amount", { amount: undefined, rules: [], review_mode: "sample" }, { rules: [], review_mode: "sample" }],
  ["another kind", {}, { kind: "credit" }],
  ["a volatile field", { target: undefined }, { target: undefined, fields: { "input.note": "volatile" } }],
  ["no more volatile field", { target: undefined, fields: { "input.note": "volatile" } }, { target: undefined }],
])("the same call is a twin after its tool gets %s", (_, before, after) => {
  const input = { ...SMALL, note: "first" };

  async function changedMidway() {
    const desk = await shop({ consequence: undefined });
    await desk.apply(before);
    await desk.run(await desk.propose(input), input, "succeeded");
    await desk.apply(after);
    return desk;
  }

  test("at the gate", async () => {
    const { propose } = await changedMidway();
    expect((await propose(input)).reason).toContain("just like it");
    expect((await propose(input, { tenant_id: "another" })).state).toBe("approved");
  });

  test("in a report", async () => {
    const { agent, findings } = await changedMidway();
    await recordEvents(agent, [ended("again", "succeeded", secondsAgo(-1), { input })]);
    expect(await findings()).toContain("duplicate_effect");
  });
});

describe("an approval accepts only the twins that were live when the approver looked", () => {
  async function heldBesideAFailure() {
    const desk = await shop();
    const first = await desk.propose(SMALL);
    await desk.run(first, SMALL, "timeout_unknown");
    const second = await desk.propose(SMALL);
    await gate.resolve(desk.approver, first.action_id, { resolution: "did_not_happen", reason: "Looked" });
    return { ...desk, first, second };
  }

  test.each([["as the request named them"], ["as the caller lists them"]])("%s", async (how) => {
    const { first, second, decide, run, begin } = await heldBesideAFailure();
    await decide(second, "approved", how.includes("lists") ? { seen: [first.action_id] } : {});
    await run(first, SMALL, "succeeded");
    expect(await refusal(begin(second, SMALL))).toBe("possible_duplicate");
    await decide(second, "approved");
    expect(await refusal(begin(second, SMALL))).toBe("granted");
  });

  test("even if the twin pays between the card and the click", async () => {
    const { first, second, decide, run, begin, approver } = await heldBesideAFailure();
    const card = await cardOf(approver, second.action_id);
    await run(first, SMALL, "succeeded");
    await decide(second, "approved", { seen: card.twins.map(({ id }) => id) });
    expect(await refusal(begin(second, SMALL))).toBe("possible_duplicate");
  });
});

test("an action with more live twins than a card shows can still be approved and run", async () => {
  const { agent, propose, decide, begin, approver, operator, workspace } = await shop();
  await recordEvents(
    agent,
    times(45, (n) => ended(`a${n}`, "succeeded", secondsAgo(100 - n))),
  );
  const action = await propose(SMALL);
  const card = await cardOf(approver, action.action_id);
  expect(card.twins).toHaveLength(20);
  await decide(action, "approved", { seen: card.twins.map(({ id }) => id) });
  expect(await refusal(begin(action, SMALL))).toBe("granted");
  const [{ row }] = await loadActions(operator, [keysOf(workspace).id(action.action_id)]);
  expect(row.findingKinds).toBeNull();
});
