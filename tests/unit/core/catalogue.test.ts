import fc from "fast-check";
import { expect, test } from "vitest";
import { compileCatalogue } from "@/lib/domain/catalogue";
import { readEvent } from "@/lib/domain/event-schema";
import { fieldAt, fieldsOf } from "@/lib/domain/input-fields";
import { formatMoney, toMajor, toMinor } from "@/lib/domain/money";
import { resultOfError } from "@/lib/domain/results";
import { applyRules as applyTo } from "@/lib/domain/rules";
import { EVENT_TYPES } from "@/sdk/src/contract";

const applyRules = (tool, input) => applyTo(tool, { input: { whole: input, shown: input } });
const compile = (entry) =>
  compileCatalogue({ tools: [{ tool: "pay", kind: "refund", review_mode: "sample", ...entry }] });
const toolOf = (entry) => compile(entry).catalogue.find("pay", "any");
const rule = (when, outcome = "deny") => ({ rules: [{ id: "r", when, then: outcome }] });
const loose = { fields: { "input.at": "volatile", "input.auth.key": "credential" } };

test.each([
  [rule("output.ok"), /reads output/],
  [{ ...loose, ...rule("input.at > 1") }, /reads input.at, which the hash leaves out/],
  [{ ...loose, ...rule("input['at'] > 1") }, /reads input.at/],
  [{ ...loose, ...rule("input.exists(k, input[k] == 1)") }, /reads input.at/],
  [{ ...loose, target: "input.auth" }, /target reads input.auth.key/],
  [{ ...loose, amount: { minor: "input.at", currency: "USD" } }, /amount reads input.at/],
  [{ ...loose, consequence: "Pay {input.auth.key}" }, /consequence .* reads input.auth.key/],
  [rule("input.a >"), /not a valid expression/],
  [rule("inptu.a"), /not a valid expression/],
  [{ review_mode: "never" }, /review_mode/],
  [{ rule: [] }, /Unrecognized key/],
  [{ fields: { note: "mask" } }, /must start with input/],
])("a catalogue with %j is refused", (entry, problem) => {
  expect(
    compile(entry)
      .problems.map(({ message }) => message)
      .join("\n"),
  ).toMatch(problem);
});

test.each([
  "input.cents / 100 > 20",
  "input.qty * input.price == 19.98",
  "input.qty in [1, 2] && input.qty == 2 && input.cents % 2 == 1",
  "size(input.items) == input.qty && input.items[0].constructor == 'a'",
  "string(input.cents) == '2099' && int(input.cents) / 100 == 20",
])("numbers are exact: %s", (when) => {
  const input = { cents: 2099, qty: 2, price: 9.99, items: [{ constructor: "a" }, {}] };
  expect(applyRules(toolOf(rule(when)), input)).toMatchObject({ decision: "denied", cause: "rule" });
});

test("a rule that is not true or false asks a person, and an alert allows", () => {
  expect(applyRules(toolOf(rule("input.amount / 100 > 47.5")), { amount: 4800 })).toMatchObject({
    decision: "denied",
    rule: "r",
  });
  expect(applyRules(toolOf(rule("input.amount > 48")), { amount: 47.99 }).decision).toBe("approved");
  expect(applyRules(toolOf(rule("has(input.rush) && input.rush", "alert")), { rush: true })).toMatchObject({
    decision: "approved",
    alert: true,
  });
  expect(applyRules(toolOf(rule("input.amount")), { amount: 1 }).cause).toBe("rule_failed");
});

test("an amount is exact or unknown, never rounded", () => {
  const { amount } = toolOf({ amount: { major: "input.total", currency: "input.currency" } });
  const of = (total, currency) => amount({ input: { total, currency } })?.minor;
  expect([of(3131.1, "usd"), of(0.1 + 0.2, "USD"), of("1.250", "KWD"), of(4800, "JPY")]).toEqual([
    313_110, 30, 1250, 4800,
  ]);
  expect([of(1.005, "USD"), of("1,5", "EUR"), of(1e30, "USD"), of(5, "dollars")]).toEqual([
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
});

test("a consequence treats the input's text as text", () => {
  const tool = toolOf({ consequence: "Pay {amount} for {input.items.0.sku}, {input.gift-note}" });
  const input = { items: [{ sku: "{amount} $& $1" }], "gift-note": "hi" };
  expect(tool.consequence({ input }, undefined, undefined)).toBe("Pay an unknown amount for {amount} $& $1, hi");
});

test("money survives being written and read, in any currency", () => {
  const money = fc.record({ minor: fc.maxSafeInteger(), currency: fc.constantFrom("USD", "JPY", "KWD") });
  fc.assert(
    fc.property(money, (one) => toMinor(toMajor(one), one.currency) === one.minor),
    { seed: 1 },
  );
  expect(formatMoney({ minor: 9_007_199_254_740_991, currency: "USD" })).toBe("$90,071,992,547,409.91");
});

test.each([
  ["Error: 503 Service Unavailable", "timeout_unknown"],
  ["Error: request timed out", "timeout_unknown"],
  ["read ECONNRESET", "timeout_unknown"],
  ["HTTP 502", "timeout_unknown"],
  ["Error: total price is 512, but paid 500", "rejected"],
  ["Error: order #W5199551 not found", "rejected"],
])("%s is %s", (text, result) => {
  expect(resultOfError(text)).toBe(result);
});

test("reading an event gives it or a problem, whatever is sent", () => {
  const names = fc.constantFrom(
    "action_id",
    "occurred_at",
    "amount",
    "agent",
    "scopes",
    "input",
    "tool",
    "metadata",
    "__proto__",
    "x",
  );
  const event = fc.tuple(fc.constantFrom(...EVENT_TYPES), fc.dictionary(names, fc.jsonValue()));
  fc.assert(
    fc.property(event, ([event_type, fields]) => {
      const read = readEvent({ event_type, ...fields });
      return read.event ? read.event.event_type === event_type : read.problem.message.length > 0;
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a card's fields can each be found again by their place", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (input) =>
      fieldsOf(input).every(({ place, value }) => fieldAt(input, place).value === value),
    ),
    { seed: 1 },
  );
  const fields = fieldsOf({ items: [{ at: 1, sku: "a" }], to: "[masked email]" }, ["input.items.at"]);
  expect(fields.map(({ name, hashed, covered, editable }) => [name, hashed, covered, editable])).toEqual([
    ["items.0.at", false, false, false],
    ["items.0.sku", true, false, true],
    ["to", true, true, false],
  ]);
});
