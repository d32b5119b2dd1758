import { expect, test } from "vitest";
import { draftEntry } from "@/lib/domain/catalogue-draft";

const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const text = { type: "string" };
const draft = (tool, declared) =>
  draftEntry({ tool, calls: [], leftTraces: false, declared: { input: {}, ...declared } });

test("a tool that was never called is drafted from its schemas", () => {
  const amount = { type: "integer", description: "How much, in cents" };
  const fields = { coupon_id: text, payment_id: text, amount, currency: text, pin: { ...text, writeOnly: true } };
  const input = object(fields, ["payment_id", "amount", "currency"]);
  expect(draft("create_refund", { input, output: object({ id: text }) }).entry).toMatchObject({
    kind: "refund",
    review_mode: "pre_approval",
    target: "input.payment_id",
    amount: { minor: "input.amount", currency: "input.currency" },
    reference: "output.id",
    fields: { "input.pin": "credential" },
  });
});

test("an amount whose unit the schema does not give is left to a person", () => {
  const { entry, note } = draft("refund", { input: object({ amount: { type: "number" }, currency: text }) });
  expect([entry.amount, note]).toEqual([undefined, expect.stringContaining("cents or whole units")]);
});

test.each([
  ["directory_tree", true, "sample"],
  ["directory_tree", undefined, "pre_approval"],
  ["get_order", undefined, "sample"],
  ["get_order", false, "pre_approval"],
  ["delete_order", true, "pre_approval"],
  ["refund", true, "pre_approval"],
  ["refund_order", true, "pre_approval"],
])("%s with readOnlyHint %s is drafted as %s", (tool, readOnly, mode) => {
  expect(draft(tool, { readOnly }).entry.review_mode).toBe(mode);
});

test("a path is the target of a tool that has no id", () => {
  const calls = [{ input: { path: "/srv/a.txt", content: "hello" } }];
  expect(draftEntry({ tool: "write_file", calls, leftTraces: false }).entry.consequence).toBe("Write file {target}");
});
