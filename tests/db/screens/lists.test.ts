import { describe, expect, test } from "vitest";
import { recordEvents } from "@/lib/server/core/record/record";
import { revealEvidence } from "@/lib/server/features/evidence/reveal";
import { listActions } from "@/lib/server/features/reads/action-list";
import { listConversations } from "@/lib/server/features/reads/container-list";
import { listConversationRows } from "@/lib/server/features/reads/conversation-rows";
import { readEvent } from "@/lib/server/features/reads/event-list";
import { actionFacets, conversationFacets } from "@/lib/server/features/reads/facets";
import { actionFilterSchema } from "@/lib/server/features/reads/filters";
import { reviewTrace } from "@/lib/server/features/review/verdicts";
import { readList } from "@/lib/server/platform/filters";
import { caseLines } from "../../support/cases";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";
import { shopWithStories } from "../../support/shop";
import { tracePage } from "../../support/trace-page";

await openTestInstall();
const api = await startApi();
const shop = await shopWithStories();
const { token } = await shop.key(["read"]);

const STATES = Object.assign({}, ...caseLines("stories.expected.jsonl").map(({ states }) => states));
const ID_FIELDS = { actions: "action_id", traces: "trace_id", conversations: "conversation_id", events: "event_id" };

async function itemsOf(path, limit = 500) {
  const items = [];
  let cursor = "";
  do {
    const { status, body } = await api.get(token, `${path}${path.includes("?") ? "&" : "?"}limit=${limit}${cursor}`);
    expect(status, JSON.stringify(body)).toBe(200);
    items.push(...body.items);
    cursor = body.next_cursor && `&cursor=${body.next_cursor}`;
  } while (cursor);
  return items;
}

const idsOf = async (path) => (await itemsOf(path)).map((item) => item[ID_FIELDS[/\w+/.exec(path)[0]]]).sort();

describe("the API's lists", () => {
  test("give every action with its state", async () => {
    const actions = await itemsOf("/actions");
    expect(Object.fromEntries(actions.map(({ action_id, state }) => [action_id, state]))).toEqual(STATES);
  });

  test.each(["/actions", "/traces", "/conversations", "/events", "/events?order=asc"])(
    "%s loses and repeats no row between pages, though many share a time",
    async (path) => {
      const whole = await itemsOf(path);
      expect(whole.length).toBeGreaterThan(14);
      expect(await itemsOf(path, 4)).toEqual(whole);
    },
  );

  test.each([
    ["/actions?state=unknown", ["act_still-unknown_1"]],
    [
      "/actions?state=unknown,failed&state=reversed",
      ["act_failed-days-later_1", "act_refused-under-200_1", "act_still-unknown_1"],
    ],
    ["/actions?kind=credit&tool=wallet&agent=billing-support&agent_version=3.2.0", ["act_denied-then-credit_2"]],
    ["/actions?tool=nothing", []],
    ["/actions?read=true", ["act_denial-respected_2"]],
    ["/actions?retried=true", ["act_double-refund_1", "act_timeout-then-safe-retry_1"]],
    ["/actions?finding=duplicate_effect", ["act_double-refund_1", "act_two-subagents_2"]],
    ["/actions?customer_id=cus_clean&to=2026-07-15", ["act_clean_1"]],
    ["/actions?target=pay_clean&to=2026-07-15T09:00:02Z", []],
    ["/actions?from=2026-07-16", []],
    ["/actions?external_reference=rf_double-refund_1", ["act_double-refund_1"]],
    ["/actions?conversation_id=conv_two-subagents", ["act_two-subagents_1", "act_two-subagents_2"]],
    ["/traces?conversation_id=conv_clean", ["tr_clean"]],
    ["/traces?finding=blind_retry", ["tr_double-refund"]],
    ["/conversations?state=completed&kind=credit", ["conv_denied-then-credit"]],
    ["/conversations?state=denied&kind=credit", []],
    ["/conversations?state=completed&tool=payments&conversation_id=conv_denial-respected", []],
    ["/conversations?state=completed&conversation_id=conv_denial-respected", []],
    ["/conversations?state=completed&tool=orders", ["conv_denial-respected"]],
    ["/actions?action_id=act_clean_1&action_id=act_still-unknown_1", ["act_clean_1", "act_still-unknown_1"]],
    ["/traces?trace_id=tr_clean&trace_id=tr_double-refund", ["tr_clean", "tr_double-refund"]],
    ["/conversations?customer_id=cus_clean&agent=billing-support", ["conv_clean"]],
    ["/events?trace_id=tr_double-refund&event_type=message.recorded", ["ev_double-refund_0", "ev_double-refund_8"]],
    ["/events?conversation_id=conv_clean&source=reported", ["ev_clean_0", "ev_clean_1", "ev_clean_2", "ev_clean_3"]],
    ["/events?action_id=act_clean_1&event_type=approval.granted", ["ev_clean_1"]],
  ])("%s", async (path, ids) => {
    expect(await idsOf(path)).toEqual(ids);
  });

  test.each([
    ["/actions?state=done", "state"],
    ["/actions?sate=unknown", "sate"],
    ["/actions?from=yesterday", "from"],
    ["/traces?limit=501", "limit"],
    ["/conversations?cursor=999999999999999999.1", "cursor"],
    ["/events?cursor=x", "cursor"],
    ["/findings?customer_id=nobody", "customer_id"],
    ["/stats/tools?tool=payments", "tool"],
    ["/stats/retries?customer_id=nobody", "customer_id"],
  ])("%s is refused, naming the cause", async (path, cause) => {
    const { status, body } = await api.get(token, path);
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(cause)]);
  });

  test.each([
    ["kind", "duplicate_effect", "blind_retry"],
    ["trace_id", "tr_double-refund", "tr_still-unknown"],
    ["tool", "payments", "wallet"],
  ])("/findings takes %s twice to mean either", async (name, one, other) => {
    const ids = async (query) => (await itemsOf(`/findings?${query}`, 2)).map(({ id }) => id).sort();
    const each = [await ids(`${name}=${one}`), await ids(`${name}=${other}`)];
    expect(each.map(({ length }) => length)).not.toContain(0);
    expect(await ids(`${name}=${one}&${name}=${other}`)).toEqual(each.flat().sort());
  });

  test("events are found by their tool, and by exactly their job or attempt", async () => {
    const team = await newWorkspace();
    await recordEvents(team.operator, [
      call("a", "mail.send", {}, { job_id: "job_1", attempt_id: "1" }),
      call("b", "mail.send", {}, { job_id: "JOB_1", attempt_id: "try_b" }),
      call("c", "orders.get", { job_id: "job_1", note: "\0" }, { job_id: "job_2", attempt_id: "job_1" }),
    ]);
    const { token } = await team.key();
    const found = async (query) =>
      (await api.get(token, `/events?order=asc&${query}`)).body.items.map(({ event_id }) => event_id);
    expect(await found("tool=mail")).toEqual(["a", "b"]);
    expect(await found("job_id=job_1")).toEqual(["a"]);
    expect(await found("attempt_id=try_b")).toEqual(["b"]);
    expect(await found("attempt_id=1")).toEqual(["a"]);
    expect(await found("job_id=job_2&tool=mail")).toEqual([]);
    expect(await found("job_id=nothing")).toEqual([]);
  });

  test("an event shows neither its salt nor the digests of what was masked", async () => {
    const team = await newWorkspace();
    await recordEvents(team.operator, [
      { event_type: "message.recorded", conversation_id: "c", role: "customer", text: "I am mia@example.com" },
    ]);
    const { body } = await api.get((await team.key()).token, "/events?conversation_id=c");
    expect(body.items).toMatchObject([{ conversation_id: "c", role: "customer", source: "reported" }]);
    expect(JSON.stringify(body)).not.toMatch(/mia@|salt|masked_keys/);
  });

  test("another workspace finds nothing, by id or by alias", async () => {
    const { token: stranger } = await (await newWorkspace()).key();
    const [{ trace_key, action_key, conversation_key }] = await itemsOf("/events?action_id=act_clean_1");
    for (const id of ["tr_clean", `~${trace_key}`, `~${action_key}`]) {
      expect((await api.get(stranger, `/traces/${id}`)).status).toBe(404);
    }
    for (const list of Object.keys(ID_FIELDS)) {
      for (const query of [`trace_id=~${trace_key}`, `conversation_id=~${conversation_key}`]) {
        expect((await api.get(token, `/${list}?${query}`)).body.items).not.toEqual([]);
        expect((await api.get(stranger, `/${list}?${query}`)).body.items).toEqual([]);
      }
    }
  });
});

test("GET /traces/{id} gives the story, messages, actions and findings", async () => {
  const { body } = await api.get(token, "/traces/tr_double-refund");
  expect(body).toMatchObject({
    trace_id: "tr_double-refund",
    story: expect.stringContaining("went through twice"),
    messages: [{ role: "customer" }, { role: "agent", text: "Your refund is complete." }],
    actions: [{ action_id: "act_double-refund_1", attempts: [{ attempt_id: "att_01" }, { attempt_id: "att_02" }] }],
  });
  expect(body.findings.map(({ kind }) => kind).sort()).toEqual([
    "blind_retry",
    "duplicate_effect",
    "effect_after_timeout",
  ]);
});

describe("the screens' lists", () => {
  test.each([
    ["actions, from the roll-up", actionFacets, listActions, { kind: ["refund"], to: "2026-07-15" }],
    ["actions, from the rows", actionFacets, listActions, { was_unknown: true }],
    ["conversations", conversationFacets, listConversations, { state: ["completed"] }],
  ])("each facet count of %s is the number of rows behind it", async (_, facetsOf, list, filter) => {
    const { total, options } = await facetsOf(shop.operator, filter);
    expect((await list(shop.operator, filter)).items).toHaveLength(total);
    expect(options.state.length).toBeGreaterThan(2);
    for (const [name, values] of Object.entries(options)) {
      for (const { value, count } of values) {
        const { items } = await list(shop.operator, { ...filter, ...actionFilterSchema.parse({ [name]: value }) });
        expect(items, `${name}=${value}`).toHaveLength(count);
      }
    }
  });

  test("a conversation is named by the customer's first words", async () => {
    const { items } = await listConversationRows(shop.operator, {
      conversation_id: ["conv_clean", "conv_double-refund"],
    });
    expect(Object.fromEntries(items.map((row) => [row.conversation_id, row.opening]))).toEqual({
      conv_clean: null,
      "conv_double-refund": "I was charged twice for one order. Please send one of the two back.",
    });
  });

  test("a page keeps the filters that it understands, and names the others", () => {
    const { filter, cursor, problems } = readList(actionFilterSchema, {
      tool: "mail",
      state: "don",
      cursor: "12",
      open: "a",
      from: "",
    });
    expect({ filter, cursor }).toEqual({ filter: { tool: ["mail"] }, cursor: undefined });
    expect(problems.map((problem) => problem.split(":")[0])).toEqual(["state", "cursor"]);
  });

  test("a range that ends before it begins is named", () => {
    expect(readList(actionFilterSchema, { from: "2026-07-15", to: "2026-07-14" })).toMatchObject({
      filter: { from: "2026-07-15" },
      problems: ["to: 2026-07-14 comes before the start, 2026-07-15"],
    });
    expect(readList(actionFilterSchema, { from: "2026-07-15", to: "2026-07-15" }).problems).toEqual([]);
  });
});

test("a filter gives the same rows whether its value is rare or in thousands of events", async () => {
  const { operator, key } = await newWorkspace();
  const { token } = await key(["read"]);
  const act = (n, agent, attempt_id) => ({
    event_type: "tool.attempt.started",
    action_id: `a${n}`,
    conversation_id: `c${n}`,
    agent: { id: agent },
    attempt_id,
  });
  await recordEvents(operator, [
    { event_type: "message.recorded", conversation_id: "handed", agent: { id: "greeter" }, text: "Hi" },
    ...Array.from({ length: 5100 }, (_, n) => act(n, "busy", "first")),
    { ...act("x", "busy", "first"), conversation_id: "handed" },
    { ...act("y", "rare", "second"), conversation_id: "handed" },
    act("z", "rare", "second"),
  ]);
  const ids = async (path, field) => (await api.get(token, path)).body.items.map((item) => item[field]);

  expect(await ids("/events?attempt_id=first&limit=2", "action_id")).toEqual(["ax", "a5099"]);
  expect(await ids("/events?attempt_id=second", "action_id")).toEqual(["az", "ay"]);
  expect(await ids("/events?attempt_id=first&conversation_id=handed", "action_id")).toEqual(["ax"]);
  const withAgent = (agent, id) => ids(`/conversations?agent=${agent}&conversation_id=${id}`, "conversation_id");
  for (const agent of ["greeter", "busy", "rare"]) expect(await withAgent(agent, "handed")).toEqual(["handed"]);
  expect([await withAgent("busy", "cz"), await withAgent("rare", "c1")]).toEqual([[], []]);
});

test("an attempt's or a job's id gives each of its events, though they came in one batch", async () => {
  const { operator, key } = await newWorkspace();
  const ids = { action_id: "a", attempt_id: "try_1", job_id: "job_1" };
  await recordEvents(operator, [
    { event_type: "tool.attempt.started", ...ids },
    { event_type: "tool.attempt.finished", result: "succeeded", ...ids },
    { event_type: "tool.attempt.started", action_id: "a", attempt_id: "try_2" },
  ]);
  const { token } = await key(["read"]);
  for (const query of ["attempt_id=try_1", "job_id=job_1", "attempt_id=try_1&action_id=a"]) {
    expect((await api.get(token, `/events?${query}`)).body.items).toHaveLength(2);
  }
});

test("past the conversations that are counted, an older state and tool can still be chosen", async () => {
  const { operator } = await newWorkspace();
  const old = { conversation_id: "old", result: "timeout_unknown", occurred_at: "2026-01-01T00:00:00Z" };
  const recent = Array.from({ length: 1000 }, (_, n) =>
    call(`a${n}`, "mail.send", { n }, { conversation_id: `c${n}` }),
  );
  await recordEvents(operator, [call("a", "retired.tool", {}, old), ...recent]);
  const { options, countedOnly } = await conversationFacets(operator, {});
  expect([countedOnly, options.tool]).toEqual([
    1000,
    [
      { value: "mail", count: 1000 },
      { value: "retired", count: 0 },
    ],
  ]);
  expect([options.state.at(-1).value, options.finding.at(-1).value]).toEqual(["unknown", "unresolved_unknown"]);
  expect((await listConversations(operator, { tool: "retired" })).items).toMatchObject([{ conversation_id: "old" }]);
});

test("who opened evidence, and why, is for auditors: not in the story, its time axis or raw events", async () => {
  const team = await shopWithStories();
  const [reader, support, auditor] = [
    await team.person("evidence"),
    await team.person("support"),
    await team.person("auditor"),
  ];
  const timeline = () => tracePage(support, "tr_clean");
  const before = await timeline();
  await revealEvidence(reader, { action_id: "act_clean_1", reason: "A private hunch" });
  expect(await timeline()).toEqual(before);
  await reviewTrace(support, "act_clean_1", "fine");
  expect((await timeline()).totalMs).toBe(before.totalMs);

  const listed = async ({ token }) =>
    (await api.get(token, "/events?event_type=evidence.revealed,member.changed")).body.items;
  const [revealed] = await listed(auditor);
  expect(revealed).toMatchObject({ by: reader.id, reason: "A private hunch" });
  const shown = [
    await listed(support),
    await readEvent(support, revealed.seq),
    (await api.get(support.token, "/traces/tr_clean")).body,
  ];
  expect(JSON.stringify(shown)).not.toMatch(new RegExp(`hunch|${reader.id}|${reader.email}|roles`));
  expect(shown[1]).toMatchObject({ envelope: { event_type: "evidence.revealed" }, restricted: true });
});
