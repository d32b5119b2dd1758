import fc from "fast-check";
import { expect, test } from "vitest";
import { catalogues } from "@/db/schema/settings";
import { activityKey } from "@/lib/domain/rule-activity";
import { begin, decide, finish, propose } from "@/lib/server/core/gate";
import { change } from "@/lib/server/core/write/change";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { recentActivity } from "@/lib/server/features/catalogue/activity";
import { catalogueInForce } from "@/lib/server/features/catalogue/catalogue";
import { tryCatalogue } from "@/lib/server/features/catalogue/trial";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

await openTestInstall();

const entry = (rules, more = {}) => ({ tool: "act", kind: "refund", review_mode: "sample", rules, ...more });
const denying = (when) => entry([{ id: "r", when, then: "deny" }]);

async function shop(source) {
  const team = await newWorkspace();
  if (source) await applyCatalogue(team.operator, source);
  const key = await team.key();
  async function run(call, output = {}) {
    const reply = await propose(key, call);
    if (reply.state !== "approved") return reply;
    const { attempt_id } = await begin(key, reply.action_id, { input: call.input });
    await finish(key, reply.action_id, attempt_id, { result: "succeeded", output });
    return reply;
  }
  return { ...team, run };
}

test.each([
  ["input.to.matches('^([a-zA-Z0-9]+\\\\.?)+@example\\\\.com$')", { to: `${"a".repeat(200)}@other.com` }, "approved"],
  ['input.sql.matches("(?i)drop table")', { sql: "DROP TABLE orders" }, "denied"],
  ["input.all.all(a, input.all.all(b, a >= 0))", { all: Array(4000).fill(1) }, "awaiting_approval"],
])("the gate answers under %s", async (when, input, state) => {
  const { run } = await shop({ tools: [denying(when)] });
  expect((await run({ tool: "act", input })).state).toBe(state);
});

test("a stored pattern that RE2 does not take asks a person, until the next version mends it", async () => {
  const { run, operator } = await shop();
  const body = JSON.stringify({ tools: [denying("input.to.matches('^(?!staff)')")] });
  await change(operator, async (book) => {
    await book.store.insert(catalogues).values({ version: 1, body, appliedBy: "command", appliedAt: new Date() });
    book.settingsChanged();
  });
  expect(await run({ tool: "act", input: { to: "x" } })).toMatchObject({ state: "awaiting_approval" });
  expect((await catalogueInForce(operator)).problems).toMatchObject([{ path: ["tools", 0, "rules", 0, "when"] }]);
  await applyCatalogue(operator, { tools: [denying("!input.to.startsWith('staff')")] });
  expect((await run({ tool: "act", input: { to: "y" } })).state).toBe("denied");
});

test("each rule and limit counts how often it fired, how people decided, and what it would have done", async () => {
  const rules = [
    { id: "watch", when: "input.n > 1", then: "deny", shadow: true },
    { id: "ask", when: "input.n > 10", then: "require_approval" },
  ];
  const limits = [
    { id: "two", within_s: 60, max_count: 2, then: "deny" },
    { id: "one", within_s: 60, max_count: 1, shadow: true },
  ];
  const { run, operator, person } = await shop({ tools: [entry(rules)], limits });
  const approver = await person("approver");
  const act = (input) => run({ tool: "act", input });
  for (const [n, decision] of [
    [11, "approved"],
    [12, "denied"],
  ]) {
    const { action_id, input_hash } = await act({ n });
    await decide(approver, action_id, { decision, input_hash, reason: "Checked" });
  }
  for (const input of [{}, { n: 1 }, { n: 2 }, { n: 3 }]) await act(input);

  const { of } = await recentActivity(operator);
  expect(of[activityKey("ask", "act")]).toMatchObject({ asked: 3, failed: 1, peopleApproved: 1, peopleDenied: 1 });
  expect(of[activityKey("watch", "act")]).toMatchObject({ wouldHold: 5, denied: 0 });
  expect(of[activityKey("two")]).toMatchObject({ denied: 1 });
  expect(of[activityKey("one")]).toMatchObject({ wouldHold: 2, asked: 0 });
});

test("a trial of the catalogue in force gives the gate's own decisions", async () => {
  const source = {
    tools: [
      { tool: "look", kind: "read", review_mode: "sample", target: "input.id" },
      entry(
        [
          { id: "look-first", when: "!has(facts.order)", then: "deny" },
          { id: "not-theirs", when: "facts.order.email != input.to", then: "deny" },
          {
            id: "past-total",
            when: "totals['order'].amount + input.amount > facts.order.total",
            then: "require_approval",
          },
        ],
        {
          target: "input.id",
          amount: { minor: "input.amount", currency: "USD" },
          facts: { order: { from: ["look"], where: "output.id == input.id" } },
        },
      ),
    ],
    limits: [
      { id: "order", per: ["target"], within_s: 3600 },
      { id: "customer", per: ["customer"], within_s: 3600, max_count: 3, then: "deny" },
    ],
  };
  const { run, operator } = await shop(source);
  const step = fc.record({
    id: fc.constantFrom(..."ABC"),
    who: fc.constantFrom(..."xyz"),
    looks: fc.nat(3),
    isTheirs: fc.nat(4),
  });
  const gate = [];
  for (const [place, { id, who, looks, isTheirs }] of fc.sample(step, { seed: 1, numRuns: 40 }).entries()) {
    const ids = { conversation_id: who, customer_id: who };
    if (looks) await run({ tool: "look", input: { id }, ...ids }, { id, email: "ada@example.com", total: 4000 });
    const input = { id, amount: 1000 + place, to: isTheirs ? "ada@example.com" : "bob@example.com" };
    const { action_id, state } = await run({ tool: "act", input, ...ids });
    gate.push({ action_id, decision: state === "awaiting_approval" ? "approval_required" : state });
  }
  const { items } = await tryCatalogue(operator, source, { items: true });
  expect(items).toMatchObject(gate);
  expect([...new Set(items.map(({ rule }) => rule))]).toEqual(
    expect.arrayContaining([null, "look-first", "not-theirs", "past-total", "customer"]),
  );
});
