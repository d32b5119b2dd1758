import { expect, test } from "vitest";
import { Random } from "@/bench/random";
import { decisionOf, holding, totalsForRules } from "@/lib/domain/limits/judge";
import { limitsSchema } from "@/lib/domain/limits/schema";
import { describeLimit, limitReason, standingSentence } from "@/lib/domain/limits/sentences";
import { Tally } from "@/lib/domain/limits/tally";
import { DEFAULT_LIMIT, limitsInForce } from "@/lib/domain/limits/terms";
import { pausesOn } from "@/lib/domain/pauses";

const usd = (minor) => ({ minor, currency: "USD" });
const refund = (minor, more = {}) => ({
  ...{ tool: "payments", operation: "refund", kind: "refund", targetKey: "pay_1", customerKey: "cus_1" },
  ...{ amount: usd(minor), ...more },
});
const PER_CUSTOMER = {
  ...{ id: "per-customer", kinds: ["refund", "credit"], per: ["customer"], within_s: 2_592_000 },
  max_amount: { USD: 20_000, EUR: 20_000 },
};

/** The standing of `call` at `at`, after the earlier calls all ran at time 0. */
function after(limit, earlier, call, at = 1) {
  const tally = new Tally([limit]);
  for (const one of earlier) tally.add(one, { at: 0, amount: one.amount });
  return tally.standings(call, at)[0];
}

test("every catalogue has the default, unless it replaces it or lists no limits", () => {
  const own = { ...DEFAULT_LIMIT, max_count: 9 };
  expect(limitsInForce(undefined)).toEqual([DEFAULT_LIMIT]);
  expect(limitsInForce([PER_CUSTOMER])).toEqual([PER_CUSTOMER, DEFAULT_LIMIT]);
  expect(limitsInForce([own])).toEqual([own]);
  expect(limitsInForce([])).toEqual([]);
});

test("the default holds the fourth action with an amount of one kind on one target, for a day", () => {
  const three = [refund(100), refund(200), refund(300)];
  expect(after(DEFAULT_LIMIT, three.slice(1), refund(1)).passed).toBeUndefined();
  expect(after(DEFAULT_LIMIT, three, refund(1), 86_399_999).passed).toBe("count");
  expect(after(DEFAULT_LIMIT, three, refund(1), 86_400_000).count).toBe(0);
  for (const other of [{ kind: "credit" }, { targetKey: "pay_2" }, { tenantKey: "other" }])
    expect(after(DEFAULT_LIMIT, three, refund(1, other)).count).toBe(0);
  for (const other of [{ amount: undefined }, { targetKey: undefined }, { kind: "read" }])
    expect(after(DEFAULT_LIMIT, three, refund(1, other))).toBeUndefined();
});

test("money is summed across tools, each currency apart, and the maximum itself may stand", () => {
  const earlier = [
    refund(15_000),
    refund(4000, { tool: "wallet", kind: "credit" }),
    refund(0, { amount: { minor: 19_000, currency: "EUR" } }),
    refund(-50_000),
  ];
  expect(after(PER_CUSTOMER, earlier, refund(1000)).passed).toBeUndefined();
  const passed = after(PER_CUSTOMER, earlier, refund(2500));
  expect(standingSentence(passed, usd(2500))).toBe("This makes $215 of $200 for this customer in 30 days.");
  expect(limitReason(passed, usd(2500))).toContain('"per-customer"');
  expect(totalsForRules([passed])).toEqual({ "per-customer": { count: 4, amount: 19_000 } });
});

test.each([
  ["no_customer", { customerKey: undefined }],
  ["no_amount", { amount: undefined }],
  ["negative_amount", { amount: usd(-1) }],
  ["other_currency", { amount: { minor: 1, currency: "JPY" } }],
])("with %s a call goes to a person, even under a limit that denies", (doubt, change) => {
  const standing = after({ ...PER_CUSTOMER, then: "deny" }, [], refund(1, change));
  expect([standing.doubt, decisionOf(standing)]).toEqual([doubt, "approval_required"]);
});

test("a denial comes first, and an alert, a shadow and a limit with no maximum hold nothing", () => {
  const limit = (id, more) => ({ id, within_s: 60, max_count: 0, ...more });
  const tally = new Tally([
    limit("asks"),
    limit("alerts", { then: "alert" }),
    limit("shadow", { then: "deny", shadow: true }),
    limit("totals", { max_count: undefined, per: ["customer"] }),
    limit("denies", { then: "deny" }),
  ]);
  const standings = tally.standings(refund(1, { customerKey: undefined }), 0);
  expect(holding(standings).map(({ limit }) => limit.id)).toEqual(["denies", "asks"]);
});

test("without recorded times, only one conversation's actions count together", () => {
  const tally = new Tally([DEFAULT_LIMIT]);
  for (const conversationKey of ["one", "one", "two", undefined]) tally.add(refund(1, { conversationKey }), {});
  const count = (conversationKey, at) => tally.standings(refund(1, { conversationKey }), at)[0].count;
  expect([count("one"), count("two"), count(undefined), count("one", 5), count("three", 5)]).toEqual([2, 1, 0, 2, 0]);
});

test("the tally agrees with counting afresh", () => {
  const random = new Random(1);
  const tally = new Tally([{ id: "l", per: ["target"], within_s: 5 }]);
  const ran = [];
  for (let at = 0; ran.length < 2000; at += random.int(300)) {
    const call = refund(random.int(900), { targetKey: random.pick(["a", "b", "c"]) });
    const others = ran.filter((one) => one.targetKey === call.targetKey && one.at > at - 5000);
    const amount = others.reduce((sum, one) => sum + one.amount.minor, 0);
    expect(tally.standings(call, at)).toMatchObject([{ count: others.length, amount }]);
    ran.push({ ...call, at: at + (random.odds(0.1) ? random.int(9000) : 0) });
    tally.add(call, ran.at(-1));
  }
});

test.each([
  [
    PER_CUSTOMER,
    "At most $200 or €200 per customer in 30 days, over refund and credit actions. Past that, ask a person.",
  ],
  [
    DEFAULT_LIMIT,
    "At most 3 actions per target and kind in 24 hours, over changes that have an amount and a target. Past that, ask a person.",
  ],
  [{ id: "t", tools: ["mail"], within_s: 90 }, "Keep totals in 90 seconds, over calls of mail, for rules to read."],
])("a limit reads back as a sentence", (limit, sentence) => {
  expect(describeLimit(limit)).toBe(sentence);
});

test.each([
  [[{ ...PER_CUSTOMER, then: "pause" }], "can hold only"],
  [[{ ...PER_CUSTOMER, within_s: 367 * 86_400 }], "366 days"],
  [[{ ...PER_CUSTOMER, max_amount: { USD: 199.99 } }], "minor units"],
  [[{ ...PER_CUSTOMER, max_amount: { usd: 1 } }], "capitals"],
  [[{ ...PER_CUSTOMER, kinds: ["read"] }], "changes only"],
  [[PER_CUSTOMER, PER_CUSTOMER], "earlier limit"],
])("a limit that cannot work is refused with its cause", (limits, cause) => {
  expect(limitsSchema.safeParse(limits).error.issues[0].message).toContain(cause);
});

test("a pause holds the changes that it matches, and a read only if it names the tool", () => {
  const call = refund(1, { agent: { id: "billing", version: "2" } });
  const read = { ...call, kind: "read" };
  const held = (match, one, limit) => pausesOn([{ id: "p", then: "deny", match, limit }], one).length > 0;
  for (const match of [{}, { agentId: "billing", agentVersion: "2" }, { kind: "refund" }])
    expect([held(match, call), held(match, read)]).toEqual([true, false]);
  for (const match of [{ tool: "payments" }, { tool: "payments.refund" }, { tool: "payments", operation: "refund" }])
    expect([held(match, call), held(match, read)]).toEqual([true, true]);
  for (const match of [{ agentVersion: "3" }, { tool: "pay" }, { tenantKey: "t" }, { agentId: null }])
    expect(held(match, call)).toBe(false);
  expect(held({ agentId: "billing" }, call, { id: "l", kinds: ["cancellation"] })).toBe(false);
  expect(held({ agentId: null }, refund(1), { id: "l" })).toBe(true);
});
