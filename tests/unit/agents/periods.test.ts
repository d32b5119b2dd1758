import fc from "fast-check";
import { expect, test } from "vitest";
import { ticksFor } from "@/components/charts/model";
import { ROLES } from "@/lib/domain/permissions";
import { placeAt, placesFor } from "@/lib/domain/places";
import { addDays, comparedPeriods, formatShare, inBars, lengthOf } from "@/lib/domain/trend";

test.each([
  [{}, ["2026-07-02", "2026-07-31"], ["2026-06-02", "2026-07-01"]],
  [{ from: "2026-07-25" }, ["2026-07-25", "2026-07-31"], ["2026-07-18", "2026-07-24"]],
  [{ from: "2026-09-01" }, ["2026-09-01", "2026-09-01"], ["2026-08-31", "2026-08-31"]],
  [{ to: "1970-01-05" }, ["1970-01-01", "1970-01-05"], undefined],
])("%o is set against as many days before it", (asked, period, before) => {
  const days = (pair) => pair && { from: pair[0], to: pair[1] };
  expect(comparedPeriods(asked, "2026-07-31")).toEqual({ period: days(period), before: days(before) });
});

test("a period's bars cover it once, and each row is in the bar of its day", () => {
  const property = fc.property(fc.nat(3000), fc.array(fc.integer({ min: -9, max: 3100 })), (last, offsets) => {
    const period = { from: "2026-01-01", to: addDays("2026-01-01", last) };
    const rows = offsets.map((offset) => ({ day: addDays(period.from, offset) }));
    const bars = inBars(rows, period);
    expect(bars.length).toBeLessThanOrEqual(92);
    expect(bars.reduce((days, bar) => days + lengthOf(bar), 0)).toBe(last + 1);
    for (const bar of bars) expect(bar.rows).toEqual(rows.filter(({ day }) => day >= bar.from && day <= bar.to));
  });
  fc.assert(property, { seed: 17 });
});

test("an axis is of whole numbers, and just holds its tallest column", () => {
  expect([0, 3, 19, 80_000].map(ticksFor)).toEqual([
    [0, 1],
    [0, 1, 2, 3],
    [0, 5, 10, 15, 20],
    [0, 20_000, 40_000, 60_000, 80_000],
  ]);
});

test("a share is 100% only when it is all", () => {
  expect([0, 0.043, 0.999, 1].map(formatShare)).toEqual(["0%", "4.3%", ">99%", "100%"]);
});

test("whatever the roles, the navigation has Agents and Incidents, each place once, and at most twelve", () => {
  const property = fc.property(fc.subarray([...ROLES], { minLength: 1 }), (roles) => {
    const places = placesFor(roles).flatMap((group) => group.places);
    expect(places).toEqual(expect.arrayContaining(["agents", "incidents"]));
    expect([places[0], new Set(places).size, places.length <= 12]).toEqual(["home", places.length, true]);
  });
  fc.assert(property, { seed: 17 });
  expect(placesFor(["finance"])[0].places).toEqual(["home", "finance", "findings"]);
  expect(placesFor(["support"]).flatMap(({ places }) => places)).not.toContain("finance");
  expect(["/", "/questions/retries", "/traces/a", "/search"].map(placeAt)).toEqual([
    "home",
    "agents",
    "actions",
    undefined,
  ]);
});
