import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { listCustomers } from "@/lib/server/features/incidents/customers";
import { draftIncident, previewIncident } from "@/lib/server/features/incidents/draft";
import { getIncident, listIncidents } from "@/lib/server/features/incidents/incident";
import { takeBackStep } from "@/lib/server/features/incidents/marks";
import { listMembers } from "@/lib/server/features/incidents/members";
import { measureReach } from "@/lib/server/features/incidents/reach";
import { stopIncident, stopOf } from "@/lib/server/features/incidents/stop";
import { timelineOf } from "@/lib/server/features/incidents/timeline";
import { tryIncident } from "@/lib/server/features/incidents/trial";
import { chooseTrace, editIncident, openIncident, setStatus } from "@/lib/server/features/incidents/work";
import { listPauses, resume } from "@/lib/server/features/pauses/pauses";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { startApi } from "../../support/server";
import { desk, later, RUNAWAY } from "../limits/desk";
import { BAD, badRelease, OF_BAD } from "./release";

await openTestInstall();
const api = await startApi();

const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();
const idsOf = async (who, query) =>
  (await api.get(who.token, `/actions?${query}`)).body.items.map((one) => one.action_id);
const timeline = async (who, id) => {
  const incident = await getIncident(who, id);
  return (await timelineOf(who, incident, await measureReach(who, incident))).moments;
};

test("an incident holds the changes of its filter that stand or may stand", async () => {
  const { sam, agent } = await badRelease();
  const open = (filter) => api.post(sam.token, "/incidents", { title: "Too generous", filter });
  const { body } = await open({ agent: "support", agent_version: "2" });
  const amounts = [
    { minor: 11_000, currency: "USD" },
    { minor: 4000, currency: "EUR" },
  ];
  expect(body).toMatchObject({
    status: "open",
    opened_by: "Sam",
    totals: { actions: 4, customers: 3, amounts, corrected: 0 },
  });
  expect((await api.get(agent.token, `/incidents/${body.id}`)).body).toEqual(body);
  expect((await api.get(agent.token, "/incidents?limit=1")).body).toMatchObject({
    items: [body],
    next_cursor: expect.any(String),
  });
  expect(await idsOf(agent, `incident_id=${body.id}`)).toEqual(["d", "c", "b", "a"]);
  expect(await idsOf(agent, `incident_id=${body.id}&customer_id=cus_1`)).toEqual(["b", "a"]);
  expect(await idsOf(agent, `incident_id=${body.id}&agent_version=1`)).toEqual([]);
  expect(await idsOf(agent, "incident_id=inc_none")).toEqual([]);

  const narrow = await open({ kind: "refund", from: ago(350), to: ago(150) });
  expect(await idsOf(agent, `incident_id=${narrow.body.id}`)).toEqual(["c", "b"]);
  expect((await open({ agent: "nobody" })).body.totals).toMatchObject({ actions: 0, customers: 0, amounts: [] });
});

test("a tool is named as on the Tools page, and a tenant stays out of the envelope", async () => {
  const { sam, record, paid, workspace } = await badRelease();
  const call = (id, operation) => paid(id, 5, 1, "cus_9", { tool: "pay", operation, tenant_id: "acme-gmbh" });
  await record([call("one", "refund"), call("other", "charge")]);
  const filter = { tool: "pay.refund", tenant_id: "acme-gmbh" };
  const { body } = await api.post(sam.token, "/incidents", { title: "Tenant", filter });
  expect(body.filter).toEqual({ tool: ["pay.refund"], tenant_id: ["acme-gmbh"] });
  expect(await idsOf(sam, `incident_id=${body.id}`)).toEqual(["one"]);
  expect(
    await sql()`select seq from events where workspace_id = ${workspace.id} and envelope like '%acme%'`,
  ).toHaveLength(0);
});

test("an action that names no customer is for that of its conversation", async () => {
  const { sam, get, record, paid, mark, totals } = await badRelease();
  await record([
    {
      event_type: "message.recorded",
      conversation_id: "conv_quiet",
      customer_id: "cus_7",
      role: "customer",
      text: "Hi",
    },
    paid("quiet", 5, 900, undefined),
    paid("nobody", 4, 900, undefined),
  ]);
  await mark("customer", "told", ["cus_7"]);
  expect(await totals()).toMatchObject({ actions: 6, customers: 4, told: 1 });
  expect((await listCustomers(sam, await get(), { standing: "told" })).items).toMatchObject([
    { id: "cus_7", actions: 1 },
  ]);
  expect((await measureReach(sam, await get())).withoutCustomer).toBe(1);
});

test("a link from a list or a trace proposes an incident on just that", async () => {
  const { sam, id } = await badRelease();
  const draft = (params) => draftIncident(sam, params);
  expect(await draft({ agent: "support", read: "false", from: "2026-07-15" })).toMatchObject({
    ...{ from: "filter", traces: [], problems: [] },
    filter: { agent: ["support"], from: "2026-07-15T00:00:00.000Z" },
  });
  const listed = await draft({ agent: "support", customer_id: "cus_1" });
  expect([listed.from, (await previewIncident(sam, undefined, listed.traces)).reach.actions]).toEqual(["list", 2]);
  expect((await draft({ customer_id: "cus_none" })).problems).toHaveLength(1);
  const like = await draft({ trace: "c" });
  expect(like).toMatchObject({ from: "trace", filter: { ...OF_BAD, kind: ["refund"] } });
  expect((await previewIncident(sam, like.filter, like.traces)).alike).toMatchObject([{ id }]);
});

test("a slip opens nothing, and an auditor or a key only reads", async () => {
  const { sam, id, person, agent } = await badRelease();
  const status = async (who, body) => (await api.post(who.token, "/incidents", body)).status;
  for (const filter of [
    {},
    { agent_id: "support" },
    { state: "unknown" },
    { kind: "read" },
    { from: ago(1), to: ago(9) },
  ]) {
    expect(await status(sam, { title: "Slip", filter })).toBe(400);
  }
  expect(await status(sam, { title: " ", filter: OF_BAD })).toBe(400);
  expect(await status(sam, { title: "Slip", traces: ["tr_none"] })).toBe(404);
  for (const who of [await person("auditor"), agent])
    expect(await status(who, { title: "No", filter: OF_BAD })).toBe(403);
  expect((await api.get((await desk()).agent.token, `/incidents/${id}`)).status).toBe(404);
});

test("an action is corrected once its compensation has taken effect, or it is reversed", async () => {
  const { record, reported, totals, mark } = await badRelease();
  const undo = reported("undo", 1, 1000, { tool: "credit", compensates: "a" });
  await record([{ ...undo, result: "timeout_unknown", attempt_id: "1" }]);
  expect((await totals()).corrected).toBe(0);
  await record([
    { ...undo, attempt_id: "2" },
    { event_type: "effect.reversed", action_id: "b" },
  ]);
  expect(await totals()).toMatchObject({ actions: 3, reversed: 1, corrected: 2, open: 2, customers: 3 });
  expect((await totals()).amounts[0]).toEqual({ minor: 9000, currency: "USD" });
  expect(await mark("action", "no_harm", ["a"])).toMatchObject({ marked: 0 });
});

test("marks are made one by one or all at once, and can be taken back either way", async () => {
  const { sam, id, get, mark, totals } = await badRelease();
  await mark("action", "no_harm", ["c"]);
  await mark("customer", "told", ["cus_3"]);
  expect(await totals()).toMatchObject({ open: 3, no_harm: 1, told: 1, to_tell: 1 });
  const customers = (await listCustomers(sam, await get())).items;
  expect(customers.map(({ id, standing, actions }) => [id, standing, actions])).toEqual([
    ["cus_1", "open", 2],
    ["cus_3", "told", 1],
    ["cus_2", "no_harm", 1],
  ]);
  expect(await mark("action", "no_harm", ["c"])).toMatchObject({ marked: 0 });
  await expect(mark("action", "corrected", ["good"])).rejects.toMatchObject({ status: 400 });
  await expect(mark("action", "told", ["a"])).rejects.toMatchObject({ status: 400 });

  const all = await api.post(sam.token, `/incidents/${id}/marks`, { of: "action", mark: "corrected", ids: "open" });
  expect(all.body).toEqual({ marked: 3, more: false });
  await mark("action", "no_harm", ["d"]);
  const step = (await timeline(sam, id)).find(({ what }) => what === "marked 3 changes as corrected");
  expect(await takeBackStep(sam, id, step.seq)).toMatchObject({ marked: 2 });
  await mark("customer", undefined, ["cus_3"]);
  expect(await totals()).toMatchObject({ open: 2, corrected: 0, no_harm: 2, told: 0 });
  expect((await listMembers(sam, await get(), { standing: "open" })).items.map(({ actionId }) => actionId)).toEqual([
    "b",
    "a",
  ]);
});

test("a change speaks only for what its author saw", async () => {
  const { sam, id, mark, seen, record, paid, totals } = await badRelease();
  const stale = await seen();
  await mark("action", "corrected", ["a"]);
  await expect(mark("action", "no_harm", ["a", "b"], stale)).rejects.toMatchObject({
    code: "changed_meanwhile",
    message: "Since you opened this incident, someone marked 1 change as corrected.",
    extra: { changed_by: sam.id },
  });
  await record([paid("late", 1, 100, "cus_2")]);
  expect(await mark("action", "no_harm", undefined, stale)).toMatchObject({ marked: 3 });
  expect(await totals()).toMatchObject({ open: 1, corrected: 1 });

  await editIncident(sam, id, { title: "All of support", filter: { agent: ["support"] } });
  await expect(mark("action", "no_harm", undefined, stale)).rejects.toMatchObject({ status: 409 });
  await expect(editIncident(sam, id, { title: "Mine", filter: OF_BAD, ...stale })).rejects.toMatchObject({
    status: 409,
  });
});

test("a customer who is reached again after being told is to be told again", async () => {
  const { sam, get, mark, record, paid, totals } = await badRelease();
  await mark("customer", "told");
  await record([paid("late", 1, 100, "cus_2")]);
  const { items } = await listCustomers(sam, await get(), { standing: "open" });
  expect(items).toMatchObject([{ id: "cus_2", toldEarlier: true }]);
  expect(await mark("customer", "told", ["cus_2"])).toMatchObject({ marked: 1 });
  expect(await totals()).toMatchObject({ told: 3, to_tell: 0 });
});

test("a large step takes several commits, and is one line and one thing to take back", async () => {
  const { sam, id, record, paid, mark, totals, workspace } = await badRelease();
  await record(Array.from({ length: 600 }, (_, n) => paid(`many_${n}`, 50, 1, `cus_many_${n}`)));
  await mark("action", "no_harm", undefined, { note: "All within policy" });
  expect(
    await sql()`select seq from events where workspace_id = ${workspace.id} and event_type = 'incident.marked'`,
  ).toHaveLength(2);
  const step = (await timeline(sam, id)).at(-1);
  expect(step).toMatchObject({ what: "marked 604 changes as no harm", note: "All within policy", canTakeBack: true });
  await takeBackStep(sam, id, step.seq);
  expect(await totals()).toMatchObject({ open: 604, to_tell: 603 });
});

test("traces are added and left out by hand, and a rebuild gives all of it again", async () => {
  const { sam, id, mark, totals, operator } = await badRelease();
  await chooseTrace(sam, id, "tr_good", "added");
  await chooseTrace(sam, id, "b", "removed");
  await chooseTrace(sam, id, "c", "removed");
  await chooseTrace(sam, id, "tr_c", "filter");
  await mark("action", "corrected", ["good"]);
  expect(await idsOf(sam, `incident_id=${id}`)).toEqual(["d", "c", "a", "good"]);
  const only = await openIncident(sam, { title: "One trace", traces: ["a"] });
  expect(await idsOf(sam, `incident_id=${only.id}`)).toEqual(["a"]);

  const before = [await totals(), await timeline(sam, id), await listIncidents(sam)];
  await rebuild(operator);
  expect([await totals(), await timeline(sam, id), await listIncidents(sam)]).toEqual(before);
  expect((await verifyLog(operator)).failure).toBeUndefined();
});

test("closing ends its period and its work, until it is reopened", async () => {
  const { sam, id, mark, pay, totals } = await badRelease();
  const close = () => api.post(sam.token, `/incidents/${id}/status`, { status: "closed", note: "Rolled back" });
  expect((await close()).body.status).toBe("closed");
  expect((await close()).status).toBe(409);
  await later(5, () => pay(100, BAD));
  expect((await totals()).actions).toBe(4);
  await expect(mark("action", "corrected", ["a"])).rejects.toMatchObject({ code: "incident_closed" });
  await setStatus(sam, id, { status: "open", note: "It is back" });
  expect((await totals()).actions).toBe(5);
});

test("its pause holds just what it names, and shows in its timeline", async () => {
  const { sam, approver, get, id, propose } = await badRelease();
  await expect(stopIncident(sam, await get())).rejects.toMatchObject({ status: 403 });
  await stopIncident(approver, await get());
  await stopIncident(approver, await get());
  expect(await stopOf(sam, OF_BAD)).toMatchObject({ pauses: [{ holds: "all changes by support 2" }], unpaused: [] });
  expect([(await propose(300, BAD)).state, (await propose(300)).state]).toEqual(["denied", "approved"]);
  expect((await measureReach(sam, await get())).stopped).toEqual({
    actions: 1,
    amounts: [{ minor: 300, currency: "USD" }],
  });
  expect((await timeline(sam, id)).map(({ type }) => type)).toEqual([
    "change",
    "change",
    "rules",
    "incident.opened",
    "pause",
  ]);
});

test("a limit that trips a pause opens one, whose period ends when a person resumes", async () => {
  const { pay, propose, approver, operator } = await desk([RUNAWAY]);
  for (const amount of [1, 2, 3]) await pay(amount);
  await pay(9, BAD);
  for (const amount of [4, 5]) await propose(amount);
  const listed = async () => (await api.get(approver.token, "/incidents")).body.items;
  const [{ id: pause_id }] = await listPauses(approver);
  const title = 'Limit "runaway" paused changes by support 1';
  expect(await listed()).toMatchObject([{ title, limit: "runaway", pause_id, totals: { actions: 3 } }]);
  await later(1, () => resume(approver, pause_id));
  await later(2, () => pay(6));
  await rebuild(operator);
  expect(await listed()).toMatchObject([{ totals: { actions: 3 } }]);
});

test("its trial is of today's rules, on its own actions alone", async () => {
  const { sam, get, apply } = await badRelease();
  const rules = [
    { id: "large", when: "input.amount > 1500", then: "require_approval" },
    { id: "small", when: "true", then: "allow" },
  ];
  await apply([], { review_mode: "policy", rules });
  const { actions, held, version } = await tryIncident(sam, await get());
  expect([actions, held.count, version]).toEqual([4, 3, 2]);
});
