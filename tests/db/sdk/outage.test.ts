import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withContext } from "@/sdk/src";
import { LARGE, openShop, REFUND, SMALL } from "./shop";

const parcels = ({ spoolDir }) => readdirSync(spoolDir).filter((name) => name.startsWith("parcel"));
const always = () => true;
const never = () => false;

test("while Deedbook is down a change is blocked and a read runs, even in a process that starts then", async () => {
  const shop = await openShop();
  await shop.deedbook.catalogued("get_order");
  shop.network.refuses = always;
  const fresh = shop.client();
  expect(await shop.refundWith({}, fresh)(SMALL)).toMatchObject({ status: "blocked" });
  expect(await fresh.guard("uncatalogued", () => 1)({})).toMatchObject({ status: "blocked" });
  expect(await fresh.guard("get_order", () => 1, { whenDown: "block" })({})).toMatchObject({ status: "blocked" });
  expect(await fresh.guard("get_order", () => "an order")({})).toMatchObject({ status: "done", output: "an order" });
  expect(shop.provider.requests).toBe(0);

  await fresh.flush();
  shop.network.refuses = never;
  await fresh.flush();
  expect((await shop.read("/actions")).items).toMatchObject([{ tool: "get_order", state: "completed", gated: false }]);
});

test("whenDown: run never overrules what the gate has said", async () => {
  const shop = await openShop();
  const refund = shop.refundWith({ whenDown: "run", waitMs: 300 });
  shop.network.refuses = (url) => url.includes("wait=");
  const { status, action_id } = await refund(LARGE);
  shop.network.refuses = always;
  expect([status, (await refund.resume(action_id, LARGE)).status]).toEqual(["pending", "blocked"]);
  expect(await refund(SMALL)).toMatchObject({ status: "done" });
  expect(shop.paid()).toEqual([1200]);
});

test("a result that cannot be reported is returned, and the next process sends the report", async () => {
  const shop = await openShop();
  shop.network.refuses = (url) => url.endsWith("/finish");
  const outcome = await shop.refund(SMALL, { trace_id: "tr_1" });
  expect(outcome).toMatchObject({ status: "done", output: { amount: 1200 } });
  expect(parcels(shop)).toHaveLength(1);

  shop.network.refuses = never;
  const again = await shop.refundWith({}, shop.client())(SMALL, { trace_id: "tr_1" });
  expect(again).toMatchObject({ status: "done", replayed: true, reference: outcome.reference });
  expect([parcels(shop), shop.provider.requests]).toEqual([[], 1]);
});

test("with no writable spool the report waits in memory", async () => {
  const shop = await openShop();
  writeFileSync(join(shop.spoolDir, "file"), "");
  const client = shop.client({ spoolDir: join(shop.spoolDir, "file", "spool") });
  shop.network.refuses = (url) => url.endsWith("/finish");
  const { status, action_id } = await shop.refundWith({}, client)(SMALL);
  expect([status, shop.warnings]).toEqual(["done", [expect.stringContaining("in memory only")]]);
  shop.network.refuses = never;
  await client.flush();
  expect((await client.action(action_id)).state).toBe("completed");
});

test("losing the first reply to every request makes one action, one attempt and one refund", async () => {
  const shop = await openShop();
  const seen = new Set();
  shop.network.losesReply = (url) => !seen.has(url) && seen.add(url);
  expect(await shop.refund(SMALL)).toMatchObject({ status: "done", replayed: false });
  expect((await shop.read("/actions")).items).toMatchObject([{ attempts: [{ result: "succeeded" }] }]);
  expect(shop.provider.requests).toBe(1);
});

test.each([
  ["circular", (output) => Object.assign(output, { self: output })],
  ["huge", (output) => Object.assign(output, { pdf: "x".repeat(2_000_000) })],
  ["full of odd values", (output) => Object.assign(output, { big: 2n ** 70n, text: "a\0b\ud800", unsafe: 1e21 })],
])("an output that is %s is returned whole, and its reference recorded", async (_, spoil) => {
  const shop = await openShop();
  const output = spoil({ id: "re_1" });
  const outcome = await shop.deedbook.guard(REFUND, () => output)(SMALL);
  expect([outcome.status, outcome.reference, outcome.output === output]).toEqual(["done", "re_1", true]);
});

test("a wrong key is an error before anything runs", async () => {
  const shop = await openShop();
  await expect(shop.refundWith({}, shop.client({ key: "wrong" }))(SMALL)).rejects.toMatchObject({ status: 401 });
  expect(shop.provider.requests).toBe(0);
});

test("observe mode stops nothing, and the record shows the double refund", async () => {
  const shop = await openShop();
  const client = shop.client({ mode: "observe" });
  const refund = shop.refundWith({}, client);
  shop.provider.failNext("error_after_accept");
  const outcomes = await withContext({ conversation_id: "conv_1" }, async () => [
    await refund(LARGE),
    await refund(LARGE),
  ]);
  expect(outcomes).toMatchObject([{ status: "unknown" }, { status: "done" }]);
  expect(shop.paid()).toEqual([4800, 4800]);
  await client.flush();
  const kinds = (await shop.read("/findings")).items.map(({ kind }) => kind);
  expect(kinds).toEqual(expect.arrayContaining(["blind_retry", "missing_approval", "unresolved_unknown"]));
  expect(shop.warnings).toEqual([]);
});

test("observe() changes nothing, even if Deedbook has never answered, and still sends no secret", async () => {
  const shop = await openShop();
  shop.network.refuses = always;
  const failure = new Error("declined");
  const input = { ...SMALL, password: "well-known", signing_phrase: "catalogued" };
  expect(await shop.deedbook.observe(REFUND, (given) => given === input)(input)).toBe(true);
  await expect(shop.deedbook.observe(REFUND, () => Promise.reject(failure))(LARGE)).rejects.toBe(failure);
  await shop.deedbook.flush();
  expect(
    parcels(shop)
      .map((name) => readFileSync(join(shop.spoolDir, name), "utf8"))
      .join(),
  ).not.toContain("well-known");

  shop.network.refuses = never;
  await shop.client().flush();
  expect((await shop.read("/actions")).items.map(({ state }) => state).sort()).toEqual(["completed", "unknown"]);
  expect(shop.network.sent.join()).not.toMatch(/well-known|catalogued/);
});

test("a grant that never arrives is given back, so that the next call need not wait for a review", async () => {
  const shop = await openShop();
  shop.network.losesReply = (url) => url.endsWith("/attempts");
  expect(await shop.refund(SMALL, { trace_id: "tr_1" })).toMatchObject({ status: "blocked" });
  shop.network.losesReply = never;
  expect(await shop.refund(SMALL, { trace_id: "tr_1" })).toMatchObject({ status: "done", replayed: false });
  expect((await shop.events("tool.attempt.finished")).map(({ result }) => result)).toEqual([
    "not_accepted",
    "succeeded",
  ]);
});
