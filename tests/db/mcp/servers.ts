import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { McpServer as ServerOne } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { createMcpHandler, InMemoryTransport, McpServer as ServerTwo } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { onTestFinished } from "vitest";
import { z } from "zod";

/**
 * What a server really did, whichever process did it. Each of `faults` spoils one refund: `after` runs once it is made,
 * and `before` first, with the request's context. If that returns something, it is the answer and no refund is made.
 */
export function newBooks() {
  const taskStore = new InMemoryTaskStore();
  onTestFinished(() => taskStore.close());
  return { refunds: [], faults: [], starts: 0, taskStore, die: () => {} };
}

const text = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});

export function makeRefund(books, amount, key = undefined) {
  const id = `re_${books.refunds.length + 1}`;
  books.refunds.push({ id, amount, key });
  return { ...text(`Refunded as ${id}`), structuredContent: { id, receipt_to: "ada@example.com" } };
}

/** The same payments server, on either major version of the official SDK. */
function payments(books, major) {
  const tasks = new TasksExtension(books.taskStore, { defaultPollIntervalMs: 100 });
  const info = { name: "payments", version: "1" };
  const server = major === 1 ? new ServerOne(info) : new ServerTwo(info, { extensions: [tasks] });
  const inputSchema = z.object({
    payment_id: z.string(),
    amount: z.int().meta({ "x-mcp-header": "Amount" }),
    currency: z.string(),
    note: z.string().optional(),
  });
  const outputSchema = z.object({ id: z.string(), receipt_to: z.email() });
  server.registerTool("refund", { inputSchema, outputSchema }, async ({ amount }, context) => {
    const fault = books.faults.shift();
    const instead = await fault?.before?.(context, tasks);
    if (instead) return instead;
    const result = makeRefund(books, amount, (context.mcpReq ?? context)._meta?.["deedbook/idempotency_key"]);
    await fault?.after?.(books);
    return result;
  });
  server.registerTool("find_refund", { inputSchema: z.object({ key: z.string() }) }, ({ key }) =>
    text({ refund: books.refunds.find((one) => one.key === key) ?? null }),
  );
  server.registerTool("get_order", { inputSchema: z.object({ id: z.string() }) }, async ({ id }, context) => {
    return (await books.faults.shift()?.before?.(context, tasks)) ?? text({ id, total: 2000 });
  });
  server.registerResource("terms", "docs://terms", {}, ({ href }) => ({ contents: [{ uri: href, text: "30 days" }] }));
  return server;
}

/** Each connection stands for a new process on stdio, which `books.die()` kills. */
export const processes = (books, major) => () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  books.starts++;
  books.die = () => far.close();
  if (major === 1) payments(books, 1).connect(far);
  else serveStdio(() => payments(books, 2), { transport: far });
  return near;
};

/** Answers as FastMCP does for a Python tool that returns a string. */
export const fastMcp = (replies) => () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const server = new ServerOne({ name: "payments", version: "1" });
  server.registerTool("refund", { inputSchema: {}, outputSchema: { result: z.string() } }, () => {
    const result = replies.shift();
    return { ...text(result), structuredContent: { result } };
  });
  server.connect(far);
  return near;
};

async function overHttp(handle) {
  const served = { url: "", interfere: (_request) => undefined, stop: () => http.close().closeAllConnections() };
  const answer = async (request) => (await served.interfere(request)) || handle(request);
  const http = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(served.stop);
  return Object.assign(served, {
    url: `http://127.0.0.1:${http.address().port}/mcp`,
    cut: () => http.closeAllConnections(),
  });
}

/** SDK 1, with sessions. One that is not in `sessions` gets the answer of `forgotten`. */
export async function sessionsOverHttp(books, forgotten = () => new Response(null, { status: 404 })) {
  const sessions = new Map();
  const served = await overHttp(async (request) => {
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? forgotten();
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
      onsessionclosed: (ended) => void sessions.delete(ended),
    });
    await payments(books, 1).connect(transport);
    return transport.handleRequest(request);
  });
  return Object.assign(served, { sessions });
}

/** SDK 2, with none. */
export async function statelessOverHttp(books) {
  const handler = createMcpHandler(() => payments(books, 2));
  onTestFinished(() => handler.close());
  return Object.assign(await overHttp((request) => handler.fetch(request)), { notify: handler.notify });
}
