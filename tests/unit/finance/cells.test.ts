import fc from "fast-check";
import { expect, test } from "vitest";
import { findZone, spanOfDays } from "@/lib/domain/zones";
import { readTime } from "@/lib/sources/statements/dates";
import { readNumber } from "@/lib/sources/statements/numbers";

const seeded = { seed: 5, numRuns: 200 };

test("an amount reads back exactly as any locale writes it", () => {
  const marks = {
    "en-US": "point",
    "en-IN": "point",
    "de-CH": "point",
    "de-DE": "comma",
    "fr-FR": "comma",
    "sv-SE": "comma",
  };
  const formats = Object.entries(marks).map(([locale, mark]) => [
    new Intl.NumberFormat(locale, { style: "currency", currency: "EUR" }),
    mark,
  ]);
  const property = fc.property(fc.integer(), fc.constantFrom(...formats), (minor, [format, mark]) => {
    expect(readNumber(format.format(minor / 100), mark)).toBe((minor / 100).toFixed(2));
  });
  fc.assert(property, seeded);
});

test.each(["", "-", ".", "NaN", "n/a", "#REF!", "1,23,4", "--1", "(1", "(-1)", "about 48", "1.2.3"])(
  "%j is no number",
  (text) => {
    expect([readNumber(text, "point"), readNumber(text, "comma")]).toEqual([undefined, undefined]);
  },
);

test("a spreadsheet's binary noise is not money", () => {
  expect(readNumber(48.099999999999994, "comma")).toBe("48.1");
});

test("a time reads back as any locale writes it", () => {
  const styles = [
    ["en-US", "short", "month-first"],
    ["en-US", "medium", "day-first"],
    ["en-GB", "short", "day-first"],
    ["de-DE", "medium", "month-first"],
    ["ja-JP", "short", "day-first"],
  ];
  const formats = styles.map(([locale, dateStyle, order]) => [
    new Intl.DateTimeFormat(locale, { dateStyle, timeStyle: "medium", timeZone: "UTC" }),
    order,
  ]);
  const property = fc.property(
    fc.integer({ min: 1e9, max: 2e9 }),
    fc.constantFrom(...formats),
    (seconds, [format, order]) => {
      expect(readTime(format.format(seconds * 1000), order)?.wall).toBe(seconds * 1000);
    },
  );
  fc.assert(property, seeded);
});

test("a spreadsheet's serial number and Unix time are times", () => {
  expect(readTime("46218.375694444", "day-first").wall).toBe(Date.parse("2026-07-15T09:01Z"));
  expect(readTime("1784106060", "day-first")).toEqual({ wall: Date.parse("2026-07-15T09:01Z"), zone: "UTC" });
});

test("days are cut by the zone's own clock, across a change of it", () => {
  expect(spanOfDays("2026-03-01", "2026-03-29", findZone("Europe/Berlin"))).toEqual({
    start: Date.parse("2026-02-28T23:00Z"),
    end: Date.parse("2026-03-29T22:00Z"),
  });
  expect([findZone("BST"), findZone("Mars/Olympus")]).toEqual([undefined, undefined]);
});
