import fc from "fast-check";
import { expect, test } from "vitest";
import { countFacets } from "@/lib/domain/facets";

const some = fc.subarray(["a", "b", "c"]);
const groups = fc.array(
  fc.record({ values: fc.record({ state: some, tool: some }), count: fc.integer({ min: 1, max: 9 }) }),
);
const choice = fc.option(fc.subarray(["a", "b", "c"], { minLength: 1 }), { nil: undefined });

test("an option's count is the total that choosing it alone would give", () => {
  const property = fc.property(groups, fc.record({ state: choice, tool: choice }), (rows, choices) => {
    for (const [name, options] of Object.entries(countFacets(rows, choices).options)) {
      for (const { value, count } of options)
        expect(countFacets(rows, { ...choices, [name]: [value] }).total).toBe(count);
    }
  });
  fc.assert(property, { seed: 7 });
});

test("a choice that matches nothing stays listed, so that it can be undone", () => {
  const facets = countFacets([{ values: { state: ["denied"] }, count: 12 }], { state: ["failed"] });
  expect(facets).toEqual({
    total: 0,
    options: {
      state: [
        { value: "denied", count: 12 },
        { value: "failed", count: 0 },
      ],
    },
  });
});
