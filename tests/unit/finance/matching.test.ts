import fc from "fast-check";
import { expect, test } from "vitest";
import { assign } from "@/lib/domain/matching/assign";
import { matchRows } from "@/lib/domain/matching/match";
import { reversalId } from "@/lib/domain/matching/model";
import { summarize } from "@/lib/domain/matching/totals";
import { usd } from "../../support/cases";

const MINUTE = 60_000;
const period = { start: 0, end: 10_000 * MINUTE };

const row = (id, more = {}) => ({
  line: 1,
  id,
  reversal: false,
  paymentKeys: [],
  at: 100 * MINUTE,
  amount: usd(4800),
  mayBeConverted: false,
  booked: usd(-4800),
  ...more,
});
const named = (reference, more = {}) => row(`txn_${reference}`, { reference, paymentKeys: ["pay"], ...more });
const failure = (reference, more = {}) =>
  row(reversalId(reference), { reference, reversal: true, at: 200 * MINUTE, ...more });

function action(key, references, more = {}) {
  const { at = 100 * MINUTE, amount = usd(4800) } = more;
  const effects = references.map((reference) => ({ reference, amount, at, standing: true }));
  return { key, isRefund: true, targetKey: "pay", amount, at, openAttempts: 0, effects, ...more };
}
const unknown = (key, more = {}) => action(key, [], { openAttempts: 1, ...more });

function match(rows, actions, pairs = [], otherRows = []) {
  const result = matchRows({ rows, actions, pairs, period, otherRows });
  return { ...result, lessons: result.revisions.flatMap(({ tell }) => tell) };
}
const outcomes = ({ lines }) => lines.map(({ outcome }) => outcome);
const suggested = ({ lines }) =>
  lines.flatMap(({ row, suggestion }) => (suggestion ? `${row.id} ${suggestion.action.key}` : []));

test("a row that the log already has teaches nothing", () => {
  const result = match([named("re_1")], [action("a", ["re_1"])]);
  expect([outcomes(result), result.lessons, result.pairs]).toEqual([["matched"], [], []]);
});

test("an action id settles an unknown action, and a second row with it is a duplicate", () => {
  const result = match([named("re_1", { actionKey: "a" }), named("re_2", { actionKey: "a" })], [unknown("a")]);
  expect(outcomes(result)).toEqual(["matched", "duplicate"]);
  expect(result.lessons.map(({ reference }) => reference)).toEqual(["re_1", "re_2"]);
});

test("a refund by hand for the same payment and amount is a duplicate, but not beside another kind of action", () => {
  expect(outcomes(match([named("re_0"), named("re_1")], [action("a", ["re_1"])]))).toEqual(["duplicate", "matched"]);
  expect(outcomes(match([named("re_0")], [action("a", ["cap_1"], { isRefund: false })]))).toEqual(["only_at_provider"]);
  expect(outcomes(match([named("re_0"), named("re_1")], []))).toEqual(["only_at_provider", "only_at_provider"]);
});

test("a row that may be a twin's refund still on its way is suggested, not called a duplicate", () => {
  const result = match([named("re_1"), named("re_2")], [action("a", ["re_1"]), unknown("b")]);
  expect([outcomes(result), suggested(result), result.lessons]).toEqual([
    ["matched", "only_at_provider"],
    ["txn_re_2 b"],
    [],
  ]);
});

test("a refund made again after the first one failed is no duplicate", () => {
  const rows = [named("re_1"), failure("re_1"), named("re_2", { at: 300 * MINUTE })];
  const result = match(rows, [action("a", ["re_1"])]);
  expect(outcomes(result)).toEqual(["failed", "reversed", "only_at_provider"]);
  expect(result.lessons).toMatchObject([{ reversal: true, reference: "re_1" }]);
});

test("a failure finds the refund that only its action id tied to the log", () => {
  const result = match([named("re_1", { actionKey: "a" }), failure("re_1")], [unknown("a")]);
  expect(outcomes(result)).toEqual(["failed", "reversed"]);
});

test("an amount in the account's currency is not set against the customer's", () => {
  const euros = () => [action("a", ["re_1"], { amount: { minor: 4400, currency: "EUR" } })];
  const converted = match([named("re_1", { mayBeConverted: true })], euros());
  expect([outcomes(converted), converted.lessons]).toEqual([["matched"], []]);
  expect(outcomes(match([named("re_1")], euros()))).toEqual(["amount_differs"]);
});

test("a refund whose row falls just outside the period is not missing", () => {
  const result = match([named("re_1", { at: period.end })], [action("a", ["re_1"], { at: period.end - 1 })]);
  expect(outcomes(result)).toEqual(["outside_period"]);
});

test("rows with no reference are suggested their nearest refund, and change nothing", () => {
  const rows = [
    row("staff", { at: 50 * MINUTE }),
    row("t1"),
    row("t2", { at: 200 * MINUTE }),
    row("t3", { at: 201 * MINUTE }),
  ];
  const result = match(rows, [action("a", ["re_1"]), action("b", ["re_2"], { at: 200 * MINUTE, openAttempts: 1 })]);
  expect(suggested(result)).toEqual(["t1 a", "t2 b", "t3 b"]);
  expect(result.lines.slice(1, 4).map(({ suggestion }) => [suggestion.clear, suggestion.further])).toEqual([
    [true, false],
    [false, false],
    [false, true],
  ]);
  expect(result.lessons).toEqual([]);
});

test("a row for another amount is suggested by its payment, unless that refund has a better row", () => {
  const converted = row("t1", { paymentKeys: ["pay"], amount: usd(5208) });
  const alone = match([converted], [action("a", ["re_1"])]);
  expect([suggested(alone), alone.lines[0].suggestion.clear]).toEqual([["t1 a"], false]);
  expect(suggested(match([converted, row("t2", { paymentKeys: ["pay"] })], [action("a", ["re_1"])]))).toEqual(["t2 a"]);
});

test("a confirmed pair settles an unknown without giving it a made-up reference", () => {
  const result = match([row("t1")], [unknown("a")], [{ rowId: "t1", actionKey: "a", by: "pair" }]);
  expect(result.lessons).toMatchObject([{ actionKey: "a", reference: undefined }]);
});

test("a row in a later file is a duplicate of the one that an earlier file paired", () => {
  const pairs = [{ rowId: "t1", actionKey: "a", by: "pair" }];
  const result = match([row("t2", { actionKey: "a" })], [action("a", [undefined], { at: -MINUTE })], pairs, [
    row("t1", { at: -MINUTE }),
  ]);
  expect(outcomes(result)).toEqual(["duplicate"]);
  expect(result.lessons.map(({ reference }) => reference)).toEqual(["t1", "t2"]);
});

test("the best assignment overall does not cross two rows that are seconds apart", () => {
  const at = (seconds) => 100 * MINUTE + seconds * 1000;
  const retried = action("a", ["re_b"], { at: at(4), openAttempts: 1 });
  retried.effects[0].at = at(10);
  const { lines } = match([row("first", { at: at(5) }), row("second", { at: at(10) })], [retried]);
  expect(lines.slice(0, 2).map(({ suggestion }) => suggestion.effect?.reference)).toEqual([undefined, "re_b"]);
});

test("no order-keeping assignment is closer than the one chosen, and a crowd is paired whole", () => {
  const worth = (a, b) => 1 / (1 + Math.abs(a.at - b.at) / MINUTE);
  const best = ([left, ...lefts], rights) =>
    left
      ? Math.max(best(lefts, rights), ...rights.map((one, at) => worth(left, one) + best(lefts, rights.slice(at + 1))))
      : 0;
  const side = fc
    .array(fc.integer({ min: 0, max: 600_000 }), { maxLength: 5 })
    .map((all) => all.sort((a, b) => a - b).map((at) => ({ at })));
  const property = fc.property(side, side, (lefts, rights) => {
    const pairs = [...assign(lefts, rights, { reach: Number.POSITIVE_INFINITY })];
    expect(new Set(pairs.map(([, right]) => right)).size).toBe(Math.min(lefts.length, rights.length));
    expect(pairs.reduce((sum, [left, right]) => sum + worth(left, right), 0)).toBeGreaterThanOrEqual(
      best(lefts, rights) - 1e-9,
    );
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
  const crowd = (at) => Array.from({ length: 2000 }, () => ({ at }));
  expect(assign(crowd(0), crowd(MINUTE), { reach: MINUTE }).size).toBe(2000);
});

test("a row that a person took apart from an action is neither tied to it nor suggested for it", () => {
  const apart = [
    { rowId: "txn_re_0", actionKey: "a", by: "apart" },
    { rowId: "t1", actionKey: "b", by: "apart" },
  ];
  const result = match(
    [named("re_0"), named("re_1"), row("t1")],
    [action("a", ["re_1"]), unknown("b", { targetKey: "other" })],
    apart,
  );
  expect([outcomes(result), suggested(result)]).toEqual([["only_at_provider", "matched", "only_at_provider"], []]);
});

test("every row counts once, totals tie, and no second run adds or undoes an effect", () => {
  const small = fc.integer({ min: 0, max: 3 });
  const rows = fc.uniqueArray(
    fc.record({
      n: fc.integer({ min: 0, max: 7 }),
      hasReference: fc.boolean(),
      action: fc.option(small),
      pay: small,
      failed: fc.boolean(),
    }),
    { selector: ({ n }) => n },
  );
  const property = fc.property(rows, fc.array(small, { minLength: 4, maxLength: 4 }), (specs, shapes) => {
    const actions = shapes.map((shape, n) =>
      action(`a${n}`, [[`re_${n}`], [undefined], [], []][shape], {
        targetKey: `p${n}`,
        openAttempts: Number(shape === 2),
      }),
    );
    const statement = specs.flatMap(({ n, hasReference, action, pay, failed }) => [
      row(`t${n}`, {
        line: n,
        reference: hasReference ? `re_${n}` : undefined,
        actionKey: action === null ? undefined : `a${action}`,
        paymentKeys: [`p${pay}`],
      }),
      ...(failed && hasReference ? [failure(`re_${n}`, { booked: usd(4800) })] : []),
    ]);
    const first = match(statement, actions);
    const { control } = summarize(first.lines);
    expect(control.reduce((sum, { rows }) => sum + rows, 0)).toBe(statement.length);
    expect(control.reduce((sum, { minor }) => sum + minor, 0)).toBe(
      statement.reduce((sum, { booked }) => sum + booked.minor, 0),
    );

    const second = match(statement, actions, first.pairs);
    expect(second.lessons).toEqual([]);
    expect(outcomes(second)).toEqual(outcomes(first));
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
});
