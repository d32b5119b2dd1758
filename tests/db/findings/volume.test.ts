import fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR_MS } from "@/lib/domain/durations";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { listFindings } from "@/lib/server/features/findings/list";
import { resolveFinding } from "@/lib/server/features/findings/work";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { caseJson } from "../../support/cases";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { shopWithTools } from "../../support/shop";

await openTestInstall();

const START = Date.parse("2026-07-01T00:00:00Z");

const credits = (hour, count, { amount = 1000, ...more } = {}) =>
  Array.from({ length: count }, (_, minute) => {
    const id = `credit_${hour}_${minute}`;
    const occurred_at = new Date(START + hour * HOUR_MS + minute * 60_000).toISOString();
    return call(id, "wallet.issue_credit", { account: id, amount, currency: "USD" }, { occurred_at, ...more });
  });

async function shop(...batches) {
  const { operator } = await shopWithTools();
  for (const batch of batches) expect((await recordEvents(operator, batch)).rejected).toEqual([]);
  return operator;
}

const anomalies = async (caller, status = "open") =>
  (await listFindings(caller, { kind: "anomaly", status })).items.map(({ action, happened }) => [
    action.actionId,
    happened,
  ]);

test("an hour far above its past week is one finding, on that hour's first action", async () => {
  expect(await anomalies(await shop(credits(0, 1), credits(100, 2), credits(200, 12)))).toEqual([
    ["credit_200_0", "This tool moved $120.00 in one hour. Its busiest hour of the week before moved $20.00."],
  ]);
});

test("nothing is raised before the tool has a week, until older calls arrive", async () => {
  const caller = await shop(credits(400, 1), credits(500, 12));
  expect(await anomalies(caller)).toEqual([]);
  await recordEvents(caller, credits(0, 1));
  expect(await anomalies(caller)).toHaveLength(1);
});

test("late calls that make the hour ordinary clear it", async () => {
  const caller = await shop(credits(0, 1), credits(200, 12));
  await recordEvents(caller, credits(150, 4));
  expect([(await anomalies(caller)).length, (await anomalies(caller, "cleared")).length]).toEqual([0, 1]);
});

test("calls with no recorded time are no spike, and absurd amounts fail nothing", async () => {
  const huge = credits(1, 1100, { amount: Number.MAX_SAFE_INTEGER, occurred_at: new Date(START).toISOString() });
  expect(await anomalies(await shop(huge, credits(200, 30, { occurred_at: undefined })))).toEqual([]);
});

test("a catalogue that comes after the calls finds the spike too, and a rebuild keeps its outcome", async () => {
  const { operator } = await newWorkspace();
  await recordEvents(operator, [...credits(0, 1), ...credits(200, 12)]);
  await applyCatalogue(operator, caseJson("tools.json"));
  const [{ id }] = (await listFindings(operator)).items;
  const resolved = await resolveFinding(operator, id, { outcome: "not_a_fault", note: "A promotion." });
  await rebuild(operator);
  expect((await listFindings(operator)).items).toEqual([resolved]);
});

test("any order, batching and repetition gives the same anomalies", async () => {
  const events = [
    [0, 1],
    [300, 2],
    [310, 11],
    [330, 12],
    [700, 10],
    [701, 1],
  ].flatMap(([hour, count]) => credits(hour, count));
  const expected = await anomalies(await shop(events));
  expect(expected.map(([id]) => id)).toEqual(["credit_700_0", "credit_310_0"]);
  const shuffled = fc.shuffledSubarray([...events, ...events.slice(5, 15)], { minLength: events.length + 10 });
  await fc.assert(
    fc.asyncProperty(shuffled, fc.integer({ min: 1, max: 12 }), async (order, size) => {
      const batches = Array.from({ length: Math.ceil(order.length / size) }, (_, index) =>
        order.slice(index * size, (index + 1) * size),
      );
      expect(await anomalies(await shop(...batches))).toEqual(expected);
    }),
    { seed: 4, numRuns: 12 },
  );
});
