import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { sortConcerns } from "@/lib/domain/concerns";
import { sampleBound } from "@/lib/domain/review";
import { trendOf } from "@/lib/domain/trend";

const keys = Array.from({ length: 20_000 }, (_, index) => hash("sha256", String(index), "base64url").slice(0, 16));
const sampled = (rate) => keys.filter((key) => key < sampleBound(rate));

test.each([0.01, 0.05, 0.25, 0.5, 0.9])("a rate of %f samples about that share", (rate) => {
  expect(Math.abs(sampled(rate).length / keys.length - rate)).toBeLessThan(0.008);
});

test("a higher rate keeps what a lower one sampled, up to everything", () => {
  expect(sampled(0)).toEqual([]);
  const wider = new Set(sampled(0.06));
  expect(sampled(0.05).every((key) => wider.has(key))).toBe(true);
  expect(sampled(1)).toEqual(keys);
});

test("a trend has a bar for every day, and a long one for every week", () => {
  const counts = [
    { day: "2026-07-01", series: "constructor", count: 2 },
    { day: "2026-07-03", series: "constructor", count: 1 },
  ];
  const days = trendOf(counts, "2026-07-01", "2026-07-03").bars;
  expect(days.map(({ values }) => values.get("constructor"))).toEqual([2, undefined, 1]);
  const weeks = trendOf(counts, "2026-07-01", "2027-06-30");
  expect([weeks.daysPerBar, weeks.bars.length, weeks.bars[0].values.get("constructor")]).toEqual([7, 53, 3]);
  expect(trendOf([], "1970-01-01", "9998-12-31").bars.length).toBeLessThanOrEqual(92);
  expect(trendOf([], "2026-07-02", "2026-01-01").bars).toEqual([]);
});

test("home puts a role's own work first, and leaves out what is at zero", () => {
  const counts = { approvals: 2, finance: 1, unknown: 0 };
  expect(sortConcerns(counts, ["finance"])).toEqual({ own: ["finance"], others: ["approvals"] });
  expect(sortConcerns(counts, ["admin", "approver"])).toEqual({ own: ["approvals"], others: ["finance"] });
});
