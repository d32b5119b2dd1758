// An ordinary MCP server. It knows nothing of Deedbook but the action id, which it stores with each refund.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { provider, stripe } from "../shop";

const server = new McpServer({ name: "payments", version: "1.0.0" });
const reply = (value: unknown) => ({ content: [{ type: "text" as const, text: JSON.stringify(value) }] });

server.registerTool(
  "refund",
  { inputSchema: { payment_id: z.string(), amount: z.int() } },
  async ({ payment_id, amount }, { _meta }) => {
    const metadata = { action_id: String(_meta?.["deedbook/action_id"]) };
    return reply(await stripe.refunds.create({ payment_intent: payment_id, amount, metadata }));
  },
);

server.registerTool(
  "find_refunds",
  { inputSchema: { payment_id: z.string(), action_id: z.string().optional() } },
  async ({ payment_id, action_id }) => {
    const refunds = await stripe.refunds.list({ payment_intent: payment_id }).autoPagingToArray({ limit: 10_000 });
    return reply({ refunds: refunds.filter(({ metadata }) => !action_id || metadata?.action_id === action_id) });
  },
);

process.stdin.once("end", () => provider.stop());
await server.connect(new StdioServerTransport());
