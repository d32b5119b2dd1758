import { expect, test } from "vitest";
import { moneyFieldsOf, moneyIn, valueFor } from "@/lib/domain/money-fields";

test.each([
  ["input.amount", ["amount"]],
  ["input.lines[0].price + input.shipping", ["lines.0.price", "shipping"]],
  ["input.price * input.quantity", []],
  ["output.amount", []],
])("the money fields of %s", (minor, names) => {
  expect(moneyFieldsOf({ amount: { minor, currency: "USD" } })).toEqual(names);
});

test.each([
  ["25.50", { currency: "USD", counts: "minor" }, 7500, 2550, 2550],
  ["25.5", { currency: "USD", counts: "major" }, "75.00", "25.50", 2550],
  ["25.5", { currency: "USD", counts: "major" }, 75, 25.5, 2550],
  ["1.250", { currency: "KWD", counts: "minor" }, 1, 1250, 1250],
  ["500", { currency: "ISK", counts: "stripe" }, 100, 50_000, 500],
  ["500", { currency: "JPY", counts: "stripe" }, 100, 500, 500],
])("%s typed into a field of %o is read back as the same money", (typed, unit, was, value, minor) => {
  expect(valueFor(typed, unit, was)).toBe(value);
  expect(moneyIn(value, unit)).toEqual({ minor, currency: unit.currency });
});

test.each(["25.505", "1e3", "25,50", ""])("%j is no amount of dollars", (typed) => {
  expect(valueFor(typed, { currency: "USD", counts: "minor" }, 1)).toBeUndefined();
});
