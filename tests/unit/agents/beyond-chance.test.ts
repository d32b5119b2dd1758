import fc from "fast-check";
import { expect, test } from "vitest";
import { evidenceOfWorse, FALSE_ALARMS, WORSE_BY } from "@/lib/domain/beyond-chance";
import { HARMS, inReleaseOrder, newVerdicts, worseIn } from "@/lib/domain/releases";
import { alarmsIn } from "./simulate";

// The manual's figures are those of `RUNS=2000 npx vitest run tests/unit/agents`.
const RUNS = Number(process.env.RUNS ?? 200);

const share = fc.integer({ min: 1, max: 300 }).chain((of) => fc.record({ of: fc.constant(of), count: fc.nat(of) }));

test("the evidence is what a step-by-step forecast and a search of every innocent pair of rates give", () => {
  const forecast = ({ count, of }) => {
    let log = 0;
    for (let seen = 0; seen < of; seen++) log += Math.log(((seen < count ? seen : seen - count) + 0.5) / (seen + 1));
    return log;
  };
  const likelihood = ({ count, of }, rate) =>
    (count && count * Math.log(rate)) + (of - count && (of - count) * Math.log(1 - rate));
  const property = fc.property(share, share, (newer, older) => {
    let best = -Infinity;
    for (let step = 0; step <= 20_000; step++) {
      const rate = step / 20_000;
      const newerRate = Math.min(newer.count / newer.of, WORSE_BY * rate);
      best = Math.max(best, likelihood(newer, newerRate) + likelihood(older, rate));
    }
    const [searched, evidence] = [forecast(newer) + forecast(older) - best, evidenceOfWorse(newer, older)];
    if (evidence === -Infinity) expect(searched).toBeLessThan(0);
    else expect(evidence).toBeCloseTo(searched, 1);
  });
  fc.assert(property, { seed: 17, numRuns: 200 });
});

test("no actions are no evidence, and neither is a small difference among millions", () => {
  const many = (count) => ({ count, of: 10_000_000 });
  expect(evidenceOfWorse({ count: 0, of: 0 }, many(5))).toBe(-Infinity);
  expect(evidenceOfWorse(many(5), { count: 0, of: 0 })).toBe(-Infinity);
  expect(evidenceOfWorse(many(140_000), many(100_000))).toBe(-Infinity);
  expect(evidenceOfWorse(many(160_000), many(100_000))).toBeGreaterThan(50);
});

function measured(name, world) {
  const alarms = alarmsIn(RUNS, world).sort((a, b) => a - b);
  const median = alarms[RUNS / 2];
  if (process.env.RUNS) console.log(`${name}: ${alarms.length} of ${RUNS} called out; half by ${median} changes`);
  return { share: alarms.length / RUNS, median };
}

test.each([
  ["the same rates", {}],
  ["every rate at the very edge of what is allowed", { times: WORSE_BY }],
  ["the same rates, on days from half to twice as bad", { swing: 2 }],
])("ten measures and 200 looks do not cry wolf with %s", { timeout: 60_000 }, (name, world) => {
  expect(measured(name, world).share).toBeLessThanOrEqual(FALSE_ALARMS);
});

test("the usual test at 5% would, in the same simulation", { timeout: 60_000 }, () => {
  const zScore = (a, b) => {
    const pooled = (a.count + b.count) / (a.of + b.of);
    return (a.count / a.of - b.count / b.of) / Math.sqrt(pooled * (1 - pooled) * (1 / a.of + 1 / b.of));
  };
  const isWorse = (newer, older) => HARMS.some((harm) => zScore(newer[harm], older[harm]) > 1.645);
  expect(measured("z-test", { isWorse }).share).toBeGreaterThan(0.5);
});

test.each([
  [3, 1000],
  [5, 200],
  [10, 50],
])(
  "one rate that grows %i times is mostly found, half the time within %i changes",
  { timeout: 60_000 },
  (times, changes) => {
    const { share, median } = measured(`${times} times`, { times, onlyOne: true });
    expect(share).toBeGreaterThan(0.8);
    expect(median).toBeLessThanOrEqual(changes);
  },
);

const failing = (count, of) =>
  Object.fromEntries(HARMS.map((harm) => [harm, { count: harm === "failed" ? count : 0, of }]));

test("what is called out stays so while the evidence only wavers", () => {
  const [older, wavering] = [failing(5, 200), failing(15, 60)];
  expect(worseIn(wavering, older)).toEqual([]);
  expect(worseIn(wavering, older, ["failed"])).toHaveLength(1);
  expect(worseIn(failing(15, 600), older, ["failed"])).toEqual([]);
});

test("a version that barely ran does not hide the next", () => {
  const versions = [failing(1, 200), failing(0, 2), failing(40, 80)].map((shares, place) => ({
    agent: "bot",
    version: `${place}`,
    shares,
  }));
  expect(newVerdicts(versions)).toMatchObject([{ version: "2", baseline: "0", worse: [{ rate: "failed" }] }]);
});

test("versions go by their first day, then by their last, then by number", () => {
  const seen = (version, first, last) => ({
    agent: "bot",
    version,
    firstDay: `2026-07-0${first}`,
    lastDay: `2026-07-0${last}`,
  });
  const releases = [seen("1.10", 3, 3), seen("a1", 2, 4), seen("1.9", 3, 3), seen("ff", 2, 2), seen("9", 1, 9)];
  expect(inReleaseOrder(releases).map(({ version }) => version)).toEqual(["9", "ff", "a1", "1.9", "1.10"]);
});
