import { beforeEach, expect, test } from "vitest";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { begin, finish, propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue, catalogueVersions } from "@/lib/server/features/catalogue";
import { catalogueAt, catalogueInForce } from "@/lib/server/features/catalogue/catalogue";
import { addEntries, editCatalogue, problemsOf, restoreVersion, tryEdit } from "@/lib/server/features/catalogue/edits";
import { listEntries } from "@/lib/server/features/catalogue/listing";
import { fieldsSeen } from "@/lib/server/features/catalogue/seen";
import { draftEntries, suggestCatalogue } from "@/lib/server/features/catalogue/suggest";
import { toolCoverage } from "@/lib/server/features/coverage/coverage";
import { erase } from "@/lib/server/features/privacy/erase";
import type { PersonCaller } from "@/lib/server/platform/caller";
import { caseJson } from "../../support/cases";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

await openTestInstall();

const { tools } = caseJson("tools.json");
const [refunds] = tools;
const [neverOver1000, smallRefunds] = refunds.rules;
const refundOf = (amount) => ({ payment_id: `pay_${amount}`, amount, currency: "USD", note: "vip" });

let team: Awaited<ReturnType<typeof newWorkspace>>;
let admin: PersonCaller;
beforeEach(async () => {
  team = await newWorkspace();
  admin = await team.person("admin");
  await applyCatalogue(admin, { tools });
  const calls = [1000, 3000, 9000, 200_000].map((amount) =>
    call(`a${amount}`, "payments.create_refund", refundOf(amount), { conversation_id: `conv_${amount}` }),
  );
  await recordEvents(admin, calls);
});

const editOf = (entry, more = {}) => ({ tool: entry, entry, ...more });
const asking = (when) => editOf({ ...refunds, rules: [neverOver1000, { ...smallRefunds, when }] });
const save = (edit, basedOn, terms = {}) => editCatalogue(admin, [edit], { basedOn, ...terms });

test("a trial of an edit says what each rule would have held, in cases and money, and changes nothing", async () => {
  const usd = (minor) => [{ minor, currency: "USD" }];
  expect(await tryEdit(admin, asking("input.amount <= 5000"))).toMatchObject({
    actions: 4,
    held: { count: 2, amounts: usd(209_000) },
    lines: [
      { id: "never-over-1000", denied: 1, ran: 1, held: { amounts: usd(200_000), latest: [{ action_id: "a200000" }] } },
      { id: "small-refunds", approved: 2 },
      { of: "mode", approval_required: 1, held: { amounts: usd(9000) } },
    ],
  });
  expect(await catalogueVersions(admin)).toHaveLength(1);
});

test("a trial does not guess where the input is masked or gone", async () => {
  await erase(team.operator, { who: "conv_1000", reason: "Asked to be forgotten" });
  // The largest refund is denied by the first rule, so the masked note is never read.
  expect(await tryEdit(admin, asking("input.note == 'vip'"))).toMatchObject({ not_judged: 3, denied: 1, approved: 0 });
  expect((await tryEdit(admin, asking("input.missing > 1"))).lines[1]).toMatchObject({
    approval_required: 2,
    failed: 2,
  });
  await expect(tryEdit(admin, asking("input.amount >"))).rejects.toThrow(/"small-refunds" is not a valid expression/);
});

test("a fault in an edit is found at its place", async () => {
  expect(await problemsOf(admin, asking("input.ok && inptu.amount > 1"))).toMatchObject([
    { path: ["rules", 1, "when"], range: { start: 12, end: 17 } },
  ]);
  expect(await problemsOf(admin, { limit: "l", becomes: { id: "l", within_s: 0 } })).toMatchObject([
    { path: ["within_s"] },
  ]);
});

test("every edit is a version, only one to the same entry is stale, and an old one can be restored", async () => {
  const [, credit, mail, orders] = tools;
  const edited = { ...refunds, review_mode: "policy" };
  await save(editOf(edited), 1);
  await expect(save(editOf(refunds), 1)).rejects.toMatchObject({
    code: "catalogue_changed",
    extra: { changed_by: admin.id },
  });
  await expect(save(editOf(refunds, { isNew: true }), 2)).rejects.toMatchObject({ code: "already_there" });
  await save({ tool: mail }, 1);
  await expect(restoreVersion(admin, 1, 2)).rejects.toMatchObject({ code: "catalogue_changed" });
  await restoreVersion(admin, 1, 3);
  const versions = await Promise.all([4, 3, 2, 1].map(async (version) => (await catalogueAt(admin, version)).tools));
  expect(versions).toEqual([tools, [edited, credit, orders], [edited, credit, mail, orders], tools]);
});

test("edits of different entries at the same moment are all kept", async () => {
  await Promise.all(tools.map((entry) => save(editOf({ ...entry, scope: "new" }), 1)));
  expect((await catalogueInForce(admin)).entries.map(({ scope }) => scope)).toEqual(tools.map(() => "new"));
});

test("the catalogue's tests outlast edits and drafts, and stop an edit that breaks them", async () => {
  const small = {
    name: "small",
    call: { tool: "payments", operation: "create_refund", input: refundOf(500) },
    expect: "approved",
  };
  await applyCatalogue(admin, { tools, tests: [small] });
  await save(asking("input.amount <= 600"), 2);
  expect((await suggestCatalogue(admin)).tests).toEqual([small]);
  await expect(save(asking("input.amount <= 400"), 3)).rejects.toThrow(
    /small: Expected approved, but got approval_required/,
  );
  await save(asking("input.amount <= 400"), 3, { dropsTests: true });
  expect((await catalogueInForce(admin)).source.tests).toEqual([]);
});

test("the gate gets its turns while a new entry's earlier actions are classified", async () => {
  await recordEvents(
    admin,
    Array.from({ length: 200 }, (_, n) => call(`p${n}`, "loyalty.add", { n })),
  );
  const key = await team.key();
  let applied: { classified: number };
  const applying = applyCatalogue(admin, {
    tools: [...tools, { tool: "loyalty", kind: "points", review_mode: "sample" }],
  }).then((done) => {
    applied = done;
  });
  for (let n = 0; !applied && n < 2000; n++) await propose(key, { tool: "orders", operation: "get", input: { n } });
  await applying;
  const log = await storeOf(team.workspace).select({ type: events.eventType }).from(events).orderBy(events.seq);
  const runs = log
    .map(({ type }) => (type === "action.classified" ? "c" : " "))
    .join("")
    .split(" ");
  expect(applied.classified).toBe(200);
  expect(Math.max(...runs.map((run) => run.length))).toBeLessThanOrEqual(100);
});

test("a key that the catalogue does not have is refused", async () => {
  await expect(applyCatalogue(admin, { tools, limitz: [] })).rejects.toThrow(/Unrecognized key: "limitz"/);
});

test("only an admin edits or tries an entry", async () => {
  const others = await team.person(["support", "approver", "finance", "auditor"]);
  const attempts = [
    () => tryEdit(others, editOf(refunds)),
    () => problemsOf(others, editOf(refunds)),
    () => fieldsSeen(others, refunds),
    () => editCatalogue(others, [editOf(refunds)], { basedOn: 1 }),
    () => addEntries(others, [], 1),
    () => restoreVersion(others, 1, 1),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ status: 403 });
});

test("the fields on offer come from real calls and what was read before them, and none is unmasked", async () => {
  const at = (second) => ({ conversation_id: "talk", occurred_at: `2026-07-16T09:00:0${second}Z` });
  const output = { id: "A", status: "delivered", email: "ada@example.com" };
  await recordEvents(admin, [
    call("look", "orders.get", { order_id: "A" }, { ...at(1), output }),
    call("pay", "payments.create_refund", { ...refundOf(1), order_id: "A" }, at(2)),
  ]);
  const seen = await fieldsSeen(admin, refunds);
  expect(seen).toMatchObject({
    sources: [{ from: "orders.get", where: "output.id == input.order_id" }],
  });
  expect(JSON.stringify(seen)).toMatch(/delivered/);
  expect(JSON.stringify(seen)).not.toMatch(/ada@|vip/);
});

test("a list of 2,000 tools comes a page at a time, and can be searched", async () => {
  const many = Array.from({ length: 2000 }, (_, at) => ({ ...refunds, operation: `op_${at}` }));
  await applyCatalogue(admin, { tools: many });
  const catalogue = await catalogueInForce(admin);
  expect(listEntries(catalogue, {})).toMatchObject({ total: 2000, next: 50, entries: { length: 50 } });
  expect(listEntries(catalogue, { q: "OP_1999" })).toMatchObject({ total: 1, next: undefined });
});

test("coverage tells gated from reported, and what is never sent, until a draft fills the gap", async () => {
  const key = await team.key(["gate"], ["refunds:write"]);
  const input = refundOf(500);
  const { action_id } = await propose(key, {
    tool: "payments",
    operation: "create_refund",
    input,
    customer_id: "cus_1",
  });
  const { attempt_id } = await begin(key, action_id, { input });
  await finish(key, action_id, attempt_id, { result: "succeeded", external_reference: "rf_1" });
  await recordEvents(admin, [call("p", "loyalty.add_points", { points: 5 })]);

  const [sent, unlisted] = await toolCoverage(admin);
  const some = { sent: 1, of: 5 };
  expect(sent).toMatchObject({
    actions: 5,
    gated: 1,
    idempotencyKey: some,
    reference: some,
    customer: some,
    agentVersion: { sent: 0, of: 5 },
  });
  expect(unlisted).toMatchObject({ tool: "loyalty", entry: undefined });
  await addEntries(admin, (await draftEntries(admin)).drafts, 1);
  expect((await toolCoverage(admin))[1].entry).toMatchObject({ review_mode: "pre_approval" });
});
