import { randomBytes, randomInt } from "node:crypto";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import * as gate from "@/lib/server/core/gate";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { eventsAfter } from "@/lib/server/core/log/read";
import { submit } from "@/lib/server/core/write/queue";
import { transact } from "@/lib/server/core/write/transaction";
import { keysOf } from "@/lib/server/platform/keys";
import { EVENT_TYPES } from "@/sdk/src/contract";
import { asOwner, openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";
import { shopWithTools } from "../../support/shop";

await openTestInstall();
const api = await startApi();

async function recorder() {
  const team = await shopWithTools();
  const agent = await team.key(undefined, ["refunds:write"]);
  return {
    ...team,
    agent,
    send: async (...events) => (await api.post(agent.token, "/events", { events })).body,
    async sendRaw(body, headers = {}) {
      const response = await fetch(`${api.url}/api/v1/events`, {
        method: "POST",
        body,
        headers: { authorization: `Bearer ${agent.token}`, ...headers },
      });
      return { status: response.status, body: await response.json() };
    },
    stored: async () =>
      (await eventsAfter(team.workspace, -1, 5000)).filter(({ envelope }) => envelope.source === "reported"),
  };
}

const message = (text, fields = {}) => ({
  event_type: "message.recorded",
  conversation_id: "c",
  role: "customer",
  text,
  ...fields,
});
const call = (fields) => ({
  event_type: "tool.attempt.finished",
  action_id: "a",
  tool: "crm",
  result: "succeeded",
  ...fields,
});

describe("input", () => {
  test("every event type is taken, and a staff type is not", async () => {
    const { send } = await recorder();
    const fields = {
      action_id: "a",
      trace_id: "t",
      decision: "approved",
      result: "succeeded",
      status: "found",
      resolution: "happened",
    };
    const reply = await send(...[...EVENT_TYPES, "evidence.revealed"].map((event_type) => ({ event_type, ...fields })));
    expect(reply).toMatchObject({
      accepted: EVENT_TYPES.length,
      rejected: [{ index: EVENT_TYPES.length, code: "invalid_event" }],
    });
  });

  test("a bad event is rejected with its index and cause, and its neighbours are kept", async () => {
    const { send } = await recorder();
    const deep = Array.from({ length: 70 }).reduce((inner) => [inner], 1);
    const bad = [
      [null, /JSON object/],
      [{ event_type: "action.proposed" }, /action_id is missing/],
      [{ event_type: "message.recorded" }, /conversation_id or a trace_id/],
      [call({ tool: null, input: {} }), /must name its tool/],
      [call({ result: "ok" }), /result: must be one of succeeded/],
      [call({ occurred_at: "2026-02-30T00:00:00Z" }), /occurred_at: must be an RFC 3339 time/],
      [call({ occurred_at: "2026-07-15T09:00:00" }), /with its zone/],
      [call({ amount: { minor: 48.5, currency: "USD" } }), /amount.minor: must be a whole number/],
      [call({ action_id: "a\u0000b" }), /action_id: must be 1 to 256 printable/],
      [call({ input: deep }), /64 levels/],
      [call({ input: "x".repeat(1_100_000) }), /1 MB/],
    ];
    const reply = await send(...bad.flatMap(([event]) => [message("fine"), event]));
    expect(reply.accepted).toBe(bad.length);
    expect(reply.rejected).toEqual(
      bad.map(([, cause], at) => ({
        index: 2 * at + 1,
        code: expect.any(String),
        message: expect.stringMatching(cause),
      })),
    );
  });

  test("text that PostgreSQL refuses is stored visibly escaped", async () => {
    const { send, stored } = await recorder();
    const reply = await send(
      message("a\u0000b \ud83d", { event_id: "1" }),
      call({ event_id: "2", target: "x\u0000\u001f", input: { "k\u0000\udc00": "\ud83d" } }),
    );
    expect(reply).toEqual({ accepted: 2, duplicates: 0, rejected: [] });
    expect((await stored())[0].detail.text).toBe("a\\u0000b \\ud83d");
  });

  test("a large integer is never rounded", async () => {
    const { sendRaw, stored } = await recorder();
    const event = (more) => `{"event_type":"action.proposed","action_id":"a","tool":"crm",${more}}`;
    const { body } = await sendRaw(
      `{"events":[${event('"input":{"id":9007199254740993}')},${event('"amount":{"minor":9007199254740993,"currency":"USD"}')}]}`,
    );
    expect(body).toMatchObject({ accepted: 1, rejected: [{ index: 1 }] });
    expect((await stored())[0].detail.input).toEqual({ id: "9007199254740993" });
  });

  test("null means absent, unknown fields are kept, and times are stored in UTC", async () => {
    const { send, stored } = await recorder();
    await send(
      message("hi", {
        trace_id: null,
        channel: "chat",
        metadata: { a: 1 },
        occurred_at: "2026-07-15 11:00:00+02:00",
        seq: 7,
      }),
    );
    const [{ envelope, detail }] = await stored();
    expect(envelope).toMatchObject({ occurred_at: "2026-07-15T09:00:00.000Z", source: "reported" });
    expect(envelope.trace_key).toBeUndefined();
    expect(detail.metadata).toEqual({ a: 1, channel: "chat", seq: 7 });
  });

  test("a duplicate has the same id, or the same time and content; the same id with other content is rejected", async () => {
    const { send } = await recorder();
    const [named, dated, bare] = [
      message("a", { event_id: "e" }),
      message("b", { occurred_at: "2026-07-15T09:00:00Z" }),
      message("c"),
    ];
    expect(await send(named, dated, bare, named)).toEqual({ accepted: 3, duplicates: 1, rejected: [] });
    expect(await send(named, dated, bare, { ...named, text: "other" })).toMatchObject({
      accepted: 1,
      duplicates: 2,
      rejected: [{ index: 3, code: "event_id_conflict" }],
    });
  });

  test("past a limit the refusal names it", async () => {
    const { sendRaw } = await recorder();
    const batch = JSON.stringify({ events: Array(1001).fill(message("a")) });
    expect(await sendRaw(batch)).toMatchObject({
      status: 413,
      body: { error: { message: expect.stringContaining("1,000") } },
    });
    const bomb = await sendRaw(gzipSync(" ".repeat(11_000_000)), { "content-encoding": "gzip" });
    expect(bomb).toMatchObject({ status: 413, body: { error: { message: expect.stringContaining("10 MB") } } });
    expect(await sendRaw(" ".repeat(11_000_000))).toMatchObject({ status: 413 });
    expect(await sendRaw('{"events": [sk_live_abc')).toEqual({
      status: 400,
      body: { error: { code: "invalid_json", message: expect.not.stringContaining("sk_live") } },
    });
    expect(
      (await sendRaw(gzipSync(JSON.stringify({ events: [message("a")] })), { "content-encoding": "gzip" })).body
        .accepted,
    ).toBe(1);
  });
});

describe("the three layers", () => {
  test("an event that leaves out its operation is still classified and masked by it", async () => {
    const input = { payment_id: "p", amount: 1500, currency: "USD", note: "private words" };
    const proposed = {
      event_type: "action.proposed",
      action_id: "a",
      tool: "payments",
      operation: "create_refund",
      input,
    };
    const finished = call({ tool: "payments", input, output: { id: "rf_1" }, decision: "approved" });
    for (const batches of [[[finished, proposed]], [[proposed], [finished]], [[finished], [proposed]]]) {
      const { send, stored, workspace } = await recorder();
      for (const batch of batches) await send(...batch);
      expect(JSON.stringify(await stored())).not.toContain("private words");
      const [{ refs, findingKinds }] =
        await sql()`select refs, finding_kinds from actions where workspace_id = ${workspace.id}`;
      expect(findingKinds).toBeNull();
      if (batches[0].includes(proposed)) expect(refs).toEqual(["rf_1"]);
    }
  });

  test("a label or reference too long for an index is stored as its alias", async () => {
    const { send } = await recorder();
    const wide = () => Array.from({ length: 256 }, () => String.fromCharCode(0x4e00 + randomInt(20_000))).join("");
    const output = { id: randomBytes(4500).toString("hex") };
    const events = [
      call({ tool: "payments", operation: "create_refund", output }),
      call({ action_id: "b", tool: wide(), operation: wide(), agent: { id: wide(), version: wide() } }),
    ];
    expect(await send(...events)).toEqual({ accepted: 2, duplicates: 0, rejected: [] });
  });

  test("secrets are in no layer, personal data only in evidence, and ids only outside the envelope", async () => {
    const { send, stored, workspace } = await recorder();
    const input = {
      "http.headers.authorization": "Bearer hunter2hunter2",
      body: '{"password":"hunter2"}',
      to: "mia@example.com",
    };
    const error = "GET https://api.example.com/?api_key=hunter2 failed";
    await send(call({ input, error, customer_id: "cus_41", conversation_id: "mail:mia@example.com" }));
    const [event] = await stored();
    const { fields } = (await originalsOf(workspace, [event])).get(event.envelope.seq);
    expect(JSON.stringify([event, fields])).not.toContain("hunter2");
    expect(JSON.stringify(event)).not.toContain("mia@");
    expect(fields.input.to).toBe("mia@example.com");
    expect(JSON.stringify(event.envelope)).not.toContain("cus_41");
    expect(event.envelope.masked).toEqual(["credential", "email"]);
    expect(keysOf(workspace).id(event.detail.conversation_id)).toBe(event.envelope.conversation_key);
    const [{ sealed }] =
      await sql()`select sealed from evidence where workspace_id = ${workspace.id} and seq = ${event.envelope.seq}`;
    expect(sealed.includes("mia@")).toBe(false);
  });

  test("long text is cut in the detail, and whole in evidence", async () => {
    const { send, stored, workspace } = await recorder();
    const text = "😀 ".repeat(10_000);
    await send(message(text));
    const [event] = await stored();
    expect(Buffer.byteLength(event.detail.text)).toBeLessThan(16_500);
    expect(event.detail.text.isWellFormed()).toBe(true);
    expect((await originalsOf(workspace, [event])).get(event.envelope.seq).fields.text).toBe(text);
  });

  test("the database refuses to change or remove an event, even for its owner", async () => {
    for (const statement of ["update events set source = 'gate'", "delete from events", "truncate events"]) {
      await expect(sql().unsafe(statement)).rejects.toThrow(/permission denied/);
      await expect(asOwner((owner) => owner.unsafe(statement))).rejects.toThrow(/append-only/);
    }
  });
});

describe("the write path", () => {
  test("an action inherits its trace's conversation and agent, whichever comes first", async () => {
    const events = [
      call({ trace_id: "t" }),
      { event_type: "trace.annotated", trace_id: "t", conversation_id: "c", agent: { id: "bot", version: "2" } },
    ];
    for (const batches of [[events], events.map((one) => [one]), events.toReversed().map((one) => [one])]) {
      const { send, workspace } = await recorder();
      for (const batch of batches) await send(...batch);
      expect(
        await sql()`select conversation_key, agent_id, agent_version from actions where workspace_id = ${workspace.id}`,
      ).toEqual([{ conversationKey: keysOf(workspace).id("c"), agentId: "bot", agentVersion: "2" }]);
    }
  });

  test("a reported successor supersedes the action that it names", async () => {
    const { send, agent } = await recorder();
    await send(
      { event_type: "action.proposed", action_id: "old" },
      { event_type: "action.proposed", action_id: "new", supersedes: "old" },
    );
    expect(await gate.getAction(agent, "old")).toMatchObject({ state: "superseded", successor_id: "new" });
  });

  test("a command that throws does not fail those that share its commit", async () => {
    const { workspace } = await newWorkspace();
    const queue = (run) => submit(workspace, { settingsVersion: 0, lane: "urgent", wants: {}, run });
    const append = (book) => book.append({ event: { event_type: "gate.opened", source: "person" } }).seq;
    const fails = (book) => {
      append(book);
      throw new Error("broken");
    };
    const outcomes = await Promise.allSettled([queue(append), queue(append), queue(fails), queue(append)]);
    expect(outcomes.map(({ value, reason }) => value ?? reason.message)).toEqual([1, 2, "broken", 3]);
  });

  test("a failure among the rows that were sent ahead is reported as itself, and nothing is kept", async () => {
    const { workspace } = await newWorkspace();
    const event = () => ({ event_type: "message.recorded", source: "reported", dedupe_key: `${workspace.id}` });
    const run = (book) => Array.from({ length: 100 }, () => book.append({ event: event(), detail: { text: "hi" } }));
    const before = await eventsAfter(workspace, -1, 200);
    await expect(submit(workspace, { settingsVersion: 0, lane: "bulk", wants: { offers: [] }, run })).rejects.toThrow(
      "events_dedupe",
    );
    expect(await eventsAfter(workspace, -1, 200)).toEqual(before);
  });

  test("a failure while the read tables are worked out leaves no row behind", async () => {
    const { workspace } = await newWorkspace();
    const event = (n) => ({ event_type: "action.proposed", source: "reported", action_key: `${workspace.id}-${n}` });
    function run(book) {
      for (let n = 0; n < 100; n++) book.append({ event: event(n), detail: { text: "hi" } });
      book.set.recall = () => {
        throw new Error("broken");
      };
      book.set.gather = async () => {};
    }
    const stored = () => sql()`select seq from details where workspace_id = ${workspace.id}`;
    const before = await stored();
    await expect(transact(workspace, {}, run)).rejects.toThrow("broken");
    await transact(workspace, {}, () => {});
    expect(await stored()).toEqual(before);
  });

  test("fifty transactions that race for the lock each see the one before", async () => {
    const { workspace } = await newWorkspace();
    const event = { event_type: "tool.attempt.started", source: "reported", action_key: keysOf(workspace).id("a") };
    const startOnce = (book) => book.action(event.action_key) === undefined && book.append({ event });
    const winners = await Promise.all(
      Array.from({ length: 50 }, () => transact(workspace, { actions: [event.action_key] }, startOnce)),
    );
    expect(winners.filter(Boolean)).toHaveLength(1);
  });

  test("another workspace's action is not found, by its id or by its alias", async () => {
    const [ours, theirs] = [await recorder(), await recorder()];
    const { action_id } = await gate.propose(theirs.agent, { tool: "orders", operation: "get", input: {} });
    const alias = `~${keysOf(theirs.workspace).id(action_id)}`;
    for (const id of [action_id, alias]) {
      expect((await api.get(ours.agent.token, `/actions/${id}`)).status).toBe(404);
      expect((await api.post(ours.agent.token, `/actions/${id}/attempts`, { input: {} })).status).toBe(404);
    }
    await ours.send(call({ action_id: alias, trace_id: alias, conversation_id: alias }));
    expect(await gate.getAction(theirs.agent, action_id)).toMatchObject({ state: "approved", attempts: [] });
  });
});

test("openapi.json describes each call with its body", async () => {
  const { body } = await api.get(undefined, "/openapi.json");
  expect(body.paths["/actions/{id}/attempts"].post).toMatchObject({
    operationId: "beginAttempt",
    requestBody: { content: { "application/json": { schema: { $ref: "#/components/schemas/BeginAttemptRequest" } } } },
    responses: { 200: { content: { "application/json": { schema: { $ref: "#/components/schemas/Grant" } } } } },
  });
  const { schemas } = body.components;
  expect(schemas.BeginAttemptRequest.required).toEqual(["input"]);
  expect(schemas.Action.properties.outcome).toEqual({ $ref: "#/components/schemas/Outcome" });
  const ids = Object.values(body.paths).flatMap((calls) => Object.values(calls).map((call) => call.operationId));
  expect(ids.filter((id, at) => !/^[a-z][A-Za-z]+$/.test(id) || ids.indexOf(id) !== at)).toEqual([]);
  const referred = [...JSON.stringify(body).matchAll(/"\$ref":"([^"]*)"/g)].map(([, to]) => to);
  expect(referred.filter((to) => !schemas[to.replace("#/components/schemas/", "")])).toEqual([]);
  expect(body.paths["/actions/{id}"].get.parameters.map(({ name }) => name)).toEqual(["id", "wait"]);
});
