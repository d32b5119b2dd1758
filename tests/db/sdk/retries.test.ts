import { expect, test } from "vitest";
import { stripeRefund } from "@/cli/drills/refunds";
import { ToolError } from "@/sdk/src";
import { runFaults } from "@/sdk/src/testing";
import { until } from "../../support/server";
import { api, openShop, REFUND, REFUND_ENTRY, SMALL } from "./shop";

const TRACE = { trace_id: "tr_1" };

test("a slow call is not handed to a second worker", async () => {
  const shop = await openShop();
  let answer: (value?: unknown) => void;
  shop.provider.beforeAnswer = () => new Promise((resolve) => (answer = resolve));
  const first = shop.refund(SMALL, TRACE);
  await until("the first request", () => answer);
  const second = await shop.refundWith({ patienceMs: 0 }, shop.client())(SMALL, TRACE);
  expect(second).toMatchObject({ status: "pending", waiting_for: "attempt" });
  expect(await shop.events("tool.attempt.refused")).toMatchObject([{ code: "attempt_in_progress" }]);
  answer();
  expect(await first).toMatchObject({ status: "done" });
  expect(shop.provider.requests).toBe(1);
});

test("a resumed run gets the stored result, and the tool is not called", async () => {
  const shop = await openShop();
  const { reference } = await shop.refund(SMALL, TRACE);
  const again = await shop.refundWith({}, shop.client())(SMALL, TRACE);
  expect(again).toMatchObject({ status: "done", replayed: true, reference, output: { id: reference, amount: 1200 } });
  expect(shop.provider.requests).toBe(1);
});

test("the same refund in another trace goes to a person", async () => {
  const shop = await openShop();
  await shop.refund(SMALL);
  expect(await shop.refund(SMALL)).toMatchObject({ status: "pending", waiting_for: "approval" });
  expect(shop.paid()).toEqual([1200]);
});

test("an error that nothing classifies is unknown, and with no check only a person frees a retry", async () => {
  const shop = await openShop();
  let runs = 0;
  const flaky = shop.deedbook.guard(REFUND, () =>
    ++runs === 1 ? Promise.reject(new TypeError("boom")) : { id: "re_1" },
  );
  const { status, action_id } = await flaky(SMALL, TRACE);
  expect([status, (await flaky(SMALL, TRACE)).status, runs]).toEqual(["unknown", "unknown", 1]);
  expect((await shop.deedbook.action(action_id)).next).toBe("review");

  await api.post(shop.approver.token, `/actions/${action_id}/resolution`, {
    resolution: "did_not_happen",
    reason: "Asked",
  });
  expect(await flaky(SMALL, TRACE)).toMatchObject({ status: "done", reference: "re_1" });
});

test.each([
  ["returns nothing", () => undefined],
  ["returns false", () => false],
  ["throws", () => Promise.reject(new Error("no"))],
])("a check that %s frees no retry", async (_, check) => {
  const shop = await openShop();
  shop.provider.failNext("error_after_accept");
  expect(await shop.refundWith({ check })(SMALL)).toMatchObject({ status: "unknown" });
  expect(shop.provider.requests).toBe(1);
});

test("an unknown action is never checked with another input than its own", async () => {
  const shop = await openShop();
  shop.provider.failNext("error_after_accept");
  const { action_id } = await shop.refundWith({ check: undefined })(SMALL);
  expect(await shop.refund.resume(action_id, { ...SMALL, payment_id: "pi_other" })).toMatchObject({
    status: "unknown",
  });
  expect((await shop.events("status.checked")).map(({ status }) => status)).toEqual(["unavailable"]);
});

test("a completed action's id does not make a call with other input done", async () => {
  const shop = await openShop();
  const named = { action_id: "act_once" };
  expect(await shop.refund(SMALL, named)).toMatchObject({ status: "done", replayed: false });

  const other = { ...SMALL, amount: 1300 };
  const refusal = { status: "denied", ...named, message: expect.stringContaining("with other input") };
  expect(await shop.refund(other, named)).toEqual(refusal);
  expect(await shop.refund.resume("act_once", other)).toEqual(refusal);
  expect(await shop.refund(SMALL, named)).toMatchObject({ status: "done", replayed: true });
  expect(shop.paid()).toEqual([1200]);
});

test("every attempt carries one key, and attempts stop at maxAttempts", async () => {
  const shop = await openShop();
  const keys = [];
  const busy = shop.deedbook.guard(REFUND, (_, { idempotencyKey }) => {
    keys.push(idempotencyKey);
    throw new ToolError("rate_limited", "Slow down", { retryAfterMs: 20 });
  });
  expect(await busy(SMALL)).toMatchObject({ status: "failed", retryable: true });
  expect([keys.length, new Set(keys).size]).toEqual([3, 1]);
});

test("a success that comes after the timeout is still reported", async () => {
  const shop = await openShop();
  let answer: (value?: unknown) => void;
  const slow = shop.deedbook.guard(REFUND, () => new Promise((resolve) => (answer = resolve)), { timeoutMs: 500 });
  const { status, action_id } = await slow(SMALL);
  expect(status).toBe("unknown");
  answer({ id: "re_late" });
  const effect = await until("the late report", async () => (await shop.deedbook.action(action_id)).effects[0]);
  expect(effect.external_reference).toBe("re_late");
});

test("a failed Response, and a result that meets error_when, are no success", async () => {
  const shop = await openShop({ tools: [{ ...REFUND_ENTRY, error_when: "has(output.ok) && !output.ok" }] });
  const returning = (output, amount) => shop.deedbook.guard(REFUND, () => output)({ ...SMALL, amount });
  expect(await returning(new Response("", { status: 502 }), 1)).toMatchObject({ status: "unknown" });
  expect(await returning(new Response("", { status: 422 }), 2)).toMatchObject({ status: "failed" });
  expect(await returning({ ok: false }, 3)).toMatchObject({ status: "failed" });
});

test("the Stripe helper finds its refund beyond the first page", async () => {
  const shop = await openShop();
  shop.provider.failNext("error_after_accept");
  const { action_id } = await shop.refundWith({ check: undefined })(SMALL);
  const request = { method: "POST", headers: { authorization: `Bearer ${shop.provider.apiKey}` } };
  for (let n = 0; n < 105; n++)
    await fetch(`${shop.provider.url}/v1/refunds`, { ...request, body: "payment_intent=pi_1&amount=1" });
  expect(await shop.refund.resume(action_id, SMALL)).toMatchObject({ reference: shop.provider.refunds[0].id });
});

test("a refusal of Stripe's own second sending says nothing of the first", async () => {
  const shop = await openShop({ honoursKeys: true });
  shop.provider.failNext("cut_after_accept", "secret_in_error");
  expect(await shop.refund(SMALL)).toMatchObject({ status: "done", reference: shop.provider.refunds[0].id });
  expect(shop.provider.requests).toBe(2);
});

test("a pending refund that fails later ends as failed", async () => {
  const shop = await openShop();
  shop.provider.failNext("pending");
  const { action_id } = await shop.refund(SMALL);
  shop.provider.refunds[0].status = "failed";
  expect(await shop.refund.resume(action_id, SMALL)).toMatchObject({ status: "failed", retryable: false });
});

test("the Stripe helper withstands every fault", async () => {
  const { deedbook } = await openShop({ tools: [{ ...REFUND_ENTRY, idempotent_for_s: 86_400 }] });
  const results = await runFaults(({ provider, paymentId }) =>
    stripeRefund(deedbook, provider, { timeoutMs: 1500 })({ ...SMALL, payment_id: paymentId }),
  );
  expect(results).toEqual([
    { fault: "timeout_after_accept", status: "done", refunds: 1 },
    { fault: "cut_after_accept", status: "done", refunds: 1 },
    { fault: "error_after_accept", status: "done", refunds: 1 },
    { fault: "timeout_before_accept", status: "done", refunds: 1 },
    { fault: "error_before_accept", status: "done", refunds: 1 },
    { fault: "rate_limit", status: "done", refunds: 1 },
    { fault: "business_rejection", status: "failed", refunds: 0 },
    { fault: "pending", status: "pending", refunds: 1 },
    { fault: "secret_in_error", status: "failed", refunds: 0 },
  ]);
});

test("the faults catch a tool that misjudges its provider", async () => {
  const { deedbook } = await openShop();
  const careless = { classify: undefined, classifyError: () => ({ result: "not_accepted" }) };
  const results = await runFaults(
    ({ provider, paymentId }) => stripeRefund(deedbook, provider, careless)({ ...SMALL, payment_id: paymentId }),
    { faults: ["error_after_accept", "pending"], honoursKeys: false },
  );
  expect(results.map(({ problem }) => problem)).toEqual([
    "The provider made 2 refunds.",
    expect.stringContaining("said done"),
  ]);
});

test("when the key would lapse during the retry, the call waits for the status to settle and checks again", async () => {
  const shop = await openShop({ tools: [{ ...REFUND_ENTRY, idempotent_for_s: 60, settle_s: 4 }] });
  shop.provider.failNext("error_before_accept");
  const [impatient, patient] = [200, 10_000].map((patienceMs) => shop.refundWith({ timeoutMs: 100_000, patienceMs }));
  expect([(await impatient(SMALL, TRACE)).status, shop.provider.requests]).toEqual(["unknown", 1]);
  expect(await patient(SMALL, TRACE)).toMatchObject({ status: "done", replayed: false });
});
