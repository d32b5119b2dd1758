import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { readResult } from "@/cli/mcp/results";
import { statusIn } from "@/cli/mcp/status-tool";
import { CLI, runCli, start, until } from "../../support/processes";
import { api, LARGE, openShop, SMALL } from "../sdk/shop";
import { CHECK, ENTRY, envOf, never, openSession, READ, REVISIONS, said } from "./rig";
import { fastMcp, newBooks, sessionsOverHttp } from "./servers";

describe.each(REVISIONS)("%s", (revision) => {
  const open = (shop, options = {}) => openSession(shop, { revision, ...options });

  test("a call that awaits approval is pending, and runs once when called again", async () => {
    const shop = await openShop({ tools: [ENTRY] });
    const { client, refund, paid } = await open(shop);
    await client.listTools();
    expect(await refund(LARGE)).toMatchObject({ isError: true, _meta: { "deedbook/outcome": { status: "pending" } } });
    await refund(LARGE);
    const waiting = await shop.waiting();
    expect(waiting).toMatchObject([{ agent: { id: "desk", version: "2.0" } }]);

    await shop.approve(waiting[0].action_id);
    expect(said(await refund(LARGE))).toBe("Refunded as re_1");
    expect(await refund(LARGE)).toMatchObject({
      structuredContent: { id: "re_1" },
      _meta: { "deedbook/outcome": { replayed: true } },
    });
    expect(paid()).toEqual([4800]);
  });

  test("an edit made while the call waits is what runs, and the model is told", async () => {
    const shop = await openShop({ tools: [ENTRY] });
    const { refund, paid } = await open(shop, { waitMs: 20_000 });
    const calling = refund(LARGE);
    await shop.approve((await until("the request", async () => (await shop.waiting())[0])).action_id, {
      "input.amount": 2400,
    });
    expect([said(await calling), paid()]).toEqual([expect.stringContaining("changed input.amount to 2400"), [2400]]);
  });

  test("a lost reply is settled by the catalogue's status tool, either way", async () => {
    const shop = await openShop({ tools: [{ ...ENTRY, check: CHECK }] });
    const { refund, books, paid } = await open(shop, { timeoutMs: 500 });
    books.faults.push({ after: never }, { before: never });
    expect(said(await refund(SMALL))).toContain("a status check confirmed it");
    expect(said(await refund({ ...SMALL, amount: 5 }))).toBe("Refunded as re_2");
    expect(paid()).toEqual([1200, 5]);
  });

  test.each([
    ["never answers", never],
    ["throws an unclear error", () => Promise.reject(new Error("fetch failed"))],
    ["dies", (books) => books.die()],
  ])("no double refund when the server refunds and %s: not by retrying, rewording or restarting", async (_, after) => {
    const shop = await openShop({ tools: [ENTRY] });
    const first = await open(shop, { timeoutMs: 500 });
    first.books.faults.push({ after });
    const retries = await Promise.all([first.refund(SMALL), first.refund(SMALL)]);
    expect(retries.map(said)).toEqual(Array(2).fill(expect.stringContaining("Deedbook: unknown")));

    const second = await open(shop, { books: first.books });
    for (const input of [SMALL, { ...SMALL, note: "again" }])
      expect(said(await second.refund(input))).toContain("a person must approve");
    expect(second.paid()).toEqual([1200]);
  });

  test("a slow call is pending before the client's timeout, and one that the client gave up on is still reported", async () => {
    const shop = await openShop({ tools: [ENTRY] });
    const { refund, books, paid } = await open(shop, { replyWithinMs: 1000 });
    const answers = [];
    const slow = { after: () => new Promise((resolve) => answers.push(resolve)) };
    books.faults.push(slow, slow);
    expect(said(await refund(SMALL))).toContain("still running");
    const [other, giveUp] = [{ ...SMALL, amount: 5 }, new AbortController()];
    const abandoned = refund(other, { signal: giveUp.signal }).catch(() => "gave up");
    await until("both calls to arrive", () => answers.length === 2);
    giveUp.abort();
    expect(await abandoned).toBe("gave up");

    for (const answer of answers) answer();
    await until("both reports", async () => (await shop.read("/actions?state=completed")).items.length === 2);
    expect([(await refund(other)).isError ?? "replayed", paid()]).toEqual(["replayed", [1200, 5]]);
  });

  test("a plain refusal reaches the model as the server gave it", async () => {
    const shop = await openShop({ tools: [ENTRY] });
    const { refund, books } = await open(shop);
    books.faults.push({ before: () => Promise.reject(new Error("No such payment")) });
    expect(await refund(SMALL)).toMatchObject({ isError: true, content: [{ type: "text", text: "No such payment" }] });
    expect((await shop.read("/actions")).items).toMatchObject([{ state: "failed" }]);
  });

  test("a call sent as a notification, with a rounded integer, or while Deedbook is down does not run", async () => {
    const shop = await openShop({ tools: [ENTRY, READ] });
    const { client, clientEnd, refund, paid } = await open(shop);
    await clientEnd.send({ jsonrpc: "2.0", method: "tools/call", params: { name: "refund", arguments: LARGE } });
    expect(said(await refund({ ...SMALL, order: 2 ** 53 + 2 }))).toContain("past 2^53");
    const find = () => client.callTool({ name: "find_refund", arguments: { key: "k" } });
    await find();
    shop.network.refuses = () => true;
    expect(said(await refund(SMALL))).toContain("Deedbook: blocked");
    expect([said(await find()), paid()]).toEqual(['{"refund":null}', []]);
  });

  test("observe mode passes every call through, and has recorded it by the time the session ends", async () => {
    const shop = await openShop({ tools: [ENTRY] });
    const { client, refund, ended } = await open(shop, { mode: "observe" });
    expect(await refund(LARGE)).toMatchObject({
      content: [{ type: "text", text: "Refunded as re_1" }],
      structuredContent: { id: "re_1" },
    });
    await client.close();
    expect(await ended).toBe("client");
    expect((await shop.read("/actions")).items).toMatchObject([
      { gated: false, effects: [{ external_reference: "re_1" }] },
    ]);
  });
});

test("the command gates a server given by URL, and passes everything else through, and ends its session", async () => {
  const shop = await openShop({ tools: [{ ...ENTRY, tool: "payments", operation: "refund" }] });
  const books = newBooks();
  const server = await sessionsOverHttp(books);
  server.interfere = ({ headers }) =>
    headers.get("authorization") !== "Bearer upstream" && new Response(null, { status: 401 });
  const [command, ...args] = [...CLI, "mcp", "--as", "payments", "--", server.url];
  const env = { ...envOf(shop), DEEDBOOK_MCP_AUTHORIZATION: "Bearer upstream" };
  const client = new Client({ name: "desk", version: "2.0" });
  await client.connect(new StdioClientTransport({ command, args, env }));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("refund");
  expect((await client.readResource({ uri: "docs://terms" })).contents[0].text).toBe("30 days");
  for (const _ of [1, 2]) await client.callTool({ name: "refund", arguments: SMALL });
  expect(books.refunds).toHaveLength(1);
  await client.close();
  await until("the session to be deleted", () => server.sessions.size === 0);
});

test("the command names what is missing", async () => {
  expect(await runCli(["mcp", "--", "server"], { DEEDBOOK_KEY: "" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Set DEEDBOOK_KEY"),
  });
  expect(await runCli(["mcp", "--", "no-such-server"], { DEEDBOOK_KEY: "k" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no-such-server ENOENT"),
  });
  const quitter = start([...CLI, "mcp", "--", "true"], { DEEDBOOK_KEY: "k" }, { stdio: "pipe" });
  expect(await quitter.done).toMatchObject({ code: 1, stderr: expect.stringContaining("before it had answered") });
});

test.each([
  [{ refunds: [{ id: "re_1" }] }, "found"],
  [{ refunds: [] }, "not_found"],
  [null, "not_found"],
  [{ data: [{ id: "re_1" }] }, "unavailable"],
  ["Found one refund", "unavailable"],
])("a status tool's %j means %s", (output, status) => {
  expect(statusIn(output, "output.refunds.0.id").status).toBe(status);
});

const outputOf = (result) => readResult(result, "change").output;

test("a structured result may be a list, whatever its text says", () => {
  expect(outputOf({ structuredContent: [{ id: 1 }], content: [{ type: "text", text: "One" }] })).toEqual([{ id: 1 }]);
});

test("a status tool that answers null has found nothing", () => {
  const { output } = readResult({ content: [{ type: "text", text: "null" }] }, "observed");
  expect(statusIn(output, "output.id").status).toBe("not_found");
});

test.each(["gate", "observe"])(
  "in %s mode, a FastMCP server's wrapped result gives its reference, and its error is no refund",
  async (mode) => {
    const shop = await openShop({ tools: [ENTRY] });
    const replies = [{ id: "re_7" }, { error: "The card was declined" }].map((reply) => JSON.stringify(reply));
    const { refund, client, ended } = await openSession(shop, { mode, connect: fastMcp(replies) });
    const answers = [await refund(SMALL), await refund({ ...SMALL, amount: 5 })];
    expect([answers[0].structuredContent, said(answers[1])]).toEqual([
      { result: '{"id":"re_7"}' },
      expect.stringContaining("declined"),
    ]);
    await client.close();
    await ended;
    expect((await shop.read("/actions")).items).toMatchObject([
      { state: "failed" },
      { state: "completed", effects: [{ external_reference: "re_7" }] },
    ]);
  },
);

test("a long integer in a structured result is recorded with the digits that its text gives", () => {
  const text = '{"id":9007199254740993,"fee":5}';
  const result = (said) => ({ structuredContent: JSON.parse(text), content: [{ type: "text", text: said }] });
  expect(outputOf(result(text))).toEqual({ id: "9007199254740993", fee: 5 });
  expect(outputOf(result('{"note":"done"}'))).toEqual(JSON.parse(text));
});

test("a call that a pause held back runs after the pause, under the approval that it had", async () => {
  const shop = await openShop({ tools: [ENTRY] });
  const { refund, paid } = await openSession(shop);
  await refund(LARGE);
  await shop.approve((await shop.waiting())[0].action_id);
  const { body: pause } = await api.post(shop.approver.token, "/pauses", { reason: "Looking into it" });
  expect([said(await refund(LARGE)), paid()]).toEqual([expect.stringContaining("Deedbook: denied"), []]);
  await fetch(`${api.url}/api/v1/pauses/${pause.id}`, {
    method: "DELETE",
    headers: { authorization: `Bearer ${shop.approver.token}` },
  });
  expect([said(await refund(LARGE)), paid()]).toEqual(["Refunded as re_1", [4800]]);
});
