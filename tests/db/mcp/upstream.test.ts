import { expect, test } from "vitest";
import { connectTo } from "@/cli/mcp/transports";
import { LARGE, openShop, SMALL } from "../sdk/shop";
import { CHECK, ENTRY, ORDERS, openSession, REVISIONS, STATELESS, said, states } from "./rig";
import { newBooks, processes, sessionsOverHttp, statelessOverHttp } from "./servers";

async function openOverHttp(serve, options = {}, entry = ENTRY) {
  const [shop, books] = [await openShop({ tools: [entry, ORDERS] }), newBooks()];
  const server = await serve(books);
  return { shop, server, ...(await openSession(shop, { books, connect: connectTo([server.url]), ...options })) };
}

test.each([
  ["404", undefined],
  [
    "400, as the official examples do",
    () => new Response("Bad Request: No valid session ID provided", { status: 400 }),
  ],
])("a session that the server has forgotten (%s) is renewed once, and no call notices", async (_, forgotten) => {
  const { shop, server, refund, call, client, paid } = await openOverHttp((books) =>
    sessionsOverHttp(books, forgotten),
  );
  server.sessions.clear();
  const calls = [refund(SMALL), refund({ ...SMALL, amount: 5 }), call("get_order", { id: "o_1" }), client.listTools()];
  expect((await Promise.all(calls)).filter(({ isError }) => isError)).toEqual([]);
  expect([paid().sort(), server.sessions.size]).toEqual([[1200, 5], 1]);
  expect((await shop.events("tool.attempt.finished")).map(({ result }) => result)).toEqual(Array(3).fill("succeeded"));
});

test.each([401, 403])("HTTP %i is no doubt: the approved call runs once the server lets it in", async (status) => {
  const { shop, server, refund, paid } = await openOverHttp(sessionsOverHttp);
  await refund(LARGE);
  await shop.approve((await shop.waiting())[0].action_id);
  server.interfere = () => new Response(null, { status });
  expect([said(await refund(LARGE)), await states(shop)]).toEqual([
    expect.stringContaining(`HTTP ${status}`),
    ["failed"],
  ]);
  server.interfere = () => undefined;
  expect([said(await refund(LARGE)), paid()]).toEqual(["Refunded as re_1", [4800]]);
});

test("HTTP 429 is waited out as the server asks", async () => {
  const { shop, server, refund } = await openOverHttp(sessionsOverHttp);
  const limits = [new Response(null, { status: 429, headers: { "retry-after": "0" } })];
  server.interfere = ({ method }) => method === "POST" && limits.shift();
  expect(said(await refund(SMALL))).toBe("Refunded as re_1");
  expect(await shop.events("tool.attempt.finished")).toMatchObject([
    { result: "rate_limited", retry_after_ms: 0 },
    { result: "succeeded" },
  ]);
});

test("HTTP 502 leaves a change unknown, and a refused connection does not", async () => {
  const { shop, server, refund, client } = await openOverHttp(sessionsOverHttp);
  server.interfere = () => new Response(null, { status: 502 });
  await refund(SMALL);
  server.stop();
  // The first requests may still take a kept connection, whose end proves nothing.
  await expect.poll(() => client.ping().catch(({ message }) => message)).toContain("could not be reached");
  await refund({ ...SMALL, amount: 5 });
  expect(await states(shop)).toEqual(["unknown", "failed"]);
});

test("a stream that breaks after the refund is settled by the status tool, with no wait for the timeout", async () => {
  const session = await openOverHttp(sessionsOverHttp, { timeoutMs: 600_000 }, { ...ENTRY, check: CHECK });
  session.books.faults.push({ after: () => new Promise(() => setTimeout(session.server.cut, 100)) });
  expect(said(await session.refund(SMALL))).toMatch(/status check confirmed it|Deedbook: unknown/);
  expect([said(await session.refund(SMALL)), session.paid()]).toEqual([
    expect.stringContaining("Deedbook: done"),
    [1200],
  ]);
});

test("over stateless HTTP, the headers that mirror arguments follow an approver's edit", async () => {
  const { shop, refund, paid } = await openOverHttp(statelessOverHttp, { revision: STATELESS });
  await refund(LARGE);
  await shop.approve((await shop.waiting())[0].action_id, { "input.amount": 2400 });
  expect([said(await refund(LARGE)), paid()]).toEqual([expect.stringContaining("Refunded as re_1"), [2400]]);
});

test.each(REVISIONS)("%s: a server that dies after the refund is started again, and asked", async (revision) => {
  const shop = await openShop({ tools: [{ ...ENTRY, check: CHECK }] });
  const { refund, books, paid } = await openSession(shop, { revision });
  books.faults.push({ after: () => books.die() });
  expect(said(await refund(SMALL))).toContain("a status check confirmed it");
  await books.die();
  expect(said(await refund({ ...SMALL, amount: 5 }))).toBe("Refunded as re_2");
  expect([paid(), books.starts]).toEqual([[1200, 5], 3]);
});

test("a call that finds the server unable to start again has certainly not run", async () => {
  const [shop, books] = [await openShop({ tools: [ENTRY] }), newBooks()];
  const working = processes(books, 1);
  const starts = [working, connectTo(["false"]), working];
  const { refund } = await openSession(shop, { books, connect: () => starts.shift()() });
  await books.die();
  expect([said(await refund(SMALL)), await states(shop)]).toEqual([
    expect.stringContaining("could not be started again"),
    ["failed"],
  ]);
  expect(said(await refund(SMALL))).toBe("Refunded as re_1");
});
