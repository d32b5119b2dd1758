import { describe, expect, test } from "vitest";
import { atOnce, compileCatalogue, loadingCatalogue } from "@/lib/domain/catalogue";
import { compareCalls, MOST_RESULTS, pickFacts } from "@/lib/domain/facts";
import { applyRules } from "@/lib/domain/rules";
import { redact } from "@/sdk/src/redact/index";

const READS = [
  { tool: "orders", operation: "get", kind: "read", review_mode: "sample", fields: { "output.pin": "drop" } },
  { tool: "orders", operation: "edit", kind: "edit", review_mode: "sample" },
];
const ORDER = { from: ["orders.get"], where: "output.id == input.order_id", max_age_s: 900 };
const sourceOf = (entry) => ({ tools: [{ tool: "pay", kind: "refund", review_mode: "sample", ...entry }, ...READS] });
const problemsOf = (source) => (compileCatalogue(source).problems ?? []).map(({ message }) => message).join("\n");
function toolOf(entry) {
  expect(problemsOf(sourceOf(entry))).toBe("");
  return compileCatalogue(sourceOf(entry)).catalogue.find("pay");
}
const rule = (when, more = {}) => ({ id: "r", when, then: "deny", ...more });
const NOW = "2026-07-01T12:00:00.000Z";
const ago = (seconds) => new Date(Date.parse(NOW) - seconds * 1000).toISOString();
const got = (seq, output, more = {}) => ({
  seq,
  tool: "orders",
  operation: "get",
  kind: "read",
  targetKey: output.id,
  state: "succeeded",
  at: ago(100 - seq),
  output: redact(output, "output"),
  ...more,
});
const edited = (seq, output, more = {}) => got(seq, output, { operation: "edit", kind: "edit", ...more });

function judge(entry, input, earlier = [], more = {}) {
  const tool = toolOf(entry);
  const present = { input: redact(input, "input"), now: NOW, ...more };
  return applyRules(tool, { ...present, facts: pickFacts(tool, present, earlier.toSorted(compareCalls)) });
}

test.each([
  [{ ...sourceOf({}), limitz: [] }, /Unrecognized key: "limitz"/],
  [sourceOf({ rules: [rule("size(input.items)")] }), /gives int, and must give true or false/],
  [sourceOf({ rules: [rule("has(facts.order)")] }), /the tool has no facts/],
  [sourceOf({ facts: { order: ORDER }, rules: [rule("facts.ordr.total > 1")] }), /its facts are order/],
  [sourceOf({ facts: { order: ORDER }, rules: [rule("facts.order.pin == input.pin")] }), /never stored/],
  [sourceOf({ facts: { order: { from: ["orders.gte"] } } }), /orders.gte, which is not in the catalogue/],
  [sourceOf({ facts: { order: { ...ORDER, where: "now > now" } } }), /sees only input and output/],
  [sourceOf({ rules: [rule("totals['nope'].count > 1")] }), /no limit with that id/],
  [{ ...sourceOf({}), limits: [{ id: "l", within_s: 1, tools: ["orders.get"] }] }, /limits count changes only/],
  [{ ...sourceOf({}), limits: [{ id: "l", within_s: 1, tools: ["pai"] }] }, /pai, which is not in the catalogue/],
  [{ ...sourceOf({}), limits: [{ id: "l", within_s: 1, message: "{ammount}" }] }, /limit "l": its message has/],
  [sourceOf({ rules: [rule("totals['repeated-on-target'].amount.minor > 1")] }), /two numbers/],
  [sourceOf({ rules: [rule("true", { approvers: 2 })] }), /asks nobody/],
  [sourceOf({ target: "facts.order.id" }), /target reads facts/],
  [sourceOf({ consequence: "Refund {ammount}" }), /consequence has \{ammount\}, which is not a valid/],
  [sourceOf({ rules: [rule("true", { message: "Over {limit}" })] }), /message of rule "r" has \{limit\}/],
])("a catalogue is refused: %#", (source, problem) => {
  expect(problemsOf(source)).toMatch(problem);
});

test("a sentence works its expressions out, but not from a mark", () => {
  const { consequence } = toolOf({ consequence: "Mail {size(input.to)}: {input.to.0}, {size(input.to[0])} {'{'}" });
  const input = redact({ to: ["ada@example.com", "bob@example.com"] }, "input").shown;
  expect(consequence({ input })).toBe("Mail 2: [masked email], (hidden) {");
});

describe("a catalogue that the last release stored", () => {
  const stored = (entry) => atOnce(loadingCatalogue(sourceOf(entry), 3));
  const situation = { input: redact({ to: "x" }, "input") };

  test.each([
    { rules: [rule("input.to.matches('^(?!x)')")] },
    { rules: [rule("input.to.matches('^(?=x)')", { then: "allow" })] },
    { target: "input.to.matches('(?=x)') ? 'a' : 'b'" },
    { error_when: "output.matches('(?<!no )error')" },
  ])("asks a person where %j no longer compiles", (entry) => {
    const catalogue = stored(entry);
    expect(catalogue.problems).toHaveLength(1);
    expect(applyRules(catalogue.find("pay"), situation)).toMatchObject({
      decision: "approval_required",
      cause: "rule_failed",
    });
  });

  test("keeps a slip in a consequence as it was typed, and still decides", () => {
    const tool = stored({ consequence: "Pay {ammount} to {input.to}" }).find("pay");
    expect(tool.consequence({ input: { to: "x" } })).toBe("Pay {ammount} to x");
    expect(applyRules(tool, situation).decision).toBe("approved");
  });
});

describe("a fact", () => {
  const pick = (earlier, fact = ORDER, present = {}, more = false) =>
    pickFacts(
      toolOf({ facts: { order: fact } }),
      { input: redact({ order_id: "A" }, "input"), now: NOW, ...present },
      earlier.toSorted(compareCalls),
      more,
    ).get("order");
  const both = { ...ORDER, from: ["orders.get", "orders.edit"] };
  const A = { id: "A" };

  test.each([
    ["is the latest that fits", [got(1, A), got(2, A), got(3, { id: "B" }), got(4, {})], [2]],
    ["comes only from a success", [got(1, A), got(2, A, { state: "nothing" })], [1]],
    ["is not too old", [got(1, A, { at: ago(901) })], []],
    ["is never too old with no time", [got(1, A, { at: undefined }), got(2, A, { at: ago(901) })], [1]],
    ["goes by position", [got(1, A, { at: undefined, position: 9 }), got(2, A, { at: undefined, position: 3 })], [1]],
    ["lapses after a change on its target", [got(1, A), got(2, A), edited(3, A)], []],
    ["lapses after a change that may have happened", [got(1, A), edited(2, A, { state: "maybe" })], []],
    ["lapses while an earlier change still runs", [edited(1, A, { state: "running" }), got(2, A)], []],
    ["outlasts a change that failed", [got(1, A), edited(2, A, { state: "nothing" })], [1]],
    ["outlasts a change elsewhere, and an earlier one", [edited(1, A), got(2, A), edited(3, { id: "B" })], [2]],
    ["may be JSON in text", [got(1, A, { output: redact('{"id":"A"}', "output") })], [1]],
  ])("%s", (_, earlier, seqs) => {
    expect(pick(earlier)).toMatchObject({ seqs, status: seqs.length > 0 ? "found" : "none" });
  });

  test("is replaced by a change's own result", () => {
    expect(pick([got(1, A), edited(2, A)], both).seqs).toEqual([2]);
  });

  test("can be every result that still stands", () => {
    const earlier = [got(1, A), got(2, { id: "B" }), got(3, { id: "C" }), edited(4, { id: "B" })];
    expect(pick(earlier, { from: ["orders.get"], every: true }).output.whole).toEqual([A, { id: "C" }]);
  });

  test("is unknown, not absent, when it may lie further back or has expired", () => {
    const flood = Array.from({ length: MOST_RESULTS }, (_, at) => got(at + 2, { id: "B" }, { at: NOW }));
    expect(pick([got(1, A), ...flood]).status).toBe("unknown");
    expect(pick([got(1, { id: "B" })], ORDER, {}, true).status).toBe("unknown");
    expect(pick([got(1, A, { gone: true })], { from: ["orders"] }).status).toBe("unknown");
    const entry = { facts: { order: ORDER }, rules: [rule("has(facts.order)")] };
    expect(judge(entry, { order_id: "A" }, [got(1, A), ...flood]).cause).toBe("rule_failed");
  });
});

describe("the refund of the guide", () => {
  const entry = {
    review_mode: "pre_approval",
    facts: { order: ORDER },
    rules: [
      { id: "look-first", when: "!has(facts.order)", then: "deny", message: "Look {input.order_id} up first." },
      { id: "not-theirs", when: "facts.order.customer_id != call.customer_id", then: "deny" },
      { id: "large", when: "input.amount > 50000", then: "require_approval", approvers: 2, group: "finance" },
      { id: "at-night", when: "now.getHours('Pacific/Honolulu') < 6", then: "require_approval", shadow: true },
      { id: "within-total", when: "input.amount <= facts.order.total", then: "allow" },
    ],
  };
  const earlier = [got(7, { id: "A", customer_id: "c1", total: 4800, note: "unread" })];
  const by = (customer_id) => ({ call: redact(customer_id ? { customer_id } : {}, "call") });

  test("is denied until the order has been read", () => {
    expect(judge(entry, { order_id: "A", amount: 1 }, [], by("c1"))).toMatchObject({
      decision: "denied",
      message: "Look A up first.",
      read: [{ fact: "order", seqs: [], fields: [] }],
    });
  });

  test("is allowed, with what the record said and what the shadow rule would have done", () => {
    const fields = [
      { path: "customer_id", value: "c1" },
      { path: "total", value: 4800 },
    ];
    expect(judge(entry, { order_id: "A", amount: 4800 }, earlier, by("c1"))).toMatchObject({
      decision: "approved",
      rule: "within-total",
      shadow: [{ rule: "at-night", would: "require_approval" }],
      read: [{ fact: "order", seqs: [7], fields }],
    });
  });

  test("asks its own approvers, also when a rule before it cannot be evaluated", () => {
    const terms = { decision: "approval_required", approvers: 2, groups: ["finance"] };
    const input = { order_id: "A", amount: 60_000 };
    expect(judge(entry, input, earlier, by("c1"))).toMatchObject({ ...terms, rule: "large" });
    expect(judge(entry, input, earlier, by())).toMatchObject({
      ...terms,
      message: 'The rule "not-theirs" could not be evaluated: call.customer_id is missing.',
    });
  });
});

describe("a masked value", () => {
  const email = "ada@example.com";
  const input = { order_id: "A", to: email, cc: [email], people: [{ email, age: 3 }] };
  const order = { id: "A", email, people: input.people, seen: { [email]: 1 }, api_key: "sk_live_0123456789abcdef" };
  const verdictOf = (rules, facts = { order: ORDER }) => judge({ facts, rules }, input, [got(1, order)]);

  test.each([
    "input.to == facts.order.email",
    "facts.order.email in input.cc",
    "input.to in [facts.order.id, facts.order.email]",
    "input.people == facts.order.people && size(input.people) == 1 && has(input.to)",
    "facts.order.people.exists(p, p.email == input.to && p.age == 3)",
  ])("may be compared with another field by anyone: %s", (when) => {
    const verdict = verdictOf([rule(when, { id: "s", shadow: true }), rule(when)]);
    expect(verdict).toMatchObject({ decision: "denied", shadow: [{ would: "deny" }] });
    expect(verdict.unseenBy).toBeUndefined();
    expect(JSON.stringify(verdict)).not.toContain("ada");
  });

  test.each([
    "input.to == 'GUESS'",
    "input.to.startsWith('GUESS')",
    "input.to >= 'GUESS'",
    "'GUESS' in input.cc",
    "input.cc == ['GUESS']",
    "input.to in [input.order_id, 'GUESS']",
    "['GUESS'].exists(guess, guess == input.to)",
    "cel.bind(guess, 'GUESS', guess == input.to)",
    "(true ? 'GUESS' : input.order_id) == input.to",
    "input.?none.orValue('GUESS') == input.to",
    "input.people[0] == {'email': 'GUESS', 'age': 3}",
    "{'GUESS': true}[?input.to].hasValue()",
    "'GUESS' in facts.order.seen",
    "facts.order.seen[?'GUESS'].hasValue()",
    "facts.order.seen.exists(key, key == 'GUESS')",
    "size(input.to) == size('GUESS')",
  ])("is the gate's alone to test otherwise: %s", (pattern) => {
    for (const [guess, decision] of [
      [email, "denied"],
      ["zed@example.org.uk", "approved"],
    ]) {
      const when = pattern.replace("GUESS", guess);
      const verdict = verdictOf([rule(when, { id: "s", shadow: true }), rule(when)]);
      expect(verdict).toMatchObject({ decision, unseenBy: "r", shadow: [{ would: "not_judged" }] });
      expect(JSON.stringify(verdict.read)).not.toContain("ada");
    }
  });

  test.each([email, "zed@example.org"])("is not guessed through a fact's where: %s", (guess) => {
    const facts = { probe: { from: ["orders.get"], where: `output.email == '${guess}'` } };
    expect(verdictOf([rule("has(facts.probe)", { shadow: true })], facts).shadow).toEqual([
      { rule: "r", would: "not_judged" },
    ]);
  });

  test("stays masked in a message", () => {
    const message = "{facts.order.email} {input.to.substring(0, 3)} {input.to == 'ada@example.com'} {facts.order.id}";
    expect(verdictOf([rule("true", { message })]).message).toBe("[masked email] (hidden) (hidden) A");
  });

  test.each([
    ["removed", order, "facts.order.api_key != ''"],
    ["expired", redact(order, "output").shown, "facts.order.email != input.to"],
    ["cut", redact({ id: "A", text: "a ".repeat(20_000) }, "output").shown, "!facts.order.text.contains('b')"],
    ["left out by the SDK", { id: "A", not_recorded: "The rest is too large." }, "!has(facts.order.flags)"],
  ])("cannot be evaluated once it is %s", (_, output, when) => {
    const verdict = judge({ facts: { order: ORDER }, rules: [rule(when, { then: "allow" })] }, input, [got(1, output)]);
    expect(verdict).toMatchObject({ decision: "approval_required", cause: "rule_failed", unseenBy: "r" });
  });
});

test("a rule that is past its budget asks a person", () => {
  const items = Array.from({ length: 4000 }, (_, at) => at);
  const rules = [rule("input.items.all(a, input.items.all(b, a >= 0))", { then: "allow" })];
  expect(judge({ rules }, { items })).toMatchObject({
    decision: "approval_required",
    message: expect.stringMatching(/too much work/),
  });
});

test("a rule that reads the time of an action that has none is not for a trial to judge", () => {
  const entry = { rules: [rule("now.getHours() < 6 && agent.version == '2'")] };
  expect(judge(entry, {}, [], { now: undefined, agent: { version: "2" } }).unseenBy).toBe("r");
  expect(judge(entry, {}, [], { now: ago(8 * 3600), agent: { version: "2" } }).decision).toBe("denied");
});
