import { expect, test } from "vitest";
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
