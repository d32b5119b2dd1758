import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withContext } from "@/sdk/src";
import { until } from "../../support/server";
import { api, openShop, REFUND, REFUND_ENTRY, SMALL } from "./shop";

const parcels = ({ spoolDir }) =>
  readdirSync(spoolDir)
    .filter((name) => name.startsWith("parcel"))
    .map((name) => readFileSync(join(spoolDir, name), "utf8"));

const say = (client, conversation_id, text) => withContext({ conversation_id }, () => client.message("customer", text));
const lookUp = (client, conversation_id, output) => client.observe("get_order", () => output)({}, { conversation_id });

async function duringOutage(shop, client, work) {
  shop.network.refuses = () => true;
  await work();
  await client.flush();
  shop.network.refuses = () => false;
}

/** A client whose requests that speak of `text` get no further until they are released. */
function clientHolding(shop, text) {
  let release = (_?) => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const held = [];
  async function holding(url, request) {
    if (request.body?.includes(text)) await (held.push(url) && released);
    return fetch(url, request);
  }
  return { client: shop.client({ fetch: holding, timeoutMs: 50_000 }), held, release };
}

const typesIn = async (shop, conversation) =>
  (await shop.read(`/events?order=asc&conversation_id=${conversation}`)).items.map((event) => event.event_type);

test("a call sends what its conversation left in the spool, and waits for nobody else's", async () => {
  const shop = await openShop();
  await shop.deedbook.catalogued("get_order");
  await duringOutage(shop, shop.deedbook, async () => {
    for (let n = 0; n < 100; n++) {
      say(shop.deedbook, `other_${n}`, "backlog");
      if (n === 50) await lookUp(shop.deedbook, "mine", { id: "order_1" });
    }
  });
  const { client, held, release } = clientHolding(shop, "backlog");
  expect(await shop.refundWith({}, client)(SMALL, { conversation_id: "mine" })).toMatchObject({ status: "done" });
  expect((await typesIn(shop, "mine")).slice(0, 4)).toEqual([
    "action.proposed",
    "tool.attempt.started",
    "tool.attempt.finished",
    "action.proposed",
  ]);

  await until("the backlog to be on its way", () => held.length > 0);
  release();
  await client.flush();
  expect([(await shop.events("message.recorded")).length, held.length, parcels(shop)]).toEqual([100, 1, []]);
  expect(await shop.events("tool.attempt.finished")).toHaveLength(2);
});

test("a result that is on its way in a slow batch is in the log before the next proposal", async () => {
  const shop = await openShop();
  const { client, held, release } = clientHolding(shop, "backlog");
  say(client, "other", "backlog");
  await lookUp(client, "mine", { id: "order_1" });
  await until("the batch to be on its way", () => held.length > 0);
  await shop.refundWith({}, client)(SMALL, { conversation_id: "mine" });
  expect((await typesIn(shop, "mine")).indexOf("tool.attempt.finished")).toBe(2);
  release();
  await client.flush();
  expect(shop.warnings).toEqual([]);
});

test("a rule sees the read that an earlier process could only spool", async () => {
  const facts = { order: { from: ["get_order"] } };
  const rules = [{ id: "look-first", when: "!has(facts.order)", then: "deny" }, ...REFUND_ENTRY.rules];
  const shop = await openShop({
    tools: [
      { ...REFUND_ENTRY, facts, rules },
      { tool: "get_order", kind: "read", review_mode: "sample" },
    ],
  });
  await duringOutage(shop, shop.deedbook, () => lookUp(shop.deedbook, "mine", { id: "order_1" }));
  expect(await shop.refundWith({}, shop.client())(SMALL, { conversation_id: "mine" })).toMatchObject({
    status: "done",
  });
});

test("a change is not proposed while a result of its conversation cannot be sent", async () => {
  const shop = await openShop();
  shop.network.refuses = (url) => url.endsWith("/events");
  await lookUp(shop.deedbook, "mine", { id: "order_1" });
  expect(await shop.refund(SMALL, { conversation_id: "mine" })).toMatchObject({ status: "blocked" });
  await shop.deedbook.guard("get_order", () => "an order")({}, { conversation_id: "mine" });
  expect(await shop.refund(SMALL, { conversation_id: "other" })).toMatchObject({ status: "done" });
  expect((await shop.read("/actions")).items.map(({ gated }) => gated)).toEqual([true, true]);
});

test("a late report is found by its action's id, from any conversation", async () => {
  const shop = await openShop();
  shop.network.refuses = (url) => url.endsWith("/finish");
  const { action_id } = await shop.refund(SMALL, { conversation_id: "mine" });
  shop.network.refuses = () => false;
  expect((await shop.client().receipt(action_id)).external_reference).toBe(shop.provider.refunds[0].id);
});

test("a full spool refuses further events and says how many, but still keeps a gated call's result", async () => {
  const shop = await openShop();
  const client = shop.client({ spoolMb: 0.1 });
  const refund = client.guard(REFUND, async () => {
    shop.network.refuses = () => true;
    for (let n = 0; n < 120; n++) say(client, `conversation_${n}`, "word ".repeat(400));
    await client.flush();
    return { id: "re_1", lines: "word ".repeat(10_000) };
  });
  const { action_id } = await refund(SMALL);
  const kept = parcels(shop).filter((text) => text.includes("message.recorded"));
  expect(kept.join("").length).toBeLessThanOrEqual(0.1 * 2 ** 20);

  shop.network.refuses = () => false;
  await client.flush();
  const recorded = (await shop.events("message.recorded")).length;
  expect(recorded).toBeGreaterThan(30);
  expect(shop.warnings).toContainEqual(expect.stringContaining(`is full, so ${120 - recorded} of the latest events`));
  expect((await client.action(action_id)).state).toBe("completed");
});

test.each([
  ["the same key sends the whole call", false, { minor: 1200, currency: "USD" }],
  ["another key sends that it ran", true, null],
])("a spool written before the catalogue was ever seen holds no credential, and %s", async (_, rotated, amount) => {
  const shop = await openShop();
  const input = { ...SMALL, signing_phrase: "purple monkey" };
  await duringOutage(shop, shop.deedbook, () => shop.deedbook.observe(REFUND, () => ({ id: "re_1" }))(input));
  expect(parcels(shop)).toEqual([expect.not.stringContaining("purple monkey")]);

  await shop.client(rotated ? { key: await shop.newKey() } : {}).flush();
  expect((await shop.read("/actions")).items).toMatchObject([{ state: "completed", amount }]);
  expect(shop.network.sent.join()).not.toContain("purple monkey");
});

test("parcels that release 0.2.0 left are sent", async () => {
  const shop = await openShop();
  const event = { event_type: "action.proposed", ...REFUND, input: { ...SMALL, signing_phrase: "purple monkey" } };
  const parcel = { events: [{ ...event, event_id: "ev_1", action_id: "act_1" }], provisional: true };
  writeFileSync(join(shop.spoolDir, "parcel-1790000000000_0123456789abcdef01234567.json"), JSON.stringify(parcel));
  await shop.deedbook.flush();
  expect([(await api.get(shop.key, "/actions/act_1")).status, parcels(shop)]).toEqual([200, []]);
  expect(shop.network.sent.join()).not.toContain("purple monkey");
});
