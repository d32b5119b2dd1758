import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { erase } from "@/lib/server/features/privacy/erase";
import { applyRetention } from "@/lib/server/features/privacy/expiry";
import { setRetention } from "@/lib/server/features/two-person/kinds/retention";
import { atTime } from "@/lib/server/platform/clock";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { ROWS_A_COMMIT } from "@/lib/server/runtime/rebuild/mend";
import { openTestInstall } from "../../support/install";
import { desk, later } from "../limits/desk";
import { damage, expectAsReplayed, rebuildAround, scratchOf, tablesOf } from "./support";

await openTestInstall();

const reason = "Ticket 4411";
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

test("a twin and a way round a denial are held at every step", async () => {
  const shop = await desk([], { rules: [{ id: "large", when: "input.amount > 5000", then: "require_approval" }] });
  await shop.record(times(600, (n) => shop.reported(`a${n}`, 60, 100)));
  await shop.pay(1500, { on: "pay_twin" });
  const denied = { on: "pay_denied", conversation_id: "conv_1" };
  await shop.decide(await shop.propose(9000, denied), { decision: "denied" });
  await damage(shop, "update actions set tool = 'forged' where OURS", "update filings set ends = ends + 1 where OURS");

  const states = [];
  await rebuild(shop.operator, async () => {
    for (const held of [
      await shop.propose(1500, { on: "pay_twin" }),
      await shop.propose(states.length + 1, { ...denied, tool: "credit" }),
    ])
      states.push(held.state);
  });
  expect(states.length).toBeGreaterThan(12);
  expect(new Set(states)).toEqual(new Set(["awaiting_approval"]));
});

/** Refunds of a cent each, in one bucket of a limit whose reason tells the total. Half are ten minutes from leaving it. */
async function largeBucket() {
  const shop = await desk([
    { id: "tells", kinds: ["refund"], per: ["customer"], within_s: 3600, max_amount: { USD: 0 } },
  ]);
  const half = 3 * ROWS_A_COMMIT;
  await shop.record([
    ...times(half, (n) => shop.reported(`old${n}`, 3000, 1)),
    ...times(half, (n) => shop.reported(`new${n}`, 60, 1)),
  ]);
  async function total() {
    const { reason } = await shop.propose(1);
    return Math.round(100 * Number(/makes \$([\d.]+) of/.exec(reason)[1])) - 1;
  }
  return { ...shop, half, total };
}

test("a total that is right, though its actions are missing, never falls", async () => {
  const shop = await largeBucket();
  expect(await shop.total()).toBe(2 * shop.half);
  await damage(shop, "delete from actions where OURS");
  const totals = [];
  await rebuild(shop.operator, async () => totals.push(await shop.total()));
  expect(Math.min(...totals)).toBe(2 * shop.half);
  expect(await shop.total()).toBe(2 * shop.half);
});

test("actions that a total never counted are not taken off it when they leave its window", async () => {
  const shop = await largeBucket();
  await damage(shop, "delete from actions where OURS and action_id like 'old%'", "delete from limit_marks where OURS");
  expect(await shop.total()).toBe(shop.half);
  const [mark] = await sql()`select from_at from limit_marks where workspace_id = ${shop.workspace.id}`;
  expect(mark).toBeDefined();
  const totals = [];
  await rebuild(shop.operator, async (stage, done) => {
    if (stage === "mending" && done > 0) totals.push(await later(900, shop.total));
  });
  expect(totals.length).toBeGreaterThan(1);
  expect(Math.min(...totals)).toBe(shop.half);
  expect(await later(900, shop.total)).toBe(shop.half);
});

test("a wrong mark is dropped, though every action is right", async () => {
  const shop = await largeBucket();
  await shop.total();
  await damage(shop, `update limit_marks set total = '{"count": 1, "amounts": {"USD": 1}}' where OURS`);
  expect(await shop.total()).toBe(1);
  await rebuild(shop.operator);
  expect(await shop.total()).toBe(2 * shop.half);
});

/** One customer's ids are in the first page of the log and in the last, and were recorded long ago. */
async function shopWithAda() {
  const shop = await desk([]);
  const ada = (n) =>
    shop.reported(`ada_act_${n}`, 60, 100, {
      ...{ customer_id: "ada_cus", on: `ada_pay_${n}` },
      ...{ trace_id: `ada_tr_${n}`, conversation_id: `ada_conv_${n}` },
    });
  const longAgo = (events) => atTime(Date.now() - 100 * 86_400_000, () => shop.record(events));
  await longAgo([ada(1), ...times(600, (n) => shop.reported(`a${n}`, 60, 100)), ada(2)]);
  await shop.record([shop.reported("kept", 60, 100)]);
  return shop;
}

const REMOVALS = {
  erasure: (shop) => erase(shop.operator, { who: "ada_cus", reason }),
  async retention(shop) {
    await setRetention(shop.operator, { evidence_days: 30, detail_days: 30 }, reason);
    await applyRetention(shop.operator);
  },
};

test.each([
  ["erasure", "replaying"],
  ["erasure", "mending"],
  ["retention", "replaying"],
  ["retention", "mending"],
])("what %s removes while a rebuild is %s leaves its copy too, and does not come back", async (removal, stage) => {
  const shop = await shopWithAda();
  await damage(
    shop,
    "update actions set attempts = 9 where OURS",
    "update traces set model = 'x' where OURS",
    "update conversations set agent_id = 'x' where OURS",
  );
  await rebuildAround(shop, stage, async () => {
    for (const id of ["act_1", "pay_1", "tr_1", "conv_1", "cus"]) expect(await scratchOf(shop)).toContain(`ada_${id}`);
    await REMOVALS[removal](shop);
    expect(await scratchOf(shop)).not.toMatch(/ada_(act|pay|tr|conv|cus)/);
  });
  const text = JSON.stringify(await tablesOf(shop));
  expect(text).not.toMatch(/ada_(act|pay|tr|conv|cus)/);
  expect(text).toContain("kept");
  await expectAsReplayed(shop);
});
