import Stripe from "stripe";
import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { settleDueNotices } from "@/lib/server/features/finance/notices";
import { reconcileFile } from "@/lib/server/features/finance/reconcile";
import { setStripeSecret, stripeStatus } from "@/lib/server/features/finance/stripe";
import { casePath } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { startApi } from "../../support/server";
import { julyBooks } from "./books";

await openTestInstall();
const api = await startApi();

const SECRET = `whsec_${"test".repeat(8)}`;
const UNKNOWN = { id: "rf_unknown_1", charge: "pay_unknown", metadata: { action_id: "act_unknown_1" } };

async function connected() {
  const books = await julyBooks();
  await setStripeSecret(books.finance, SECRET);
  let sent = 0;

  async function send(type, fields, { secret = SECRET, timestamp = undefined, workspace = books.workspace.name } = {}) {
    const object = {
      object: "refund",
      amount: 4800,
      currency: "usd",
      created: 1784106060,
      status: "succeeded",
      metadata: {},
      ...fields,
    };
    const payload = JSON.stringify({ id: `evt_${sent++}`, object: "event", type, data: { object } });
    const headers = { "stripe-signature": Stripe.webhooks.generateTestHeaderString({ payload, secret, timestamp }) };
    return (await fetch(`${api.url}/webhooks/stripe/${workspace}`, { method: "POST", headers, body: payload })).status;
  }

  async function after(age) {
    await sql()`update provider_notices set received_at = now() - ${age}::interval, look_at = now() - interval '1 second'
      where workspace_id = ${books.workspace.id}`;
    await settleDueNotices(books.operator);
  }
  return { ...books, send, after, waiting: async () => (await stripeStatus(books.finance)).waiting };
}

test("a webhook settles an unknown action once, however often it comes, and the statement then agrees", async () => {
  const books = await connected();
  expect(await books.send("refund.created", { ...UNKNOWN, status: "pending" })).toBe(200);
  expect((await books.action("act_unknown_1")).state).toBe("unknown");
  const size = await books.logSize();
  await Promise.all(
    ["refund.updated", "refund.updated", "charge.refund.updated"].map((type) => books.send(type, UNKNOWN)),
  );
  await books.send("charge.refunded", {
    id: "ch_1",
    refunds: { data: [{ ...UNKNOWN, amount: 4800, currency: "usd", created: 1784106060, status: "succeeded" }] },
  });
  expect([(await books.action("act_unknown_1")).state, await books.logSize()]).toEqual(["reconciled", size + 1]);
  expect((await reconcileFile(books.finance, casePath("month.csv"))).events).toBe(3);
});

test.each([["succeeded", "failed"], ["failed", "succeeded"], ["failed"], ["succeeded", "canceled", "succeeded"]])(
  "a failure stands in any order: %s, %s",
  async (...statuses) => {
    const books = await connected();
    for (const status of statuses) await books.send("refund.updated", { ...UNKNOWN, status });
    expect(await books.action("act_unknown_1")).toMatchObject({ state: "reversed", effects: [] });
  },
);

test("a failure that comes before the agent's report waits for it", async () => {
  const books = await connected();
  await books.send("refund.failed", { id: "re_late", status: "failed" });
  expect(await books.waiting()).toBe(1);
  await books.record({
    event_type: "tool.attempt.finished",
    action_id: "act_unknown_1",
    attempt_id: "att_01",
    result: "succeeded",
    external_reference: "re_late",
  });
  await books.after("1 minute");
  expect([(await books.action("act_unknown_1")).state, await books.waiting()]).toEqual(["reversed", 0]);
});

test("a second refund by hand opens a case after a grace, and a stranger's refund is forgotten", async () => {
  const books = await connected();
  await books.send("refund.created", { id: "re_by_hand", payment_intent: "pay_plain" });
  await books.send("refund.created", { id: "re_other", charge: "pay_other" });
  expect(await books.cases()).toEqual([]);
  await books.after("6 minutes");
  expect([await books.cases(), await books.waiting()]).toEqual([[["act_plain_1", 4800]], 1]);
  await books.send("refund.failed", { id: "re_by_hand", payment_intent: "pay_plain", status: "failed" });
  await books.after("31 days");
  expect([await books.cases(), await books.waiting()]).toEqual([[], 0]);
});

test("only a fresh signature with this workspace's secret is taken", async () => {
  const [books, other] = await Promise.all([connected(), julyBooks()]);
  const attempts = [
    { secret: `${SECRET}x` },
    { timestamp: 1784106060 },
    { workspace: other.workspace.name },
    { workspace: "nobody" },
  ];
  for (const options of attempts) expect(await books.send("refund.updated", UNKNOWN, options)).toBe(400);
  expect(await books.send("refund.updated", { ...UNKNOWN, amount: "48" })).toBe(400);
  expect(await books.send("customer.created", UNKNOWN)).toBe(200);
  await setStripeSecret(books.finance, null);
  expect(await books.send("refund.updated", UNKNOWN)).toBe(400);
  expect((await books.action("act_unknown_1")).state).toBe("unknown");
});

test("the secret is stored encrypted, and only finance sets it", async () => {
  const books = await connected();
  const [{ value }] =
    await sql()`select value from settings where workspace_id = ${books.workspace.id} and name like 'stripe%'`;
  expect(value + Buffer.from(value, "base64")).not.toContain("whsec_");
  await expect(setStripeSecret(books.finance, "sk_test_123")).rejects.toThrow(/starts with whsec_/);
  await expect(setStripeSecret(await books.person("auditor"), SECRET)).rejects.toMatchObject({ status: 403 });
});
