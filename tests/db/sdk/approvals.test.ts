import { expect, test } from "vitest";
import { withContext } from "@/sdk/src";
import { until } from "../../support/server";
import { LARGE, openShop, REFUND, REFUND_ENTRY, SMALL } from "./shop";

const TRACE = { conversation_id: "conv_1", trace_id: "tr_1" };

test("a call that needs a person is pending, and another process resumes it once", async () => {
  const shop = await openShop();
  const pending = await shop.refund(LARGE);
  expect(pending).toMatchObject({ status: "pending", waiting_for: "approval" });
  const later = shop.client();
  shop.refundWith({}, later);
  expect(await later.resume(pending.action_id, LARGE)).toMatchObject({ status: "pending" });

  await shop.approve(pending.action_id);
  const done = await later.resume(pending.action_id, LARGE);
  expect(done).toMatchObject({ status: "done", replayed: false, reference: shop.provider.refunds[0].id });
  expect(await later.resume(pending.action_id, LARGE)).toMatchObject({ status: "done", replayed: true });
  expect(shop.paid()).toEqual([4800]);
});

test("the tool runs a frozen copy of what was approved, whatever happens to the caller's object", async () => {
  const shop = await openShop();
  const input = { ...LARGE, lines: [{ sku: "mug" }], at: new Date(0) };
  const calling = shop.deedbook.guard(REFUND, (ran) => ran, { waitMs: 20_000 })(input);
  input.amount = 99_000;
  input.lines[0].sku = "sofa";
  await shop.approve((await until("the request", async () => (await shop.waiting())[0])).action_id);

  const { output } = await calling;
  expect(output).toEqual({ ...LARGE, lines: [{ sku: "mug" }], at: new Date(0) });
  expect(Object.isFrozen(output.lines[0])).toBe(true);
});

test("an input that an approver could not be shown is refused, naming the field", async () => {
  const { refund } = await openShop();
  await expect(refund({ ...SMALL, extra: new Map([["amount", 1]]) })).rejects.toThrow("input.extra is a Map");
  await expect(refund({ ...SMALL, amount: Number.NaN })).rejects.toThrow("input.amount is NaN");
});

test("two pending calls each get their own decision", async () => {
  const shop = await openShop();
  const other = { ...LARGE, payment_id: "pi_3", amount: 7000 };
  const both = () => withContext(TRACE, () => Promise.all([shop.refund(LARGE), shop.refund(other)]));
  const [first, second] = await both();
  await shop.deny(first.action_id);
  await shop.approve(second.action_id);
  expect(await both()).toMatchObject([{ status: "denied" }, { status: "done" }]);
  expect(shop.paid()).toEqual([7000]);
});

test("an approver's edit runs in place of the original, also when the original is tried again", async () => {
  const shop = await openShop();
  const { action_id } = await shop.refund(LARGE, TRACE);
  const successor = await shop.approve(action_id, { "input.amount": 2400 });
  const edited = { status: "done", action_id: successor.action_id, edits: { "input.amount": 2400 } };
  expect(await shop.refund.resume(action_id, LARGE)).toMatchObject({ ...edited, replayed: false });
  expect(await shop.refund(LARGE, TRACE)).toMatchObject({ ...edited, replayed: true });
  expect(await shop.refund.resume(successor.action_id, LARGE)).toMatchObject({ ...edited, replayed: true });
  expect(shop.paid()).toEqual([2400]);
});

test("an edit meets the policy again", async () => {
  const never = JSON.parse('{"id": "never-over-1000", "when": "input.amount > 100000", "then": "deny"}');
  const shop = await openShop({ tools: [{ ...REFUND_ENTRY, rules: [never] }] });
  const { action_id } = await shop.refund(LARGE);
  await shop.approve(action_id, { "input.amount": 500_000 }).catch(() => {});
  expect((await shop.refund.resume(action_id, LARGE)).status).toMatch(/denied|pending/);
  expect(shop.provider.requests).toBe(0);
});

test("a policy made stricter while the run was paused applies", async () => {
  const shop = await openShop();
  const { action_id } = await shop.refund(LARGE);
  await shop.approve(action_id);
  await shop.apply([{ ...REFUND_ENTRY, review_mode: "policy" }]);
  expect(await shop.refund.resume(action_id, LARGE)).toMatchObject({ status: "denied" });
  expect(shop.provider.requests).toBe(0);
});

test("a changed secret needs a new approval though it never leaves the process, unless it is a credential field", async () => {
  const shop = await openShop();
  const input = { ...LARGE, password: "first-secret", signing_phrase: "one" };
  const { action_id } = await shop.refund(input);
  await shop.approve(action_id);
  const elsewhere = shop.refundWith({}, shop.client());
  const changed = await elsewhere.resume(action_id, { ...input, password: "second-secret" });
  expect(changed.status).toBe("pending");
  expect(shop.network.sent.join()).not.toMatch(/(first|second)-secret/);

  await shop.approve(changed.action_id);
  const rotated = { ...input, password: "second-secret", signing_phrase: "two" };
  expect(await shop.refund.resume(changed.action_id, rotated)).toMatchObject({ status: "done" });
});

test("one tool's approval cannot run another tool", async () => {
  const shop = await openShop();
  const { action_id } = await shop.refund(LARGE);
  await shop.approve(action_id);
  await expect(shop.deedbook.guard("wipe", () => "ran").resume(action_id, LARGE)).rejects.toThrow("cannot resume");
});

test("a subagent without the scope cannot run what its parent had approved", async () => {
  const shop = await openShop();
  const { action_id } = await shop.refund(LARGE, TRACE);
  await shop.approve(action_id);
  const asSubagent = (work) => withContext(TRACE, () => shop.deedbook.handoff({ id: "faq" }, work, { scopes: [] }));
  expect(await asSubagent(() => shop.refund(LARGE))).toMatchObject({ status: "denied" });
  expect(await asSubagent(() => shop.refund.resume(action_id, LARGE))).toMatchObject({ status: "denied" });
  expect(await shop.refund.resume(action_id, LARGE)).toMatchObject({ status: "done", replayed: false });
});
