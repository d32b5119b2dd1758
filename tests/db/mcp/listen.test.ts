import { Client, StreamableHTTPClientTransport as HttpTwo } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as HttpOne } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, ElicitResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "@/cli/mcp/http/listen";
import { connectTo } from "@/cli/mcp/transports";
import { createKey } from "@/lib/server/features/access/credentials";
import { operator } from "@/lib/server/platform/caller";
import { CLI, start, until } from "../../support/processes";
import { api, LARGE, openShop, SMALL } from "../sdk/shop";
import { ENTRY, envOf, newClient, ORDERS, REVISIONS, SESSIONS, SETTINGS, STATELESS, said, states } from "./rig";
import { newBooks, processes, statelessOverHttp } from "./servers";

const signedIn = (key, headers = {}) => ({ requestInit: { headers: { authorization: `Bearer ${key}`, ...headers } } });

async function callerAt(url, key, revision, { headers = {}, ...options } = {}) {
  const made = newClient(revision, options);
  const transport = new (revision === SESSIONS ? HttpOne : HttpTwo)(new URL(url), signedIn(key, headers));
  await made.client.connect(transport);
  return { ...made, transport };
}

async function openProxy({ major = 2, tools = [ENTRY, ORDERS], books = newBooks(), mode = "gate", ...options } = {}) {
  const shop = await openShop({ tools });
  const client = {
    mode,
    url: api.url,
    key: shop.key,
    spoolDir: shop.spoolDir,
    fetch: shop.network.fetch,
    onWarning() {},
  };
  const settings = { ...SETTINGS, host: "127.0.0.1", port: 0, maxSessions: 10, client, ...options };
  const { url, close } = await listen(options.connect ?? processes(books, major), settings);
  onTestFinished(close);
  const caller = (revision, { key = shop.key, query = "", ...more } = {}) => callerAt(url + query, key, revision, more);
  const ping = async (key, headers = {}) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
    const common = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const response = await fetch(url, {
      method: "POST",
      body,
      ...signedIn(key, { ...common, ...headers }).requestInit,
    });
    return [response.status, await response.text()];
  };
  return { shop, books, url, caller, ping };
}

const conversations = async (shop) => (await shop.read("/actions")).items.map((one) => one.conversation_id).reverse();

test.each(REVISIONS)("%s: a hosted agent's call waits for approval, runs once, and is replayed", async (revision) => {
  const { shop, caller, books } = await openProxy();
  const { refund } = await caller(revision);
  expect(said(await refund(LARGE))).toContain("a person must approve");
  await shop.approve((await shop.waiting())[0].action_id);
  expect(said(await refund(LARGE))).toBe("Refunded as re_1");
  expect([said(await refund(LARGE)), books.refunds.length]).toEqual([expect.stringContaining("already done"), 1]);
  expect((await shop.read("/actions")).items).toMatchObject([{ agent: { id: "desk" } }]);
});

test("each session is a conversation, and the same call in another is a twin, not a replay", async () => {
  const { shop, caller } = await openProxy();
  const [ada, bob] = [await caller(SESSIONS), await caller(SESSIONS)];
  await ada.call("get_order", { id: "o_1" });
  await ada.refund(SMALL);
  expect(said(await bob.refund(SMALL))).toContain("a person must approve");
  const [read, own, other] = await conversations(shop);
  expect([read === own, own === other, own === ada.transport.sessionId]).toEqual([true, false, false]);
});

test.each(REVISIONS)("%s: what was read for one customer is a fact for that customer alone", async (revision) => {
  const facts = { order: { from: ["get_order"], where: "output.id == input.payment_id" } };
  const rules = [{ id: "look-first", when: "!has(facts.order)", then: "deny" }, ...ENTRY.rules];
  const { caller, books } = await openProxy({ tools: [{ ...ENTRY, facts, rules }, ORDERS] });
  const named = (id) => (revision === STATELESS ? { query: `?conversation=${id}` } : {});
  const [ada, bob, unnamed] = [
    await caller(revision, named("ada")),
    await caller(revision, named("bob")),
    await caller(revision),
  ];
  await ada.call("get_order", { id: SMALL.payment_id });
  for (const other of [bob, unnamed]) expect(said(await other.refund(SMALL))).toContain("Deedbook: denied");
  expect(said(await ada.refund(SMALL))).toBe("Refunded as re_1");

  const another = { ...SMALL, payment_id: "pi_9" };
  expect(said(await bob.refund(another))).toContain("Deedbook: denied");
  await bob.call("get_order", { id: "pi_9" });
  expect([said(await bob.refund(another)), books.refunds.length]).toEqual(["Refunded as re_2", 2]);
});

test("with no session, calls share a conversation only if they name it, or their customer", async () => {
  const { shop, caller } = await openProxy();
  const unnamed = await caller(STATELESS);
  const byUrl = await caller(STATELESS, { query: "?conversation=conv_1" });
  const byHeader = await caller(STATELESS, { headers: { "deedbook-conversation": "conv_2" } });
  const customer = (id) => ({ _meta: { "deedbook/customer_id": id } });
  const callers = [
    [unnamed],
    [unnamed],
    [byUrl],
    [byHeader],
    ...["ada", "ada", "bob"].map((id) => [unnamed, customer(id)]),
  ];
  for (const [at, [{ call }, more]] of callers.entries()) await call("get_order", { id: `o_${at}` }, more);
  const ids = await conversations(shop);
  expect([ids.map((id) => ids.indexOf(id)), ids.slice(2, 4)]).toEqual([
    [0, 1, 2, 3, 4, 4, 6],
    ["conv_1", "conv_2"],
  ]);
});

test("only the workspace's own gate keys get in, each to its own sessions and with its own scopes", async () => {
  const { shop, caller, ping, books } = await openProxy();
  const stranger = await openShop();
  expect(await ping("")).toEqual([401, expect.stringContaining("Bearer KEY")]);
  expect((await ping("dbk_wrong"))[0]).toBe(401);
  expect(await ping(stranger.key)).toEqual([403, expect.stringContaining("another workspace")]);
  expect(await ping(await shop.newKey(["record"]))).toEqual([403, expect.stringContaining("--can gate")]);
  expect((await ping(shop.key, { origin: "https://page.example.com" }))[0]).toBe(403);

  const unscoped = await shop.newKey(undefined, []);
  const session = { "mcp-session-id": (await caller(SESSIONS)).transport.sessionId };
  expect([(await ping(shop.key, session))[0], (await ping(unscoped, session))[0]]).toEqual([200, 404]);
  const { refund } = await caller(STATELESS, { key: unscoped });
  expect([said(await refund(SMALL)), books.refunds]).toEqual([expect.stringContaining("Deedbook: denied"), []]);
});

function skipAhead(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

test("while Deedbook is down, a known caller still reads and a new one is told to wait", async () => {
  const { shop, caller, ping } = await openProxy();
  const [{ call, refund }, newcomer] = [await caller(SESSIONS), await shop.newKey()];
  await call("get_order", { id: "o_1" });
  shop.network.refuses = () => true;
  skipAhead(6000);
  expect(said(await call("get_order", { id: "o_2" }))).toContain("o_2");
  expect([said(await refund(SMALL)), (await ping(newcomer))[0]]).toEqual([expect.stringContaining("blocked"), 503]);
});

test("past the most sessions a caller is refused, until one is deleted or has gone quiet", async () => {
  const { caller } = await openProxy({ maxSessions: 1 });
  const first = await caller(SESSIONS);
  await expect(caller(SESSIONS)).rejects.toThrow("sessions of this proxy are in use");
  await first.transport.terminateSession();
  const second = await caller(SESSIONS);
  await second.client.ping();
  skipAhead(61_000);
  await caller(SESSIONS);
  await expect(second.client.ping()).rejects.toThrow("Session not found");
});

test("stateless clients of one key, whose ids are the same, each get their own progress and result", async () => {
  const { caller, books } = await openProxy();
  const waiting = [];
  async function before({ mcpReq }) {
    await new Promise((resolve) => waiting.push(resolve) === 2 && waiting.map((go) => go()));
    await mcpReq.notify({
      method: "notifications/progress",
      params: { progressToken: mcpReq._meta.progressToken, progress: 1 },
    });
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  books.faults.push({ before }, { before });
  async function read(id) {
    const onprogress = vi.fn();
    const result = await (await caller(STATELESS)).call("get_order", { id }, { onprogress });
    return [JSON.parse(said(result)).id, onprogress.mock.calls.length];
  }
  expect(await Promise.all([read("a"), read("b")])).toEqual([
    ["a", 1],
    ["b", 1],
  ]);
});

test("a stateless client hears of a changed tool list, and hanging up does not lose a change's result", async () => {
  const books = newBooks();
  const server = await statelessOverHttp(books);
  const { shop, caller } = await openProxy({ connect: connectTo([server.url]) });
  const { client, refund } = await caller(STATELESS);
  const heard = vi.fn();
  client.setNotificationHandler("notifications/tools/list_changed", heard);
  await client.listen({ toolsListChanged: true });
  server.notify.toolsChanged();
  await until("the notification", () => heard.mock.calls.length === 1);

  const hangUp = new AbortController();
  books.faults.push({ after: () => new Promise((resolve) => setTimeout(resolve, 200, hangUp.abort())) });
  await expect(refund(SMALL, { signal: hangUp.signal })).rejects.toThrow();
  await until("the report", async () => (await states(shop))[0] === "completed");
});

test("a server's question reaches the client of its session", async () => {
  const { caller, books } = await openProxy({ major: 1 });
  const { client, refund } = await caller(SESSIONS, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "decline" }));
  const params = { message: "Sure?", requestedSchema: { type: "object", properties: {} } };
  async function before({ sendRequest }) {
    const { action } = await sendRequest({ method: "elicitation/create", params }, ElicitResultSchema);
    throw new Error(`Not permitted: the user said ${action}`);
  }
  books.faults.push({ before });
  expect(said(await refund(SMALL))).toContain("the user said decline");
});

test("the command listens, and a client of both revisions falls back for a server of the older one", async () => {
  const shop = await openShop({ tools: [{ ...ORDERS, tool: "find_refunds" }] });
  const server = [process.execPath, "--import", "tsx", "examples/mcp/server.ts"];
  const proxy = start([...CLI, "mcp", "--listen", "0", "--", ...server], envOf(shop));
  onTestFinished(() => proxy.child.kill("SIGKILL"));
  const [url] = await until("the address", () => /http:\/\/127\.0\.0\.1:\d+\/mcp/.exec(proxy.output.stdout));
  const client = new Client({ name: "desk", version: "2.0" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(new HttpTwo(new URL(url), signedIn(shop.key)));
  onTestFinished(() => client.close());
  await client.callTool({ name: "find_refunds", arguments: { payment_id: "pi_1" } });
  expect([client.getProtocolEra(), await states(shop)]).toEqual(["legacy", ["completed"]]);
  proxy.child.kill("SIGTERM");
  expect(await proxy.done).toMatchObject({ code: 0, stderr: "" });
});

test.each(["gate", "observe"])(
  "in %s mode, a key made for one agent works whatever its client is called",
  async (mode) => {
    const { shop, caller } = await openProxy({ mode });
    const { key } = await createKey(operator(shop.workspace), { can: ["gate", "record"], agent: "billing" });
    await (await caller(SESSIONS, { key })).call("get_order", { id: "o_1" });
    const action = await until("the call", async () => (await shop.read("/actions?state=completed")).items[0]);
    expect(action).toMatchObject({ gated: mode === "gate", agent: { id: "billing", version: "2.0" } });
  },
);
