import fc from "fast-check";
import { expect, test } from "vitest";
import { library } from "@/lib/domain/cel/functions";
import { asPayload, compileExpression } from "@/lib/domain/expression";

const run = (source, input) => compileExpression(source).run({ input: asPayload(input) });

test("a pattern that makes JavaScript backtrack costs steps in step with the text", () => {
  const source = "input.to.matches('^([a-zA-Z0-9]+\\\\.?)+@example\\\\.com$')";
  const [short, long] = [28, 2800].map((letters) => run(source, { to: `${"a".repeat(letters)}@other.com` }));
  expect([short.value, long.value]).toEqual([false, false]);
  expect(long.spent).toBeLessThan(short.spent * 100);
  expect(run(source, { to: "ada.l@example.com" }).value).toBe(true);
});

test("patterns are RE2's, with its flags", () => {
  expect(run('input.sql.matches("(?i)drop table")', { sql: "DROP Table users" }).value).toBe(true);
  expect(run("input.text.matches(input.pattern)", { text: "abc", pattern: "^a" }).value).toBe(true);
});

const items = Array.from({ length: 4000 }, (_, at) => at);
const big = "a".repeat(500_000);

test.each([
  ["input.items.all(a, input.items.all(b, a != b || a == b))", { items }],
  ["input.items.all(a, input.items.all(b, a >= 0)) || true", { items }],
  ["input.items.exists(a, -1 in input.items)", { items }],
  ["input.items.exists(a, input.text.contains('b'))", { items, text: big }],
  ["input.items.all(a, a.missing)", { items }],
  ["input.items.map(a, 'x').join(input.text) == ''", { items, text: big }],
  ["input.text.lastIndexOf(input.text + 'b') > 0", { text: big }],
  ["duration(input.text) > duration('1s')", { text: "1".repeat(5000) }],
  ["input.text.matches('(a?){500}b')", { text: big }],
  ["'a'.matches(input.text)", { text: big }],
])("%s runs out of budget, at the same step each time", (source, input) => {
  const [first, second] = [run(source, input), run(source, input)];
  expect(first).toMatchObject({ failure: { kind: "budget" }, spent: second.spent });
  expect(first.value).toBeUndefined();
});

test("honest work on a large call is within the budget", () => {
  expect(run("input.items.all(a, a >= 0 && a < 4000)", { items }).value).toBe(true);
  expect(run("input.text.contains('b')", { text: big }).value).toBe(false);
  expect(run("input.text.matches('(?i)drop table')", { text: big.slice(0, 100_000) }).value).toBe(false);
});

test.each([
  ["input.a.matches('(?=x)')", /can never be evaluated/, "input.a.matches('(?=x)')"],
  ["input.ok && input.a.matches('(a)\\\\1')", /can never be evaluated/, "input.a.matches('(a)\\\\1')"],
  ["now.getHours('Europe/Berlyn') < 6", /time zone/, "now.getHours('Europe/Berlyn')"],
  ["now > timestamp('soon')", /ISO 8601/, "timestamp('soon')"],
  ["now - timestamp(input.at) > duration('2 days')", /duration/, "duration('2 days')"],
  ["input.a > 1 / 0", /division by zero/, "1 / 0"],
  ["input.a.startsWith(1)", /startsWith cannot take \(1\)/, "input.a.startsWith(1)"],
  ["input.a.startswith('x')", /not a valid expression/, "input.a.startswith('x')"],
  ["call.amount > 100", /not a valid expression/, "call.amount > 100"],
  ["has(call.customer)", /call has only/, "call.customer"],
  ["agent.name == 'x'", /not a valid expression/, "name"],
])("%s is refused, at its place", (source, message, place) => {
  let error: { message: string; range: { start: number; end: number } };
  try {
    compileExpression(source);
  } catch (thrown) {
    error = thrown;
  }
  expect(error.message).toMatch(message);
  expect(source.slice(error.range.start, error.range.end)).toBe(place);
});

test.each([
  "input.parts.map(p, p.cents).sum() == 350 && [].sum() == 0.0",
  "[input.parts, [], [3]].flatten().size() == 3 && [[[1]], [[2]]].flatten().flatten() == [1, 2]",
  "money(input.parts[0].cents, 'usd') == '$1.00'",
  "timestamp('2024-05-11T03:09:54') == timestamp('2024-05-11T03:09:54Z') && timestamp('2024-05-11').getHours() == 0",
  "timestamp('2026-03-29T01:30:00Z').getHours('Europe/Berlin') == 3",
  "timestamp('2026-03-08T01:30:00Z').getHours('+01:00') == 2",
  "input.?coupon.code.orValue('none') == 'none' && optional.of(1).hasValue() && !optional.none().hasValue()",
  "cel.bind(n, size(input.parts), input.parts.all(p, cel.bind(m, n + 1, m == 3)) && n == 2)",
  "type(input.parts) == list && type(timestamp(0)) == google.protobuf.Timestamp",
  "bytes('{\"a\":[1]}').json().a[0] == 1",
])("%s", (source) => {
  expect(run(source, { parts: [{ cents: 100 }, { cents: 250 }] })).toMatchObject({ value: true });
});

test("any expression gives what the CEL library's own evaluator gives", () => {
  const reference = library.clone().registerVariable("input", "dyn");
  const leaf = fc.constantFrom(
    ..."input.n input.s input.l input.m input.b input.z input.gone input.m.k input.l[0] input.l[9] input.m['k']".split(
      " ",
    ),
    ..."1 2.5 'a' true false null [1,2] {'k':1} input.?gone.orValue(1) input.m[?'k'].hasValue()".split(" "),
    ..."has(input.m.k) has(input.s.k) has(input.gone.k) has(input.z)".split(" "),
  );
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc
        .tuple(tie("expression"), fc.constantFrom(..."== != < >= + - * / % in && ||".split(" ")), tie("expression"))
        .map((parts) => `(${parts.join(" ")})`),
      fc.tuple(fc.constantFrom("!", "-", "size", "string", "int"), tie("expression")).map(([f, a]) => `${f}(${a})`),
      fc.tuple(tie("expression"), tie("expression"), tie("expression")).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
      fc
        .tuple(leaf, fc.constantFrom("all", "exists", "exists_one", "filter", "map"), tie("expression"))
        .map(([list, macro, other]) => `(${list}).${macro}(x, x == ${other})`),
    ),
  }));
  const input = { n: 2, s: "a", l: [1, 2, "a"], m: { k: 1 }, b: true, z: null };
  const comparable = (value) =>
    JSON.stringify(value, (_, part) => {
      if (part instanceof Map) return Object.fromEntries(part);
      return typeof part === "bigint" ? `${part}n` : part;
    });
  const attempt = (evaluate) => {
    try {
      return comparable(evaluate());
    } catch {
      return undefined;
    }
  };
  fc.assert(
    fc.property(expression, (source) => {
      fc.pre(reference.check(source).valid);
      const ours = attempt(() => run(source, input).value);
      // A part that can never be evaluated is refused, even where CEL would pass over it.
      fc.pre(attempt(() => compileExpression(source).reads) !== undefined);
      expect(ours).toBe(attempt(() => reference.evaluate(source, { input })));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
