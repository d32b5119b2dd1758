import fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR_MS } from "@/lib/domain/durations";
import { findSpikes } from "@/lib/domain/volume";

const at = (hour, count, minor = 0, currency = minor ? "USD" : "") => ({
  hour: hour * HOUR_MS,
  count,
  minor,
  currency,
});
const spikeHours = (volumes, since = 168) => [...findSpikes(volumes, since * HOUR_MS).keys()].map((ms) => ms / HOUR_MS);

test("a count stands out above three times the week's busiest hour", () => {
  expect(spikeHours([at(100, 4), at(200, 12)])).toEqual([]);
  expect(findSpikes([at(100, 4), at(200, 13)], 0).get(200 * HOUR_MS)).toEqual({ count: 13, usualCount: 4 });
});

test("a handful of calls after a silent week is no spike", () => {
  expect(spikeHours([at(0, 1), at(400, 9)])).toEqual([]);
  expect(spikeHours([at(0, 1), at(400, 10)])).toEqual([400]);
});

test("the past week is exactly 168 hours", () => {
  expect(spikeHours([at(32, 50), at(200, 50)])).toEqual([]);
  expect(spikeHours([at(31, 50), at(200, 50)])).toEqual([200]);
});

test("sums are compared only within a currency", () => {
  expect(spikeHours([at(100, 1, 2000), at(200, 1, 900_000, "JPY")])).toEqual([]);
  expect(findSpikes([at(100, 1, 2000), at(200, 2, 6001)], 0).get(200 * HOUR_MS)).toMatchObject({
    sum: { minor: 6001, currency: "USD" },
    usualSum: { minor: 2000, currency: "USD" },
  });
});

test("it agrees with the rule written out in full, in any order", () => {
  const volume = fc.tuple(fc.nat(400), fc.integer({ min: 1, max: 40 }), fc.nat(9000), fc.constantFrom("USD", "EUR"));
  const volumes = fc.uniqueArray(volume, { selector: ([hour, , , currency]) => `${hour} ${currency}`, maxLength: 14 });
  fc.assert(
    fc.property(volumes, (rows) => {
      const total = (hour, column, currency = undefined) =>
        rows
          .filter((row) => row[0] === hour && row[3] === (currency ?? row[3]))
          .reduce((sum, row) => sum + row[column], 0);
      const usual = (hour, column, currency = undefined) =>
        Math.max(
          0,
          ...rows.filter(([past]) => past < hour && past >= hour - 168).map(([past]) => total(past, column, currency)),
        );
      const standsOut = (hour) =>
        (total(hour, 1) >= 10 && total(hour, 1) > 3 * usual(hour, 1)) ||
        ["USD", "EUR"].some((code) => usual(hour, 2, code) > 0 && total(hour, 2, code) > 3 * usual(hour, 2, code));
      const expected = [...new Set(rows.map(([hour]) => hour))].filter((hour) => hour >= 168 && standsOut(hour));
      expect(spikeHours(rows.map((row) => at(...row)))).toEqual(expected.sort((a, b) => a - b));
    }),
    { seed: 4, numRuns: 500 },
  );
});
