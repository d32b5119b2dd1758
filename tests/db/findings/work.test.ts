import { beforeEach, expect, test } from "vitest";
import { begin, finish, propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { findingHistory } from "@/lib/server/features/findings/history";
import { type FindingView, getFinding, listFindings, moneyAtRisk } from "@/lib/server/features/findings/list";
import {
  assignFinding,
  closeFindings,
  noteFinding,
  resolveFinding,
  sendToFinance,
} from "@/lib/server/features/findings/work";
import { readConcerns } from "@/lib/server/features/home/home";
import { erase } from "@/lib/server/features/privacy/erase";
import { loadIncident } from "@/lib/server/features/review/incident";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { usd } from "../../support/cases";
import { call, findingOf } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";
import { shopWithStories } from "../../support/shop";

await openTestInstall();
const api = await startApi();

const handled = { outcome: "handled", note: "Done." };

let team: Awaited<ReturnType<typeof newWorkspace>>;
let duplicate: FindingView;
let blind: FindingView;
beforeEach(async () => {
  team = await newWorkspace();
  await shopWithStories(team);
  duplicate = await findingOf(team, "double-refund", "duplicate_effect");
  blind = await findingOf(team, "double-refund", "blind_retry");
});

const resolveAs = (who, { id }, body = handled) => api.post(who.token, `/findings/${id}/resolution`, body);
const history = async ({ id }) => findingHistory(team.operator, await getFinding(team.operator, id));
const furtherRefund = (event_type) => ({
  event_type,
  action_id: "act_double-refund_1",
  external_reference: "rf_third",
});

test("only finance resolves a duplicate with an amount, and no key or auditor resolves anything", async () => {
  for (const who of [await team.key(), await team.person("auditor")])
    expect((await resolveAs(who, blind)).status).toBe(403);
  const others = await team.person(["support", "approver", "admin"]);
  expect((await resolveAs(others, duplicate)).status).toBe(403);
  expect((await resolveAs(others, blind)).body).toMatchObject({
    status: "resolved",
    outcome: "handled",
    outcome_amount: null,
  });

  const finance = await team.person("finance");
  const { body } = await resolveAs(finance, duplicate, { outcome: "recovered", note: "Charged back." });
  expect(body).toMatchObject({
    status: "resolved",
    action_id: "act_double-refund_1",
    trace_id: "tr_double-refund",
    outcome_amount: usd(4800),
  });
  expect((await resolveAs(finance, duplicate)).body.error.code).toBe("already_resolved");
});

test.each([
  [{ outcome: "fixed", note: "x" }, /outcome/],
  [{ outcome: "handled", note: " " }, /Write a note/],
  [{ outcome: "recovered", note: "x", amount: usd(4801) }, /at most \$48.00/],
  [{ outcome: "recovered", note: "x", amount: { minor: 1, currency: "EUR" } }, /in USD/],
])("%j is refused with its cause, and changes nothing", async (body, message) => {
  const reply = await resolveAs(await team.person("finance"), duplicate, body);
  expect([reply.status, reply.body.error.message]).toEqual([400, expect.stringMatching(message)]);
  expect(await history(duplicate)).toEqual([]);
});

test("another workspace can neither see nor touch a finding", async () => {
  const stranger = await (await newWorkspace()).person(["finance", "support"]);
  expect((await resolveAs(stranger, duplicate)).status).toBe(404);
  expect((await api.get(stranger.token, `/findings/${duplicate.id}`)).status).toBe(404);
  expect((await api.get(stranger.token, "/findings")).body.items).toEqual([]);
  await expect(assignFinding(team.operator, blind.id, stranger.id)).rejects.toMatchObject({ status: 400 });
});

test("of two people who resolve at once, one wins", async () => {
  const people = [await team.person("support"), await team.person("support")];
  const replies = await Promise.all(people.map((who) => resolveAs(who, blind)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
});

test("a resolved duplicate opens again when a further refund turns up", async () => {
  await resolveFinding(await team.person("finance"), duplicate.id, { outcome: "written_off", note: "Too small." });
  await recordEvents(team.operator, [furtherRefund("effect.confirmed")]);
  expect(await getFinding(team.operator, duplicate.id)).toMatchObject({ status: "open", amount: usd(9600) });
  await recordEvents(team.operator, [furtherRefund("effect.reversed")]);
  expect((await getFinding(team.operator, duplicate.id)).status).toBe("resolved");
});

test("owners, notes, referrals and outcomes are in the log, so a rebuild gives them back", async () => {
  const [sam, fran] = [await team.person("support", { name: "Sam" }), await team.person("finance", { name: "Fran" })];
  await assignFinding(sam, blind.id, fran.id);
  await noteFinding(sam, blind.id, "Wrote to mia@example.com\u0000");
  await sendToFinance(sam, blind.id);
  expect((await readConcerns(fran)).counts).toMatchObject({
    mine: 1,
    finance: 3,
    unknown: 1,
    receipts: 2,
    forgotten: 1,
  });
  await resolveFinding(fran, blind.id, { outcome: "recovered", note: "Half came back.", amount: usd(2400) });

  const before = [await listFindings(sam), await history(blind)];
  expect(before[1].map(({ who, did }) => `${who} ${did}`)).toEqual([
    "Sam gave it to Fran",
    "Sam added a note",
    "Sam sent it to finance",
    "Fran resolved it: recovered, $24.00",
  ]);
  expect(before[1][1].note).toMatch(/^Wrote to \[masked email\]/);
  await rebuild(team.operator);
  expect([await listFindings(sam), await history(blind)]).toEqual(before);
});

test("the outcome of a finding that had already cleared outlives a rebuild", async () => {
  await recordEvents(team.operator, [
    { ...furtherRefund("effect.reversed"), external_reference: "rf_double-refund_1" },
  ]);
  expect((await getFinding(team.operator, duplicate.id)).status).toBe("cleared");
  const resolved = await resolveFinding(await team.person("finance"), duplicate.id, {
    outcome: "recovered",
    note: "Reversed.",
  });
  await rebuild(team.operator);
  expect(await getFinding(team.operator, duplicate.id)).toEqual(resolved);
});

test("an erasure takes the notes, and leaves the finding and its page", async () => {
  await resolveFinding(await team.person("support"), blind.id, { outcome: "handled", note: "Spoke to Mia herself." });
  await erase(team.operator, { who: "conv_double-refund", reason: "Asked to be forgotten" });
  const incident = await loadIncident(team.operator, blind.id);
  expect(incident).toMatchObject({ finding: { status: "resolved" }, history: [{ note: undefined, noteGone: true }] });
  expect(incident.accounts).toHaveLength(1);
  expect(JSON.stringify(incident.finding)).not.toContain("cus_double-refund");
});

test("a bulk close leaves finance's duplicates, and says so", async () => {
  const sam = await team.person("support");
  await resolveFinding(sam, blind.id, handled);
  const ids = (await listFindings(sam)).items.map(({ id }) => id);
  expect(await closeFindings(sam, ids, handled)).toEqual({
    closed: ids.length - 3,
    forFinance: 2,
    notOpen: 1,
    blocking: 0,
  });
  const open = (await listFindings(sam, { status: "open" })).items;
  expect(open.map(({ kind }) => kind)).toEqual(["duplicate_effect", "duplicate_effect"]);
});

test("money at risk counts an action once, and leaves out a timeout that ended well", async () => {
  expect(await moneyAtRisk(team.operator)).toEqual([{ ...usd(9 * 4800), actions: 9 }]);
  const atRisk = (await listFindings(team.operator, { at_risk: true })).items.map(({ action }) => action.actionId);
  expect(new Set(atRisk).size).toBe(9);
  expect(atRisk).not.toContain("act_timeout-then-found_1");
});

test("a change that the gate refused puts no money at risk, even after an earlier attempt", async () => {
  const key = await team.key(["gate"], ["refunds:write"]);
  const input = { payment_id: "pay_gated", amount: 1500, currency: "USD" };
  const { action_id } = await propose(key, { tool: "payments", operation: "create_refund", input });
  await finish(key, action_id, (await begin(key, action_id, { input })).attempt_id, { result: "not_accepted" });
  await expect(begin(key, action_id, { input: { ...input, amount: 1900 } })).rejects.toMatchObject({
    code: "payload_changed",
  });
  expect((await listFindings(team.operator, { action_id })).items).toMatchObject([
    { happened: expect.stringMatching(/was refused/) },
  ]);
  expect(await moneyAtRisk(team.operator, { action_id })).toEqual([]);
});

test("the list pages through findings that share a time, and filters by field", async () => {
  const { token } = await team.key(["read"]);
  const seen = [];
  for (let cursor = ""; cursor !== null; ) {
    const { body } = await api.get(token, `/findings?limit=4${cursor && `&cursor=${cursor}`}`);
    seen.push(...body.items.map(({ id }) => id));
    cursor = body.next_cursor;
  }
  expect([seen.length, new Set(seen).size]).toEqual([14, 14]);
  const { body } = await api.get(token, "/findings?conversation_id=conv_two-subagents&status=open");
  expect(body.items).toMatchObject([{ kind: "duplicate_effect", related_action_id: "act_two-subagents_1" }]);
  for (const bad of ["kind=bad", "cursor=x", "from=0000-01-01"]) {
    expect([bad, (await api.get(token, `/findings?${bad}`)).status]).toEqual([bad, 400]);
  }
});

test("an incident is set beside calls of its tool that raised nothing", async () => {
  const { normal, siblings } = await loadIncident(team.operator, duplicate.id);
  expect(normal.map(({ subject }) => subject.traceId).sort()).toEqual([
    "tr_clean",
    "tr_two-different-refunds",
    "tr_two-different-refunds",
  ]);
  expect(siblings.map(({ kind }) => kind).sort()).toEqual(["blind_retry", "effect_after_timeout"]);
});

test("a call that names no agent is said to be of an unnamed one, in words that cannot be taken for its outcome", async () => {
  const team = await newWorkspace();
  await recordEvents(team.operator, [call("lost", "refund", {}, { result: "timeout_unknown", agent: undefined })]);
  expect((await listFindings(team.operator)).items[0].action.release).toBe("Unnamed agent");
});

test("a call whose agent names no version goes by the agent's name alone", async () => {
  const team = await newWorkspace();
  await recordEvents(team.operator, [call("lost", "refund", {}, { result: "timeout_unknown", agent: { id: "bot" } })]);
  expect((await listFindings(team.operator)).items[0].action.release).toBe("bot");
});
