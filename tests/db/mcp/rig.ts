import { randomUUID } from "node:crypto";
import { Client as ClientTwo, InMemoryTransport } from "@modelcontextprotocol/client";
import { Client as ClientOne } from "@modelcontextprotocol/sdk/client/index.js";
import { onTestFinished } from "vitest";
import { McpProxy } from "@/cli/mcp/proxy";
import { api, REFUND_ENTRY } from "../sdk/shop";
import { newBooks, processes } from "./servers";

export const ENTRY = { ...REFUND_ENTRY, tool: "refund", operation: undefined };
export const CHECK = { tool: "find_refund", input: { key: "idempotency_key" }, reference: "output.refund.id" };
export const READ = { tool: "find_refund", kind: "read", review_mode: "sample" };
export const ORDERS = { ...READ, tool: "get_order" };

/** The first is spoken by SDK 1 at both ends, and the second by SDK 2. */
export const [SESSIONS, STATELESS] = ["2025-11-25", "2026-07-28"];
export const REVISIONS = [SESSIONS, STATELESS];
export const SETTINGS = { waitMs: 0, timeoutMs: 20_000, replyWithinMs: 30_000, warn: () => {} };

export const never = () => new Promise(() => {});
export const said = ({ content }) => content.map(({ text }) => text).join("\n");
export const envOf = (shop) => ({ DEEDBOOK_URL: api.url, DEEDBOOK_KEY: shop.key, DEEDBOOK_SPOOL: shop.spoolDir });
export const states = async (shop) => (await shop.read("/actions")).items.map(({ state }) => state).reverse();

/** An official client of that revision, and `call`, which hides how their signatures differ. */
export function newClient(revision, options = {}) {
  const info = { name: "desk", version: "2.0" };
  const client =
    revision === SESSIONS
      ? new ClientOne(info, options)
      : new ClientTwo(info, { versionNegotiation: { mode: { pin: revision } }, ...options });
  onTestFinished(() => client.close());
  function call(name, input, { _meta = undefined, ...more } = {}) {
    const params = { name, arguments: input, _meta };
    return revision === SESSIONS ? client.callTool(params, undefined, more) : client.callTool(params, more);
  }
  return { client, call, refund: (input, more = {}) => call("refund", input, more) };
}

/** A client, the proxy and a payments server, unless `connect` leads to another. */
export async function openSession(shop, options = {}) {
  const { revision = SESSIONS, books = newBooks(), mode = "gate", clientOptions, conversation, ...settings } = options;
  const { connect = processes(books, revision === SESSIONS ? 1 : 2) } = options;
  const [clientEnd, front] = InMemoryTransport.createLinkedPair();
  const audience = conversation ? { id: conversation, is: "conversation" } : { id: randomUUID(), is: "session" };
  const proxy = new McpProxy(front, connect, { ...SETTINGS, ...settings, audience, deedbook: shop.client({ mode }) });
  await proxy.start();
  const made = newClient(revision, clientOptions);
  await made.client.connect(clientEnd);
  // From here on the client checks each result against its tool's schema.
  await made.client.listTools();
  return { ...made, books, clientEnd, ended: proxy.ended, paid: () => books.refunds.map(({ amount }) => amount) };
}
