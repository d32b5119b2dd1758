import { expect, test } from "vitest";
import { compileCatalogue } from "@/lib/domain/catalogue";
import { draftEntry } from "@/lib/domain/catalogue-draft";

const draft = (tool, calls = [], leftTraces = false) => draftEntry({ tool, calls, leftTraces });

test.each([
  "get_order",
  "listInvoices",
  "shop__search_products",
  "look_up_customer",
  "get_refund_status",
  "find_user_id_by_email",
])("%s is a read", (tool) => expect(draft(tool).entry.kind).toBe("read"));

test.each([
  "get_or_create_customer",
  "find_and_replace",
  "check_out",
  "query",
  "run_sql",
  "get_refund",
  "list_item_for_sale",
  "mailing_list_subscribe",
  "read_then_delete",
  "delete.list",
  "fetch_next_job",
  "think",
  "払い戻し",
  "--",
])("%s is not taken for a read, and asks a person", (tool) => {
  const { entry } = draft(tool);
  expect(entry.kind).not.toBe("read");
  expect(entry.review_mode).toBe("pre_approval");
  expect(compileCatalogue({ tools: [entry] })).toHaveProperty("catalogue");
});

test("what the calls show overrules a harmless name", () => {
  expect(draft("read", [], true).entry.kind).not.toBe("read");
  expect(draft("get_cash", [{ input: { amount: 5 } }]).entry.kind).not.toBe("read");
});

test("a refund gets its target, customer, amount and reference", () => {
  const call = (n) => ({
    input: { customer_id: "c", order_id: `o${n}`, amount_cents: 4800, currency: "usd" },
    output: { refund_id: `rf_${n}` },
  });
  expect(draft("issue_refund", [call(1), call(2)]).entry).toEqual({
    tool: "issue_refund",
    kind: "refund",
    review_mode: "pre_approval",
    consequence: "Issue refund of {amount} for {target}",
    target: "input.order_id",
    customer: "input.customer_id",
    reference: "output.refund_id",
    amount: { minor: "input.amount_cents", currency: "input.currency" },
  });
});

test("an amount whose unit is unclear is left to a person, and an echoed id is no reference", () => {
  const { entry, note } = draft("refund", [
    { input: { order_id: "o1", amount: 48, currency: "usd" }, output: { id: "o1" } },
  ]);
  expect([entry.amount, entry.reference]).toEqual([undefined, undefined]);
  expect(note).toMatch(/cents or whole units/);
});
