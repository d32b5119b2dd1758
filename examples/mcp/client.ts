import { randomUUID } from "node:crypto";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { TextContent } from "@modelcontextprotocol/sdk/types.js";

// In an MCP host's settings this is: deedbook mcp -- THE SERVER'S OWN COMMAND.
const tsx = ["--import", "tsx"];
const args = [...tsx, "cli/main.ts", "mcp", "--", process.execPath, ...tsx, "examples/mcp/server.ts"];
const client = new Client({ name: "example-client", version: "1.0.0" });
await client.connect(
  new StdioClientTransport({ command: process.execPath, args, env: process.env as Record<string, string> }),
);

async function call(name: string, input: Record<string, unknown>): Promise<string> {
  const { content } = await client.callTool({ name, arguments: input });
  return (content as TextContent[]).at(-1)?.text ?? "";
}

const payment_id = `pi_${randomUUID().slice(0, 8)}`;
console.log(`The call:  ${await call("refund", { payment_id, amount: 1200 })}`);
console.log(`The retry: ${await call("refund", { payment_id, amount: 1200 })}`);
console.log(
  `Refunds in the provider's books: ${JSON.parse(await call("find_refunds", { payment_id })).refunds.length}`,
);
await client.close();
