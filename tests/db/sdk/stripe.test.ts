import { expect, test } from "vitest";
import { stripeRefund } from "@/cli/drills/refunds";
import { api, openShop, REFUND_ENTRY, SMALL } from "./shop";

const TRACE = { trace_id: "tr_1" };

const openStripe = (entry = {}) =>
  openShop({ honoursKeys: true, tools: [{ ...REFUND_ENTRY, idempotent_for_s: 86_400, ...entry }] });
const receiptStatus = async (shop, id) => (await api.post(shop.key, `/actions/${id}/receipt`, {})).status;

/** The refund is made and its reply lost. A person then says, wrongly, that it did not happen. */
async function loseReply(shop) {
  shop.provider.failNext("timeout_after_accept");
  const { action_id } = await shop.refundWith({ check: undefined, timeoutMs: 500 })(SMALL, TRACE);
  const resolution = { resolution: "did_not_happen", reason: "Not in the dashboard" };
  await api.post(shop.approver.token, `/actions/${action_id}/resolution`, resolution);
  return action_id;
}

test("a replayed success is believed once the refund has been read again", async () => {
  const shop = await openStripe();
  await loseReply(shop);
  expect(await shop.refund(SMALL, TRACE)).toMatchObject({ status: "done", reference: shop.provider.refunds[0].id });
  expect(shop.paid()).toEqual([1200]);
});

test("a replayed success of a refund that has since failed gets no receipt", async () => {
  const shop = await openStripe();
  const id = await loseReply(shop);
  shop.provider.refunds[0].status = "failed";
  expect(await shop.refund(SMALL, TRACE)).toMatchObject({ status: "failed", retryable: false });
  expect([await receiptStatus(shop, id), shop.paid()]).toEqual([409, []]);
});

test("a replayed success that cannot be checked is unknown", async () => {
  const shop = await openStripe();
  const id = await loseReply(shop);
  shop.provider.lookupsFail = true;
  expect([(await shop.refund(SMALL, TRACE)).status, await receiptStatus(shop, id)]).toEqual(["unknown", 409]);
});

test("a saved 500 is never escaped with a new key", async () => {
  const shop = await openStripe();
  shop.provider.refusal = { status: 500, message: "Something went wrong on our end." };
  await shop.refundWith({ maxAttempts: 1 })(SMALL, TRACE);
  shop.provider.refusal = undefined;
  await shop.refund(SMALL, TRACE);
  const results = (await shop.events("tool.attempt.finished")).map(({ result }) => result);
  expect([results, shop.paid()]).toEqual([Array(4).fill("timeout_unknown"), []]);
});

const keysSent = async (shop) => (await shop.events("tool.attempt.started")).map((event) => event.idempotency_key);
/** For each attempt, the first attempt that carried its key. */
const keyPattern = async (shop) => (await keysSent(shop)).map((key, _, keys) => keys.indexOf(key));

test("each reopening after a saved 400 takes a new key, and the refund is paid once its cause is gone", async () => {
  const shop = await openStripe();
  shop.provider.refusal = { status: 400, message: "The charge is disputed." };
  const { action_id } = await shop.refund(SMALL, TRACE);
  await shop.deedbook.reopen(action_id);
  expect(await shop.refund(SMALL, TRACE)).toMatchObject({ status: "failed" });
  shop.provider.refusal = undefined;
  await shop.deedbook.reopen(action_id);
  shop.provider.failNext("error_before_accept");
  expect([(await shop.refund(SMALL, TRACE)).status, shop.paid()]).toEqual(["done", [1200]]);
  expect(await keyPattern(shop)).toEqual([0, 1, 2, 2]);
});

/** The reply is lost, the refund then fails, a check learns that, and the action is reopened. */
async function reopenFailedRefund(shop) {
  shop.provider.failNext("timeout_after_accept");
  const { action_id } = await shop.refundWith({ check: undefined, timeoutMs: 500 })(SMALL, TRACE);
  shop.provider.refunds[0].status = "failed";
  expect((await shop.refund(SMALL, TRACE)).status).toBe("failed");
  await shop.deedbook.reopen(action_id);
  return action_id;
}

test("a lost refund that failed is paid after reopening, and the receipt names the one that was paid", async () => {
  const shop = await openStripe();
  const id = await reopenFailedRefund(shop);
  await shop.refund(SMALL, TRACE);
  expect([(await shop.deedbook.receipt(id)).external_reference, shop.paid()]).toEqual([
    shop.provider.refunds[0].id,
    [1200],
  ]);
});

test("the refund that failed before reopening is not taken for the answer to a later attempt", async () => {
  const shop = await openStripe();
  await reopenFailedRefund(shop);
  shop.provider.failNext("error_before_accept");
  expect([(await shop.refund(SMALL, TRACE)).status, await keyPattern(shop)]).toEqual(["done", [0, 1, 1]]);
});

test("neither 'did not happen' nor not_found takes a new key", async () => {
  const shop = await openStripe();
  await loseReply(shop);
  shop.provider.failNext("error_before_accept");
  await shop.refundWith({ check: () => ({ status: "not_found" }) })(SMALL, TRACE);
  expect([await keyPattern(shop), shop.paid()]).toEqual([[0, 0, 0], [1200]]);
});

test("a new key waits until the attempt that only the old one made safe has been checked again", async () => {
  const shop = await openStripe({ settle_s: 60 });
  shop.provider.failNext("error_before_accept");
  shop.provider.refusal = { status: 400, message: "The charge is disputed." };
  const { action_id, status } = await shop.refund(SMALL, TRACE);
  shop.provider.refusal = undefined;
  expect([status, (await shop.deedbook.reopen(action_id)).next]).toEqual(["failed", "check_status"]);
  expect([(await shop.refund(SMALL, TRACE)).status, shop.provider.requests]).toEqual(["unknown", 2]);

  await shop.apply([{ ...REFUND_ENTRY, idempotent_for_s: 86_400, settle_s: 0 }]);
  expect([(await shop.refund(SMALL, TRACE)).status, await keyPattern(shop)]).toEqual(["done", [0, 0, 2]]);
});

test("a refused API key after an unclear attempt does not give up that attempt's idempotency key", async () => {
  const shop = await openStripe();
  const id = await loseReply(shop);
  const stale = stripeRefund(shop.deedbook, { apiKey: "sk_test_revoked", stripeConfig: shop.provider.stripeConfig });
  expect((await stale(SMALL, TRACE)).status).toBe("failed");
  await shop.deedbook.reopen(id);
  expect([(await shop.refund(SMALL, TRACE)).status, shop.paid()]).toEqual(["done", [1200]]);
});
