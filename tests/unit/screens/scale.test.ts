import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { labelsOf, makeScale } from "@/lib/domain/story/scale";

const HOUR = 3_600_000;
const moment = (time) => ({ from: time, to: time });

const anySpans = fc.array(
  fc
    .tuple(
      fc.nat(400),
      fc.constantFrom(1, 1000, HOUR),
      fc.nat(60_000),
      fc.option(fc.constant("waiting"), { nil: undefined }),
    )
    .map(([start, unit, length, wait]) => ({ from: start * unit, to: start * unit + length, wait })),
  { minLength: 1, maxLength: 30 },
);
const holds = (check) => fc.assert(fc.property(anySpans, check), { seed: 7, numRuns: 300 });

describe("the time axis", () => {
  test("is linear when nothing is idle", () => {
    const { x, breaks } = makeScale([moment(0), { from: 1000, to: 4000 }]);
    expect([x(0), x(1000), x(4000)]).toEqual([0, 25, 100]);
    expect(breaks).toEqual([]);
  });

  test("keeps a 40 ms call wide beside a 3 h wait, and says what was waited for", () => {
    const call = { from: 3 * HOUR, to: 3 * HOUR + 40 };
    const { x, breaks } = makeScale([{ from: 0, to: 3 * HOUR, wait: "waiting for approval" }, call]);
    expect(x(call.to) - x(call.from)).toBeCloseTo(95);
    expect(labelsOf(breaks, 50).map(({ text }) => text)).toEqual(["3 h waiting for approval"]);
  });

  test("does not collapse the time in which a slow call ran", () => {
    expect(makeScale([{ from: 0, to: HOUR }, moment(HOUR / 2)]).breaks).toEqual([]);
  });

  test("spreads moments that have only idle time between them", () => {
    const { x } = makeScale([moment(0), moment(HOUR), moment(100 * HOUR)]);
    expect([x(0), x(HOUR), x(100 * HOUR)]).toEqual([0, 50, 100]);
  });

  test("puts a single moment, or none, at the start", () => {
    expect(makeScale([moment(5)]).x(5)).toBe(0);
    expect(makeScale([])).toMatchObject({ breaks: [], totalMs: 0 });
  });

  test("keeps every time in order, from 0 to 100", () => {
    holds((spans) => {
      const { x, totalMs } = makeScale(spans);
      const places = spans
        .flatMap(({ from, to }) => [from, to])
        .sort((a, b) => a - b)
        .map(x);
      expect(places).toEqual(places.toSorted((a, b) => a - b));
      expect(places[0]).toBe(0);
      expect(places.at(-1)).toBeCloseTo(totalMs > 0 ? 100 : 0);
    });
  });

  test("labels stay on the axis and clear of each other", () => {
    holds((spans) => {
      let reached = 0;
      for (const { left, width } of labelsOf(makeScale(spans).breaks, 50).sort((a, b) => a.left - b.left)) {
        expect(left).toBeGreaterThanOrEqual(reached);
        reached = left + width;
      }
      expect(reached).toBeLessThanOrEqual(100);
    });
  });
});
