import { expect, test } from "vitest";
import { Random } from "@/bench/random";
import { sql } from "@/db/client";
import { atTime } from "@/lib/server/platform/clock";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { runCli } from "../../support/server";
import { desk, PER_CUSTOMER } from "./desk";

const { env } = await openTestInstall();

/** A limit that every call passes, so that its reason tells the total. */
const telling = (more) => [{ id: "tells", kinds: ["refund"], within_s: 3600, max_amount: { USD: 0 }, ...more }];

const centsIn = ({ reason }) =>
  Math.round(100 * Number(/makes \$([\d,.]+) of/.exec(reason)[1].replaceAll(",", ""))) - 1;

test.each([["agent_version"], ["customer"]])(
  "a large bucket per %s stays exact as its window rolls, and as the past changes",
  { timeout: 120_000 },
  async (dimension) => {
    const random = new Random(7);
    const shop = await desk([]);
    const start = Date.now() + 1000;
    const ran = [];
    let now = start;
    function report(count, at) {
      const fresh = Array.from({ length: count }, (_, n) => {
        const other = random.pick([{}, {}, {}, { tool: "credit" }, { customer_id: "x", agent: { id: "x" } }]);
        return { id: `act_${ran.length + n}`, at: at(), amount: 1 + random.int(900), other };
      });
      ran.push(...fresh);
      const event = (one) => ({
        ...shop.reported(one.id, 0, one.amount, one.other),
        occurred_at: new Date(one.at).toISOString(),
      });
      return atTime(now, () => shop.record(fresh.map(event)));
    }
    async function expectExact() {
      const counted = ran.filter(
        ({ at, other, reversed }) => at > now - 3_600_000 && !reversed && Object.keys(other).length === 0,
      );
      const total = counted.reduce((sum, { amount }) => sum + amount, 0);
      expect(centsIn(await atTime(now, () => shop.propose(1)))).toBe(total);
    }

    // More than one step can read, and half of them in one millisecond.
    await report(2400, () => (random.odds(0.5) ? start - 1_800_000 : start - random.int(4_000_000)));
    const limits = telling({ per: [dimension], shadow: false });
    await shop.apply(limits);
    await expectExact();
    expect(await sql()`select from limit_marks where workspace_id = ${shop.workspace.id}`).toHaveLength(1);

    for (let round = 0; round < 12; round++) {
      now += random.int(500_000);
      await report(random.int(20), () => now - random.int(4_000_000));
      const undone = random.pick(ran);
      undone.reversed = true;
      await atTime(now, () => shop.record([{ event_type: "effect.reversed", action_id: undone.id }]));
      if (round === 2) await rebuild(shop.operator);
      if (round === 4) {
        await shop.apply([]);
        await report(5, () => now - 1000);
        await shop.apply(limits);
      }
      await expectExact();
    }
  },
);

test("erasing a customer resets no total", async () => {
  const { pay, propose, workspace } = await desk([PER_CUSTOMER]);
  await pay(19_000, { conversation_id: "conv_1" });
  const erased = await runCli(["erase", "cus_1", "--reason", "They asked", "--workspace", workspace.name], env);
  expect(erased.code, erased.stderr).toBe(0);
  expect((await propose(2000)).reason).toContain("$210 of $200");
});
