import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { SetupError } from "@/lib/setup-error";
import { Deedbook } from "@/sdk/src";
import { LIMITS } from "@/sdk/src/contract";
import { randomId } from "@/sdk/src/ids";
import { redactText } from "@/sdk/src/redact";
import { defineCommand, UsageError } from "../command";

function milliseconds(option: string, seconds: string): number {
  const ms = Math.round(Number(seconds) * 1000);
  if (ms >= 0 && ms <= LIMITS.maxLeaseMs) return ms;
  throw new UsageError(`--${option} must be a number of seconds from 0 to ${LIMITS.maxLeaseMs / 1000}.`);
}

async function transportTo([command = "", ...args]: string[]): Promise<Transport> {
  if (/^https?:\/\//.test(command)) {
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    const authorization = process.env.DEEDBOOK_MCP_AUTHORIZATION;
    return new StreamableHTTPClientTransport(new URL(command), {
      requestInit: { headers: authorization ? { authorization } : {} },
    });
  }
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  // The server gets its own settings, but not the key with which it could report on itself.
  const env = Object.entries(process.env).filter(([name]) => !name.startsWith("DEEDBOOK_"));
  return new StdioClientTransport({ command, args, env: Object.fromEntries(env) as Record<string, string> });
}

const warn = (message: string): void => console.error(`deedbook mcp: ${redactText(message).shown}`);

export const commands = [
  defineCommand({
    name: "mcp",
    args: "-- COMMAND…",
    summary:
      "Put the gate in front of an MCP server, given as a command or a URL. Needs DEEDBOOK_URL and DEEDBOOK_KEY.",
    options: {
      observe: { help: "record every call, and gate none" },
      as: { value: "TOOL", help: "catalogue this server as one tool, whose operations are its MCP tools" },
      conversation: { value: "ID", help: "the conversation of this session (default: a new one)" },
      wait: { value: "SECONDS", help: "how long a call waits for an approver (default: 20)" },
      timeout: { value: "SECONDS", help: "how long the server may take before the outcome is unknown (default: 120)" },
      "reply-within": { value: "SECONDS", help: 'when a call still running is answered "pending" (default: 50)' },
    },
    async run({ args, options }) {
      const settings = {
        waitMs: milliseconds("wait", options.wait ?? "20"),
        timeoutMs: milliseconds("timeout", options.timeout ?? "120"),
        replyWithinMs: milliseconds("reply-within", options["reply-within"] ?? "50"),
        conversationId: options.conversation ?? randomId("mcp"),
        server: options.as,
      };
      if (!process.env.DEEDBOOK_KEY) {
        throw new SetupError("Set DEEDBOOK_KEY to an agent's key. `deedbook key create --can gate,record` makes one.");
      }
      const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
      const { proxy } = await import("../mcp/proxy");
      const client = new StdioServerTransport();
      const hangUp = () => client.close();
      process.stdin.once("end", hangUp);
      process.once("SIGTERM", hangUp).once("SIGINT", hangUp);

      const deedbook = new Deedbook({ mode: options.observe ? "observe" : undefined, onWarning: warn });
      const endedBy = await proxy(client, await transportTo(args), { ...settings, deedbook, warn });
      if (endedBy === "server") throw new SetupError("The MCP server closed the connection.");
      return undefined;
    },
  }),
];
