import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue, catalogueVersions } from "@/lib/server/features/catalogue";
import { tryCatalogue } from "@/lib/server/features/catalogue/trial";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { runCli, startApi } from "../../support/server";

await openTestInstall();
const api = await startApi();

let team: Awaited<ReturnType<typeof newWorkspace>>;
beforeEach(async () => {
  team = await newWorkspace();
});

const READ = { tool: "orders", operation: "get", kind: "read", review_mode: "sample", target: "input.id" };
const REFUND = {
  tool: "refund",
  kind: "refund",
  review_mode: "sample",
  target: "input.id",
  amount: { minor: "input.amount", currency: "USD" },
};
const facts = { order: { from: ["orders.get"], where: "output.id == input.id" } };
const denying = (when, more = {}) => ({
  tools: [READ, { ...REFUND, facts, rules: [{ id: "r", when, then: "deny" }], ...more }],
  limits: [],
});
const at = (day, second = 0) => ({ occurred_at: new Date(Date.UTC(2026, 6, day, 9, 0, second)).toISOString() });
const talk = { conversation_id: "talk" };
const look = (id, output, more) => call(id, "orders.get", { id: output.id }, { output, ...talk, ...more });
const refund = (id, input, more) => call(id, "refund", { id: "A", amount: 100, ...input }, { ...talk, ...more });

async function decisions(source, options = {}) {
  const { items } = await tryCatalogue(team.operator, source, { items: true, ...options });
  return Object.fromEntries(
    items.map(({ action_id, decision, rule }) => [action_id, `${decision} ${rule ?? ""}`.trim()]),
  );
}

test("each action is judged on the facts of its moment, in whatever order they were reported", async () => {
  const events = [
    refund("unread", {}, { ...at(1, 1), result: "rejected" }),
    look("first", { id: "A", status: "delivered" }, at(1, 2)),
    refund("read", {}, at(1, 3)),
    refund("lapsed", {}, at(1, 4)),
    look("slow", { id: "A", status: "delivered" }, { ...at(1, 9), duration_ms: 4000 }),
    refund("too-soon", {}, { ...at(1, 7), result: "rejected" }),
    refund("elsewhere", {}, { ...at(1, 10), conversation_id: "other" }),
    refund("next-day", {}, at(2)),
  ];
  await recordEvents(team.operator, events.toReversed());
  const source = denying("!has(facts.order) || facts.order.status != 'delivered'");
  expect(await decisions(source)).toEqual({
    unread: "denied r",
    read: "approved",
    lapsed: "denied r",
    "too-soon": "denied r",
    elsewhere: "denied r",
    "next-day": "approved",
  });
  expect(await decisions(source, { from: "2026-07-02", to: "2026-07-02" })).toEqual({ "next-day": "approved" });
  expect(await catalogueVersions(team.operator)).toEqual([]);
});

test("calls with no time go by position, and a rule that reads the time cannot judge them", async () => {
  const placed = (position) => ({ occurred_at: undefined, position });
  await recordEvents(team.operator, [refund("after", {}, placed(3)), refund("before", { id: "B" }, placed(1))]);
  await recordEvents(team.operator, [look("b", { id: "B" }, placed(2)), look("a", { id: "A" }, placed(0))]);
  expect(await decisions(denying("!has(facts.order)"))).toEqual({ before: "denied r", after: "approved" });
  expect(await decisions(denying("now.getHours() < 6"))).toEqual({ before: "not_judged r", after: "not_judged r" });
});

test("totals are as recorded, also from before the period, and the default limit is tried too", async () => {
  const customer_id = "c1";
  await recordEvents(team.operator, [
    refund("old", { id: "old", amount: 15_000 }, { ...at(1), customer_id }),
    refund("failed", { id: "failed", amount: 15_000 }, { ...at(2), customer_id, result: "rejected" }),
    ...[1, 2, 3, 4].map((n) => refund(`slice${n}`, { amount: 2000 + n }, { ...at(20, n), customer_id })),
  ]);
  const tools = [READ, REFUND];
  const limit = { id: "month", per: ["customer"], within_s: 30 * 86_400, max_amount: { USD: 20_000 }, then: "deny" };
  const from = "2026-07-10";
  expect(Object.values(await decisions({ tools, limits: [limit] }, { from }))).toEqual([
    "approved",
    "approved",
    "denied month",
    "denied month",
  ]);
  expect((await decisions({ tools }, { from })).slice4).toBe("approval_required repeated-on-target");
  const shadowed = await tryCatalogue(team.operator, { tools, limits: [{ ...limit, shadow: true }] }, { from });
  expect(shadowed.denied).toBe(0);
  expect(shadowed.lines[0]).toMatchObject({ shadow: true, denied: 2, held: { amounts: [{ minor: 4007 }] } });
});

test("a trial compares masked values with each other, and gives the same answer to any guess at one", async () => {
  const email = "ada@example.com";
  await recordEvents(team.operator, [
    look("look", { id: "A", email }, at(1)),
    refund("other", { to: "bob@example.com" }, { ...at(1, 1), result: "rejected" }),
    refund("same", { to: email }, { ...at(1, 2), customer_id: email }),
    call("mail", "mail", {}, at(1, 3)),
  ]);
  expect(await decisions(denying("input.to != facts.order.email"))).toMatchObject({
    same: "approved",
    other: "denied r",
  });

  const perTarget = [{ id: "once", per: ["target"], within_s: 60, max_count: 1 }];
  const mailTo = (guess) => ({ tool: "mail", kind: "mail", review_mode: "sample", target: `'${guess}'` });
  const drafts = (guess) => [
    denying(`input.to == '${guess}'`),
    denying("has(facts.order)", { facts: { order: { from: ["orders"], where: `output.email == '${guess}'` } } }),
    denying("input.to == call.kind", { kind: guess }),
    denying("input.to == call.target", { target: `'${guess}'` }),
    denying("true", { amount: { minor: `input.to == '${guess}' ? 1 : 2`, currency: "USD" } }),
    denying(`call.customer_id == '${guess}'`, { customer: `'${guess}'` }),
    { tools: [{ ...REFUND, target: "input.to" }, mailTo(guess)], limits: perTarget },
  ];
  const tried = (guess) =>
    Promise.all(
      drafts(guess)
        .slice(0, 3)
        .map((draft) => tryCatalogue(team.operator, draft, { items: true })),
    );
  expect(await tried(email)).toEqual(await tried("zed@example.com"));
  for (const place of [3, 4, 5, 6]) {
    const [right, wrong] = [email, "zed@example.com"].map((guess) =>
      tryCatalogue(team.operator, drafts(guess)[place], { items: true }),
    );
    expect(await right).toEqual(await wrong);
  }
});

function fileOf(source) {
  const file = join(mkdtempSync(join(tmpdir(), "catalogue-")), "tools.json");
  writeFileSync(file, JSON.stringify(source));
  return file;
}

const small = { tools: [{ ...REFUND, rules: [{ id: "large", when: "input.amount > 1000", then: "deny" }] }] };
const expecting = (expected) => [
  { name: "a large one", call: { tool: "refund", input: { amount: 5000 } }, expect: expected },
];

test("a PUT names the version that it replaces, and what GET gives can be sent back", async () => {
  const { token } = await team.person("admin");
  expect((await api.get(token, "/catalogue")).body).toEqual({ version: 0, tools: [] });
  expect((await api.call(token, "PUT", "/catalogue", small)).body.error.message).toMatch(/^version: must be/);
  expect((await api.call(token, "PUT", "/catalogue", { ...small, version: 0 })).body).toMatchObject({
    version: 1,
    changed: true,
  });
  const stale = await api.call(token, "PUT", "/catalogue", { tools: [], version: 0 });
  expect([stale.status, stale.body.error.code]).toEqual([409, "catalogue_changed"]);
  const { body } = await api.get(token, "/catalogue");
  expect((await api.call(token, "PUT", "/catalogue", body)).body).toMatchObject({ version: 1, changed: false });
  expect((await api.get((await team.person("approver")).token, "/catalogue")).status).toBe(403);
  expect((await api.get(undefined, "/catalogue.schema.json")).body.properties).toHaveProperty("limits");
});

test("with a URL and a token, the commands test, try and apply a file with no database", async () => {
  await applyCatalogue(team.operator, { tools: [REFUND] });
  await recordEvents(team.operator, [refund("big", { amount: 4800 })]);
  const env = {
    DEEDBOOK_URL: api.url,
    DEEDBOOK_TOKEN: (await team.person("admin")).token,
    DATABASE_URL: "postgres://127.0.0.1:1/none",
  };
  const [good, bad] = ["denied", "approved"].map((expected) => fileOf({ ...small, tests: expecting(expected) }));
  const run = (...args) => runCli(["tools", ...args], env);

  expect(await run("test", bad)).toMatchObject({ code: 1, stdout: expect.stringContaining('got denied by "large"') });
  expect(await run("apply", bad)).toMatchObject({ code: 1, stderr: expect.stringContaining("fails its tests") });
  expect((await run("try", good, "--json")).json.items).toEqual([
    { action_id: "big", decision: "denied", rule: "large" },
  ]);
  const dry = await run("apply", good, "--dry-run");
  expect(dry.stdout).toMatch(/\+ rule "large": Deny if .* \$10\.00.*1 test passed.*held 1 action, worth \$48\.00/s);
  expect(await catalogueVersions(team.operator)).toHaveLength(1);
  expect((await run("apply", good, "--json")).json).toMatchObject({ version: 2, changed: true });
});
