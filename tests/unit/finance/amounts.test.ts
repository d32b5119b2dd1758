import { expect, test } from "vitest";
import { compileCatalogue } from "@/lib/domain/catalogue";
import { moneySchema } from "@/lib/domain/event-schema";
import { formatMoney } from "@/lib/domain/money";

function shown(entry, input) {
  const { catalogue } = compileCatalogue({ tools: [{ tool: "pay", kind: "refund", review_mode: "sample", ...entry }] });
  return formatMoney(catalogue.find(entry.tool ?? "pay").amount({ input })).replace(/\s/g, " ");
}

test("Stripe's API counts ISK and UGX in hundredths", () => {
  const amount = { minor: "input.amount", currency: "input.currency" };
  const isk = { amount: 500_000, currency: "isk" };
  expect(shown({ amount: { ...amount, scale: "stripe" } }, isk)).toBe("ISK 5,000");
  expect(shown({ amount, tool: "stripe" }, isk)).toBe("ISK 5,000");
  expect(shown({ amount, account: "Stripe EU" }, { ...isk, currency: "ugx" })).toBe("UGX 5,000");
  expect(shown({ amount, tool: "stripe" }, { amount: 4800, currency: "jpy" })).toBe("¥4,800");
  expect(shown({ amount: { ...amount, scale: "iso" }, tool: "stripe" }, isk)).toBe("ISK 500,000");
  expect(shown({ amount }, isk)).toBe("ISK 500,000");
});

test("a unit such as MILES is counted whole, and a misspelled currency is no unit", () => {
  expect(shown({ amount: { major: "input.miles", currency: "MILES" } }, { miles: 12_500 })).toBe("12,500 miles");
  expect(moneySchema.parse({ minor: 5, currency: "MILES" })).toEqual({ minor: 5, currency: "MILES" });
  expect(moneySchema.safeParse({ minor: 5, currency: "dollars" }).success).toBe(false);
});
