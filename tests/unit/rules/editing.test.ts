import fc from "fast-check";
import { expect, test } from "vitest";
import { draftCaughtUp, toDraft, toEntry } from "@/components/tools/entry-draft";
import { freeName, limitName, ruleName } from "@/components/tools/names";
import { catalogueChanges } from "@/lib/domain/catalogue-changes";
import { applyEdit } from "@/lib/domain/catalogue-edits";
import { COMPARISONS, pathSource, readConditions, TEXT_TESTS, writeConditions } from "@/lib/domain/conditions";
import { asPayload, compileExpression } from "@/lib/domain/expression";
import { hasMaximum, limitsInForce } from "@/lib/domain/limits/terms";
import { describeRule, vocabularyOf } from "@/lib/domain/rule-sentences";
import { fieldsSeenIn } from "@/lib/domain/seen-fields";
import sample from "@/lib/server/features/sample/catalogue.json";
import support from "../../fixtures/cases/support-tools.json";
import cases from "../../fixtures/cases/tools.json";

const everything = {
  ...cases.tools[0],
  sample_rate: 0.07,
  customer: "input.customer",
  error_when: "output.ok == false",
  settle_s: 0,
  duplicate_window_s: 1.5,
  approval: { expires_in_s: 60, approvers: 2, group: "leads", escalate_after_s: 30 },
  account: "eu",
  amount: { minor: "input.amount", currency: "USD", scale: "stripe" },
  facts: { order: { from: ["orders.get"], max_age_s: 60 } },
  check: { tool: "find_refund", input: { id: "input.payment_id" } },
};

test.each([everything, ...cases.tools, ...support.tools, ...sample.tools])(
  "the form gives back $tool as it was",
  (entry) => {
    expect(toEntry(toDraft(entry), entry)).toEqual(entry);
  },
);

const [refund, credit, mail] = cases.tools;
const [first, second] = refund.rules;
const rule = (id, when = "true") => ({ id, when, then: "deny" });

test("two versions differ by the entries, rules and limits that changed", () => {
  const edited = { ...refund, review_mode: "policy", rules: [second, { ...first, when: "input.amount > 5" }] };
  const changes = catalogueChanges({ tools: [refund, credit] }, { tools: [edited, mail], limits: [] });
  expect(changes.map(({ change, name }) => `${change} ${name}`)).toEqual([
    'removed the limit "repeated-on-target"',
    "changed payments.create_refund",
    "added mail.send",
    "removed wallet.issue_credit",
  ]);
  expect(changes[1].keys).toEqual([
    { key: "review_mode", before: '"pre_approval"', after: '"policy"' },
    { key: `rule "${first.id}"`, before: expect.stringContaining("100,000"), after: expect.stringContaining("than 5") },
    { key: "order of rules", before: `${first.id}, ${second.id}`, after: `${second.id}, ${first.id}` },
  ]);
});

test("a draft takes in what someone else saved, and keeps its own changes", () => {
  const base = { ...refund, rules: [rule("a"), rule("b"), rule("c")] };
  const mine = { ...base, scope: "mine", rules: [rule("a", "false"), rule("b"), rule("c"), rule("new")] };
  const theirs = { ...base, kind: "theirs", rules: [rule("a", "1 > 2"), rule("b", "2 > 1"), rule("added")] };
  expect(toEntry(draftCaughtUp(toDraft(mine), toDraft(base), toDraft(theirs)), theirs)).toMatchObject({
    scope: "mine",
    kind: "theirs",
    rules: [rule("a", "false"), rule("b", "2 > 1"), rule("added"), rule("new")],
  });
});

test("of two rules that two people added under one name both are kept, unless they are the same", () => {
  const merged = (mine, theirs) => {
    const [draft, base, latest] = [[mine], [], [theirs]].map((rules) => toDraft({ ...refund, rules }));
    return toEntry(draftCaughtUp(draft, base, latest), refund).rules;
  };
  expect(merged(rule("amount", "1 > 2"), rule("amount"))).toEqual([rule("amount"), rule("amount-2", "1 > 2")]);
  expect(merged(rule("amount"), rule("amount"))).toEqual([rule("amount")]);
});

test("a new rule or limit is named after what it checks", () => {
  const fields = ["facts.order.status", "input.paymentId", "size(input.items)", 'now.getHours("Asia/Tokyo")', ""];
  expect(fields.map(ruleName)).toEqual(["order-status", "payment-id", "size-of-items", "hour-in-asia-tokyo", "rule"]);
  expect([{ per: ["agent_version"] }, {}].map(limitName)).toEqual(["per-agent-version", "in-all"]);
  expect(freeName("rule", ["rule", "rule-2"])).toBe("rule-3");
});

test("adding or removing one limit leaves the others in force as they were, the default included", () => {
  const own = { id: "own", within_s: 60, max_count: 1 };
  const after = (...edits) =>
    limitsInForce(edits.reduce(applyEdit, { tools: [] }).limits).flatMap((limit) =>
      hasMaximum(limit) ? limit.id : [],
    );
  const [add, remove, noDefault] = [{ limit: "own", becomes: own }, { limit: "own" }, { limit: "repeated-on-target" }];
  expect(after(add)).toEqual(["own", "repeated-on-target"]);
  expect(after(add, remove)).toEqual(["repeated-on-target"]);
  expect([after(noDefault), after(noDefault, add), after(add, noDefault)]).toEqual([[], ["own"], ["own"]]);
});

test("whatever is chosen in the form is read back as it was, and its text stays text", () => {
  const text = fc.string({ unit: "grapheme" });
  const field = fc
    .array(fc.oneof(text, fc.constantFrom("in", "a", "null")), { minLength: 1, maxLength: 2 })
    .map((names) => pathSource(["input", ...names]));
  const value = fc.oneof(text, fc.integer(), fc.constant(-2.5), fc.boolean());
  const part = fc.oneof(
    fc.record({ field, test: fc.constantFrom(...COMPARISONS), value }),
    fc.record({ field, test: fc.constantFrom(...COMPARISONS), other: field }),
    fc.record({ field, test: fc.constantFrom(...TEXT_TESTS), value: text }),
    fc.record({ field, test: fc.constantFrom("in", "not in"), value: fc.array(value, { maxLength: 3 }) }),
  );
  const form = fc.record({
    unless: fc.boolean(),
    joiner: fc.constantFrom("&&", "||"),
    parts: fc.array(part, { minLength: 2, maxLength: 3 }),
  });
  fc.assert(
    fc.property(form, text, (chosen, typed) => {
      expect(readConditions(writeConditions(chosen))).toEqual(chosen);
      const source = writeConditions({ joiner: "&&", parts: [{ field: "input.a", test: "==", value: typed }] });
      expect(compileExpression(source).run({ input: asPayload({ a: typed }) }).value).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  [{ when: "!(facts.order.status == 'delivered')" }, "Deny unless the order’s status is “delivered”."],
  [{ when: "!has(facts.order)" }, "Deny if the order was not looked up."],
  [
    {
      when: "input.amount > 50000 || facts.order.customerId != call.customer_id",
      then: "require_approval",
      approvers: 2,
      group: "finance",
    },
    "Ask 2 people in finance if the request’s amount is more than $500.00 or the order’s customer id is not the customer.",
  ],
  [{ when: "input.items.all(i, i.ok)", then: "allow" }, "Allow if input.items.all(i, i.ok)."],
])("%j is read back", (written, sentence) => {
  const vocabulary = vocabularyOf({ amount: { minor: "input.amount", currency: "USD" } });
  expect(describeRule({ then: "deny", ...written }, vocabulary)).toBe(sentence);
});

test.each([
  [["USD", "EUR"], "20.00"],
  [["USD", "JPY"], "2,000 in minor units"],
])("where calls are in %j, an amount reads %s", (seen, words) => {
  const vocabulary = vocabularyOf({ amount: { minor: "input.amount", currency: "input.currency" } }, seen);
  expect(describeRule({ when: "input.amount > 0 && input.amount <= 2000", then: "allow" }, vocabulary)).toBe(
    `Allow if the request’s amount is more than 0 and is at most ${words}.`,
  );
});

test("real calls offer their fields, and tie an earlier result to the call by its ids", () => {
  const order = (id, status) => ({ id, status, payment_id: `pay_${id}`, email: "[masked email]", items: [1] });
  const samples = ["A", "B", "C"].map((id) => ({
    input: { order_id: id, payment_id: `pay_${id}`, amount: 100 },
    earlier: [order("other", "packed"), JSON.stringify(order(id, "delivered"))].map((output) => ({
      from: "orders.get",
      output,
    })),
  }));
  const { input, sources } = fieldsSeenIn(samples);
  expect(input.map(({ path, type }) => `${path} ${type}`)).toEqual([
    "order_id text",
    "payment_id text",
    "amount number",
  ]);
  expect(sources).toMatchObject([
    { name: "order", where: "output.id == input.order_id && output.payment_id == input.payment_id" },
  ]);
  expect(sources[0].fields.slice(1)).toMatchObject([
    { examples: ["packed", "delivered"] },
    {},
    { path: ["email"], examples: [] },
    { type: "list" },
  ]);
});
