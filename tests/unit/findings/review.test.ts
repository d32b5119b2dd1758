import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { sortConcerns } from "@/lib/domain/concerns";
import { sampleBound } from "@/lib/domain/review";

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

test("home puts a role's own work first, and leaves out what is at zero", () => {
  const counts = { approvals: 2, finance: 1, unknown: 0 };
  expect(sortConcerns(counts, ["finance"])).toEqual({ own: ["finance"], others: ["approvals"] });
  expect(sortConcerns(counts, ["admin", "approver"])).toEqual({ own: ["approvals"], others: ["finance"] });
});
