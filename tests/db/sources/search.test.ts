import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { inTransaction } from "@/db/store";
import { aliasOf } from "@/lib/domain/envelope";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { allMentions } from "@/lib/server/features/search/find";
import {
  catchUp,
  dropFromSearchIndex,
  indexProgress,
  remakeSearchIndex,
} from "@/lib/server/features/search/index-maintenance";
import { lookup } from "@/lib/server/features/search/lookup";
import { keysOf } from "@/lib/server/platform/keys";
import { job } from "@/lib/server/runtime/jobs/search";
import { stripSecrets } from "@/sdk/src/redact";
import { caseLines } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";

await openTestInstall();
const api = await startApi();

const message = (text, id = "1") => ({
  event_type: "message.recorded",
  role: "customer",
  conversation_id: `Conv_${id}`,
  trace_id: `Trace_${id}`,
  text,
});

async function shop() {
  const team = await newWorkspace();
  const entry = {
    tool: "refund",
    kind: "refund",
    review_mode: "sample",
    target: "input.what",
    lookup: ["input.parcel"],
  };
  await applyCatalogue(team.operator, { tools: [entry] });
  await recordEvents(team.operator, [
    message("The café table from order #A-1187 arrived broken. 返金してください"),
    // It comes before its action's trace is known.
    {
      event_type: "tool.attempt.finished",
      action_id: "Act_1",
      attempt_id: "Att_1",
      job_id: "Job_1",
      result: "succeeded",
      external_reference: "Rf_1",
      external_request_id: "Req_1",
      tool: "refund",
      output: { sent_to: "Ana.Silva@example.com" },
    },
    {
      event_type: "action.proposed",
      event_id: "ev_1",
      action_id: "Act_1",
      trace_id: "Trace_1",
      run_id: "Run_1",
      customer_id: "Cus_1",
      tool: "refund",
      input: { what: "order_10492", parcel: "1Z 999 AA1" },
    },
    message("Is the table in stock?", "2"),
  ]);
  return team;
}

const team = await shop();

test.each([
  ["conv_1", "conversation_id", null],
  ["Conv_1", "conversation_id", null],
  [" TRACE_1 ", "trace_id", null],
  ["#act_1", "action_id", "Act_1"],
  ["EV_1", "event_id", "Act_1"],
  ["att_1", "attempt_id", "Act_1"],
  ["job_1", "job_id", "Act_1"],
  ["run_1", "run_id", "Act_1"],
  ["req_1", "external_request_id", "Act_1"],
  ["rf_1", "external_reference", "Act_1"],
  ["cus_1", "customer_id", "Act_1"],
  ["ORDER_10492", "target", "Act_1"],
  ["# 10492", "target", "Act_1"],
  ["1z999aa1", "lookup", "Act_1"],
  ["ana.silva@EXAMPLE.com", "contact", "Act_1"],
  ["<ana.silva@example.com>", "contact", "Act_1"],
  ["mailto:ana.silva@example.com?subject=Hi", "contact", "Act_1"],
  ["ana.silva@example.com,", "contact", "Act_1"],
  ['"Silva, Ana" <ana.silva@example.com>', "contact", "Act_1"],
  ["ana.silva@example.com broken", "contact", "Act_1"],
  ["refund ana.silva@example.com", "contact", "Act_1"],
  ["order no. 10492", "target", "Act_1"],
  ["Order #10492.", "target", "Act_1"],
  ["10492 broken table", "target", "Act_1"],
  ["(Rf_1)", "external_reference", "Act_1"],
  ["#a-1187", "text", null],
  ["1187", "text", null],
  ["Broken  CAFE", "text", null],
  ["返金", "text", null],
])("%j is found at once, as %s", async (query, matched, action_id) => {
  expect(await lookup(team.operator, query)).toMatchObject([
    { matched, action_id, trace_id: "Trace_1", conversation_id: "Conv_1" },
  ]);
});

test.each([
  "",
  "#",
  "broken stock",
  "ben@example.com",
  "ana.silva@example.com stock",
  "10492 stock",
  "%",
  "' or 1=1 --",
  "\0\ud800",
])("%j finds nothing", async (query) => {
  expect(await lookup(team.operator, query)).toEqual([]);
});

test("words give the newest messages first, each with an excerpt", async () => {
  const { status, body } = await api.get((await team.person("support")).token, "/lookup?q=table");
  expect(status).toBe(200);
  expect(body.items).toMatchObject([
    { trace_id: "Trace_2", excerpt: "Is the table in stock?" },
    { trace_id: "Trace_1" },
  ]);
});

test("what was done to an order comes before a later look at it", async () => {
  const { operator } = await newWorkspace();
  const entry = { review_mode: "sample", target: "input.order" };
  await applyCatalogue(operator, {
    tools: [
      { tool: "refund", kind: "refund", ...entry },
      { tool: "get", kind: "read", ...entry },
    ],
  });
  const call = (tool) => ({
    event_type: "tool.attempt.finished",
    action_id: tool,
    tool,
    input: { order: "10492" },
    result: "succeeded",
  });
  await recordEvents(operator, [call("refund"), call("get")]);
  expect((await lookup(operator, "10492")).map((item) => item.action_id)).toEqual(["refund", "get"]);
});

test("a provider's reference that passes for a card number finds its refund", async () => {
  const { operator } = await newWorkspace();
  await applyCatalogue(operator, {
    tools: [{ tool: "refund", kind: "refund", review_mode: "sample", reference: "output.pspReference" }],
  });
  const output = stripSecrets({ pspReference: "4242424242424242" }, "output", undefined, () => "digest00");
  await recordEvents(operator, [
    { event_type: "tool.attempt.finished", action_id: "a", tool: "refund", result: "succeeded", output },
  ]);
  expect(await lookup(operator, "4242424242424242")).toMatchObject([{ matched: "external_reference", action_id: "a" }]);
});

test("pages reach every match", async () => {
  const { operator, person } = await newWorkspace();
  const { token } = await person("support");
  await recordEvents(
    operator,
    Array.from({ length: 120 * 5 }, (_, n) => message("lamp", String(Math.floor(n / 5)))),
  );
  const found = new Set();
  for (let cursor = ""; cursor !== null; ) {
    const { body } = await api.get(token, `/lookup?q=lamp${cursor && `&cursor=${cursor}`}`);
    expect(body.items.length).toBeLessThanOrEqual(50);
    for (const { conversation_id } of body.items) found.add(conversation_id);
    cursor = body.next_cursor;
  }
  expect(found.size).toBe(120);
  expect((await api.get(token, "/lookup?q=lamp&cursor=x")).status).toBe(400);
});

test("another workspace finds nothing, and a key that may not read is refused", async () => {
  const stranger = await (await newWorkspace()).key();
  const alias = aliasOf(keysOf(team.workspace).id("Act_1"));
  expect(await lookup(team.operator, alias)).toMatchObject([{ action_id: "Act_1" }]);
  for (const query of ["Act_1", "Rf_1", "table", alias]) expect(await lookup(stranger, query)).toEqual([]);
  expect((await api.get((await team.key(["record"])).token, "/lookup?q=table")).status).toBe(403);
});

test("the double refund is reached from its conversation, its job and either refund", async () => {
  const { operator } = await newWorkspace();
  await recordEvents(operator, caseLines("stories.jsonl"));
  const events = caseLines("stories.jsonl").filter((event) => event.event_id.startsWith("ev_double-refund"));
  const ids = new Set(
    events.flatMap((event) => [event.conversation_id, event.job_id, event.external_reference]).filter(Boolean),
  );
  expect(ids.size).toBeGreaterThanOrEqual(4);
  for (const id of ids) expect((await lookup(operator, id))[0].trace_id).toBe("tr_double-refund");
});

test("dropped entries are gone, until the index is made again", async () => {
  const { operator, workspace } = await shop();
  const mentions = await allMentions(workspace, ["ana.silva@example.com"]);
  expect(mentions).toMatchObject([{ actionKey: keysOf(workspace).id("Act_1") }]);
  await inTransaction(workspace, (store) => dropFromSearchIndex(store, [mentions[0].seq]));
  expect(await lookup(operator, "ana.silva@example.com")).toEqual([]);
  await remakeSearchIndex(workspace);
  expect(await lookup(operator, "ana.silva@example.com")).toHaveLength(1);
});

test("far behind, exact ids are still found, and several indexers catch up together", async () => {
  const { operator, workspace } = await newWorkspace();
  await recordEvents(
    operator,
    Array.from({ length: 5100 }, (_, n) => message(`common ${n < 3 ? "early" : "late"}`, String(n))),
  );
  expect(await lookup(operator, "Trace_5099")).toHaveLength(1);
  await Promise.all([job.run(operator, new AbortController().signal), catchUp(workspace), catchUp(workspace)]);
  expect((await indexProgress(workspace)).lag).toBe(0);
  expect((await lookup(operator, "common", 2)).map((item) => item.trace_id)).toEqual(["Trace_5099", "Trace_5098"]);
  expect(await lookup(operator, "early common")).toHaveLength(3);
  expect(await allMentions(workspace, ["common"])).toHaveLength(5100);
});

test("ids in lower case need no entry in the index, and are found however they are typed", async () => {
  const { operator, workspace } = await newWorkspace();
  const ids = { conversation_id: "conv-9", trace_id: "trace-9", action_id: "act-9" };
  await recordEvents(operator, [{ event_type: "approval.granted", ...ids }, message("An act in trace form")]);
  for (const [matched, id] of Object.entries(ids)) {
    expect(await lookup(operator, `#${id.toUpperCase()}`)).toMatchObject([{ matched, trace_id: "trace-9" }]);
  }
  expect(await sql()`select from search_entries where workspace_id = ${workspace.id}`).toHaveLength(1);
});

test("words that one message in a hundred holds give the very newest, from beyond the first stretch read", async () => {
  const { operator, workspace } = await newWorkspace();
  await recordEvents(
    operator,
    Array.from({ length: 9000 }, (_, n) => message(n % 100 === 0 ? "lamp broken" : "lamp", String(n))),
  );
  await catchUp(workspace);
  const found = await lookup(operator, "broken lamp", 20);
  expect(found.map((item) => item.trace_id)).toEqual(Array.from({ length: 20 }, (_, n) => `Trace_${8900 - n * 100}`));
});
