import { expect, test } from "vitest";
import { contactsAmong } from "@/lib/domain/incidents/contacts";
import { overlaps, pausesFor, takesIn } from "@/lib/domain/incidents/model";
import { reachOf } from "@/lib/domain/incidents/reach";
import { redactText, uncoverContact } from "@/sdk/src/redact/index";

const contactsIn = (text) =>
  contactsAmong(redactText(text).shown, uncoverContact(text, "text")).map(({ value }) => value);

test.each([
  ["ada@example.com", ["ada@example.com"]],
  ["It is a.b@example.com. Thanks.", ["a.b@example.com"]],
  ["a@example.com, b@example.com", ["a@example.com", "b@example.com"]],
  ["Call +1 415 555 0132 or mail ada@example.com today", ["+1 415 555 0132", "ada@example.com"]],
  ["Nothing here", []],
])("the contact details of %j are taken without the words around them", (text, details) => {
  expect(contactsIn(text)).toEqual(details);
});

test("an address that was masked whole is one detail", () => {
  expect(contactsAmong("[masked address]", { line1: "1 Main St", line2: null, zip: 94_107 })).toEqual([
    { type: "address", value: "1 Main St, 94107" },
  ]);
});

test("a filter's pauses hold what it names and no more", () => {
  expect(pausesFor({ agent: ["a"], kind: ["refund", "credit"], gated: false })).toEqual([
    { agent: "a", kind: "refund" },
    { agent: "a", kind: "credit" },
  ]);
  expect([pausesFor(null), pausesFor({ from: "2026-07-15T00:00:00.000Z" })]).toEqual([[], []]);
  expect(takesIn({ tool: "pay" }, { agent: "a", tool: "pay.refund" })).toBe(true);
  expect(takesIn({ agent: "a", kind: "refund" }, { agent: "a" })).toBe(false);
  expect([overlaps({ kind: "refund" }, { agent: ["a"] }), overlaps({ agent: "b" }, { agent: ["a"] })]).toEqual([
    true,
    false,
  ]);
});

test.each([1, 99, 100, 101, 4000])("the bars of %i days are few, and hold every action", (days) => {
  const DAY = 86_400_000;
  const slices = Array.from({ length: days }, (_, day) => {
    const at = new Date((day + 1) * DAY - 1);
    return { affects: true, standing: "open", state: "completed", currency: null, count: 2, first: at, last: at };
  });
  const { bars } = reachOf(slices, [], DAY);
  expect(bars.length).toBeLessThanOrEqual(100);
  expect(bars.reduce((sum, { counts }) => sum + counts.open, 0)).toBe(2 * days);
});
