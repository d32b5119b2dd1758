import { expect, test } from "vitest";
import { reportingPeriods } from "@/lib/domain/oversight/periods";
import { addDays, dayOf } from "@/lib/domain/trend";
import { openCheckpoint } from "@/lib/log/checkpoint";
import * as gate from "@/lib/server/core/gate";
import { exportOversight } from "@/lib/server/features/oversight/export";
import { attest, readOversight } from "@/lib/server/features/oversight/oversight";
import { sizeOf } from "@/lib/server/features/proof/tree";
import { listActions } from "@/lib/server/features/reads/action-list";
import { signers } from "@/lib/server/platform/keyring";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { desk, later, refusal } from "../limits/desk";

await openTestInstall();

const today = dayOf(Date.now());
const days = { from: addDays(today, -1), to: addDays(today, 1) };

const shop = await desk([], {
  review_mode: "pre_approval",
  rules: [
    { id: "small", when: "input.amount < 100", then: "allow" },
    { id: "large", when: "input.amount > 90000", then: "require_approval", approvers: 2 },
  ],
  approval: { expires_in_s: 3600 },
});
const { propose, decide, begin, record, reported, operator } = shop;
const [dana, ravi] = [await shop.person("approver", { name: "Dana" }), await shop.person("approver", { name: "Ravi" })];
const auditor = await shop.person("auditor");

const asked = [];
for (const amount of [200, 300, 400, 500, 600, 700, 100_000, 50]) asked.push(await propose(amount));
const [approved, denied, edited, ignored, unused, , large, allowed] = asked;
await decide(unused, {}, dana);
await later(120, () => decide(approved, {}, dana));
await later(600, () => decide(denied, { decision: "denied" }, dana));
await later(610, () => decide(edited, { edits: { "input.amount": 250 } }, ravi));
await later(620, () => decide(large, {}, dana));
await later(900, () => decide(large, {}, ravi));
await later(910, () => decide(allowed, { decision: "denied" }, ravi));
await later(920, () => shop.run(approved));
for (const action of [ignored, unused]) await later(7200, () => refusal(begin(action)));
const own = reported("own", 60, 900, { agent: { id: "worker", version: "7" } });
await record([
  {
    ...own,
    event_type: "approval.granted",
    result: undefined,
    approver: { id: dana.id },
    occurred_at: reported("", 90).occurred_at,
  },
  own,
  reported("unasked", 30, 900, { agent: { id: "worker", version: "7" } }),
]);

test("it says what needed a person and what became of it, and each count opens its actions", async () => {
  const { changes, requests, answers, reasons, expired } = await readOversight(auditor, days);
  expect([changes, requests]).toEqual([11, 10]);
  expect(answers).toEqual({
    approved: 4,
    edited: 1,
    denied: 2,
    expired: 1,
    unused: 1,
    waiting: 1,
    replaced: 0,
    unheeded: 0,
  });
  for (const [answer, count] of Object.entries(answers)) {
    expect((await listActions(auditor, { ...days, answer })).items).toHaveLength(count);
  }
  expect((await listActions(auditor, { ...days, is: "needed_person" })).items).toHaveLength(requests);
  expect(reasons.map(({ why }) => why)).toEqual(
    expect.arrayContaining(["The tool's review mode", 'The rule "large"', "A person stopped it unasked"]),
  );
  expect(expired.map(({ actionId }) => actionId)).toEqual([unused.action_id, ignored.action_id]);
});

test("each person's decisions are theirs, and one that an agent reported is kept apart", async () => {
  const { deciders, everyone } = await readOversight(auditor, days);
  expect(deciders).toMatchObject([
    { name: "Dana", address: dana.email, reported: false, approved: 3, denied: 1, edited: 0 },
    { name: "Ravi", reported: false, approved: 1, denied: 1, edited: 1, hasty: 0 },
    { name: "Dana", reported: true, approved: 1, medianMs: undefined },
  ]);
  expect([deciders[0].medianMs, deciders[1].medianMs].map((ms) => Math.floor(ms / 60_000))).toEqual([2, 15]);
  expect(everyone).toMatchObject({ approved: 5, denied: 2, edited: 1 });
});

test("it shows what went round the gate and who changed rules and access, the same after a rebuild", async () => {
  const oversight = await readOversight(auditor, days);
  expect(oversight.ungated).toEqual([{ agent: "worker", version: "7", count: 2 }]);
  expect(oversight.bypasses[0]).toEqual({ kind: "missing_approval", count: 1, open: 1, refused: 0 });
  expect(oversight.settings.latest.map(({ what }) => what)).toEqual(
    expect.arrayContaining([
      "Applied version 1 of the catalogue, with 4 tools",
      `Added ${auditor.email}, with auditor`,
    ]),
  );
  await rebuild(operator);
  expect(await readOversight(auditor, days)).toEqual(oversight);
  expect(await readOversight(auditor, { from: "2020-01-01", to: "2020-12-31" })).toMatchObject({
    ...{ requests: 0, deciders: [], everyone: { approved: 0 }, settings: { total: 0 } },
  });
  await expect(readOversight(dana, days)).rejects.toMatchObject({ status: 403 });
});

test("its export has every request, and ends with a signed checkpoint of all that it read", async () => {
  await gate.withdraw(ravi, large.action_id);
  const lines = [];
  for await (const line of await exportOversight(auditor, days)) lines.push(line);
  expect(lines.filter(({ section }) => section === "request")).toHaveLength(10);
  expect(lines.find(({ actionId }) => actionId === large.action_id).who).toMatch(/approved: Dana.*approved: Ravi/);
  expect(lines.filter(({ section }) => section === "round the gate")).toMatchObject([{ actionId: "unasked" }]);
  expect(openCheckpoint(lines.at(-1).what, signers()).size).toBe(await sizeOf(auditor.workspace));
  expect((await attest(auditor)).note).toBe(lines.at(-1).what);
});

test("the periods on offer are whole ones, also across a new year", () => {
  expect(reportingPeriods("2027-01-04")).toEqual({
    "30 days": { from: "2026-12-06", to: "2027-01-04" },
    December: { from: "2026-12-01", to: "2026-12-31" },
    Q4: { from: "2026-10-01", to: "2026-12-31" },
    "All of 2026": { from: "2026-01-01", to: "2026-12-31" },
  });
});
