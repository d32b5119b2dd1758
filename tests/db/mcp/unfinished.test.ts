import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { UrlElicitationRequiredError } from "@modelcontextprotocol/sdk/types.js";
import { acceptedContent, inputRequired } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { until } from "../../support/server";
import { api, LARGE, openShop, SMALL } from "../sdk/shop";
import { CHECK, ENTRY, ORDERS, openSession, STATELESS, said, states } from "./rig";
import { makeRefund } from "./servers";

async function openWithTasks(shop, options = {}) {
  const tasks = new TasksClientExtension();
  const clientOptions = { extensions: [tasks], capabilities: { elicitation: {} } };
  const session = await openSession(shop, { revision: STATELESS, clientOptions, ...options });
  /** Makes a call that the server answers with a task, and returns both ends of that. */
  async function begin(input = SMALL, name = "refund") {
    session.books.faults.push({ before: (context, extension) => extension.create(context) });
    const { taskId } = (await tasks.callTool({ name, arguments: input })).task;
    return { work: session.books.taskStore.handle(taskId), end: (more) => tasks.waitFor(taskId, more), taskId };
  }
  return { ...session, tasks, begin };
}

const receiptStatus = async (shop) => {
  const [{ action_id }] = (await shop.read("/actions")).items;
  return (await api.post(shop.key, `/actions/${action_id}/receipt`, {})).status;
};

test("a task is pending past the timeout, cannot be run twice, and is in the log when the client sees its end", async () => {
  const shop = await openShop({ tools: [{ ...ENTRY, check: CHECK, settle_s: 0 }] });
  const { begin, books, refund, paid } = await openWithTasks(shop, { timeoutMs: 500 });
  const { work, end } = await begin();
  await new Promise((resolve) => setTimeout(resolve, 600));
  expect([await states(shop), await receiptStatus(shop)]).toEqual([["pending"], 409]);
  expect(said(await refund(SMALL))).toContain("Deedbook: pending");

  await work.complete(makeRefund(books, 1200));
  expect((await end()).result).toMatchObject({ structuredContent: { id: "re_1" } });
  expect((await shop.read("/actions")).items).toMatchObject([
    { state: "completed", effects: [{ external_reference: "re_1" }] },
  ]);
  expect([(await refund(SMALL)).structuredContent.id, paid()]).toEqual(["re_1", [1200]]);
});

test.each([
  ["fails with a refusal", "failed", (work) => work.fail({ code: -32603, message: "The card was declined" })],
  ["fails unclearly", "unknown", (work) => work.fail({ code: -32602, message: "KeyError: 'fee'" })],
  [
    "ends in an error result",
    "failed",
    (work) => work.complete({ content: [{ type: "text", text: "No such payment" }], isError: true }),
  ],
  ["is cancelled", "unknown", (work, tasks) => tasks.cancel(work.taskId)],
])("a task that %s is %s, with no receipt", async (_, state, spoil) => {
  const shop = await openShop({ tools: [ENTRY] });
  const { begin, tasks } = await openWithTasks(shop);
  const { work, end } = await begin();
  await spoil(work, tasks);
  const warnsOfDoubt = JSON.stringify(await end()).includes("may or may not have taken effect");
  expect([await states(shop), await receiptStatus(shop), warnsOfDoubt]).toEqual([[state], 409, state === "unknown"]);
});

test.each(["gate", "observe"])(
  "in %s mode, a task that the client never asks about is still followed",
  async (mode) => {
    const shop = await openShop({ tools: [ENTRY] });
    const { begin, books } = await openWithTasks(shop, { mode });
    const { work } = await begin();
    await until("it to be pending", async () => (await states(shop))[0] === "pending");
    await work.complete(makeRefund(books, 1200));
    await until("it to be completed", async () => (await states(shop))[0] === "completed");
    expect((await shop.read("/actions")).items).toMatchObject([{ effects: [{ external_reference: "re_1" }] }]);
  },
);

test("a task gets the input that it asks for, and a read may be a task too", async () => {
  const shop = await openShop({ tools: [ORDERS] });
  const { begin, tasks } = await openWithTasks(shop);
  const { work, end, taskId } = await begin({ id: "o_1" }, "get_order");
  const asked = inputRequired.elicit({ message: "Sure?", requestedSchema: { type: "object", properties: {} } });
  work.requireInput({ sure: asked }).then(() => work.complete({ content: [{ type: "text", text: "an order" }] }));
  const onUpdate = ({ status }) =>
    status === "input_required" && tasks.update(taskId, { sure: { action: "accept", content: {} } });
  expect([said((await end({ onUpdate })).result), await states(shop)]).toEqual(["an order", ["completed"]]);
});

test("a task that outlives the proxy is unknown, and the next proxy asks about it", async () => {
  const shop = await openShop({ tools: [{ ...ENTRY, check: CHECK, settle_s: 0 }] });
  const first = await openWithTasks(shop, { conversation: "conv_1", timeoutMs: 500 });
  const { work } = await first.begin();
  await first.client.close();
  await first.ended;
  expect(await states(shop)).toEqual(["unknown"]);

  const { refund, books, paid } = await openWithTasks(shop, { conversation: "conv_1", books: first.books });
  expect(said(await refund(SMALL))).toContain("Deedbook: pending");
  await work.complete(makeRefund(books, 1200));
  expect([said(await refund(SMALL)), paid()]).toEqual([expect.stringContaining("Deedbook: done"), [1200]]);
  expect((await shop.read("/actions")).items).toMatchObject([{ effects: [{ external_reference: "re_1" }] }]);
});

function confirmFirst({ mcpReq }) {
  if (acceptedContent(mcpReq.inputResponses, "sure")) return undefined;
  const sure = inputRequired.elicit({ message: "Sure?", requestedSchema: { type: "object", properties: {} } });
  return inputRequired({ inputRequests: { sure } });
}

test.each([
  ["refund", LARGE, ENTRY],
  ["get_order", { id: "o_1" }, { ...ORDERS, review_mode: "pre_approval" }],
])("%s asks for input, and then runs once under the same approval", async (name, input, entry) => {
  const shop = await openShop({ tools: [entry] });
  const { client, call, books } = await openWithTasks(shop);
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
  books.faults.push({ before: confirmFirst }, { before: confirmFirst });
  for (const _ of [1, 2]) await call(name, input);
  await shop.approve((await shop.waiting())[0].action_id);
  expect((await call(name, input)).isError).toBeUndefined();
  expect((await shop.read("/actions")).items).toMatchObject([
    { state: "completed", attempts: [{ result: "not_accepted" }, { result: "succeeded" }] },
  ]);
  expect((await shop.read("/findings")).items).toEqual([]);
});

test("the user gets the URL that a server wants visited first, and the call then runs", async () => {
  const shop = await openShop({ tools: [ENTRY] });
  const { refund, books, paid } = await openSession(shop);
  const visit = { mode: "url", url: "https://pay.example.com/connect", elicitationId: "e1", message: "Connect" };
  books.faults.push({ before: () => Promise.reject(new UrlElicitationRequiredError([visit])) });
  await expect(refund(SMALL)).rejects.toMatchObject({ code: -32042, data: { elicitations: [visit] } });
  expect([await states(shop), paid()]).toEqual([["failed"], []]);
  expect([said(await refund(SMALL)), await states(shop)]).toEqual(["Refunded as re_1", ["completed"]]);
});

test("a revision that the proxy does not know is not let through", async () => {
  const shop = await openShop({ tools: [ENTRY] });
  const { refund, paid } = await openSession(shop);
  const _meta = { "io.modelcontextprotocol/protocolVersion": "2031-01-01" };
  await expect(refund(SMALL, { _meta })).rejects.toMatchObject({ code: -32022, data: { requested: "2031-01-01" } });
  expect(paid()).toEqual([]);
});
