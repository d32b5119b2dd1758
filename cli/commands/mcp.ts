import { SetupError } from "@/lib/setup-error";
import { Deedbook, DeedbookError } from "@/sdk/src";
import { LIMITS } from "@/sdk/src/contract";
import { describeError } from "@/sdk/src/errors";
import { randomId } from "@/sdk/src/ids";
import { redactText } from "@/sdk/src/redact";
import { defineCommand, UsageError } from "../command";
import type { Audience } from "../mcp/conversations";
import type { ListenOptions } from "../mcp/http/listen";
import type { ProxyOptions } from "../mcp/proxy";
import type { Connect } from "../mcp/transports";

function milliseconds(option: string, seconds: string): number {
  const ms = Math.round(Number(seconds) * 1000);
  if (ms >= 0 && ms <= LIMITS.maxLeaseMs) return ms;
  throw new UsageError(`--${option} must be a number of seconds from 0 to ${LIMITS.maxLeaseMs / 1000}.`);
}

function addressOf(text: string): { host: string; port: number } {
  const { host = "127.0.0.1", port } = /^(?:\[?(?<host>.+?)\]?:)?(?<port>\d{1,5})$/.exec(text)?.groups ?? {};
  if (Number(port) <= 65_535) return { host, port: Number(port) };
  throw new UsageError("--listen must be a port, or HOST:PORT.");
}

function count(option: string, text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new UsageError(`--${option} must be a whole number above 0.`);
}

const onStop = (stop: () => void) => process.once("SIGTERM", stop).once("SIGINT", stop);

async function serveHttp(connect: Connect, options: ListenOptions): Promise<void> {
  const { listen } = await import("../mcp/http/listen");
  const listening = await listen(connect, options).catch((error) => {
    throw new SetupError(`${describeError(error)}${error instanceof DeedbookError ? " Check DEEDBOOK_KEY." : ""}`);
  });
  console.log(`The MCP proxy is listening at ${listening.url}`);
  await new Promise<void>(onStop);
  await listening.close();
}

async function serveStdio(connect: Connect, options: ProxyOptions): Promise<void> {
  const { StdioServerTransport } = await import("@modelcontextprotocol/server/stdio");
  const { McpProxy } = await import("../mcp/proxy");
  const client = new StdioServerTransport();
  onStop(() => client.close());
  const proxy = await new McpProxy(client, connect, options).start();
  if ((await proxy.ended) === "server") throw new SetupError("The MCP server ended before it had answered anything.");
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
      listen: {
        value: "[HOST:]PORT",
        help: "serve Streamable HTTP in place of stdio; callers sign in with their keys",
      },
      "max-sessions": { value: "N", help: "how many sessions --listen keeps at once (default: 100)" },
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
        server: options.as,
        warn,
      };
      const address = options.listen === undefined ? undefined : addressOf(options.listen);
      const maxSessions = count("max-sessions", options["max-sessions"] ?? "100");
      if (address && options.conversation) {
        throw new UsageError("--conversation does not go with --listen, where each caller has its own.");
      }
      if (!process.env.DEEDBOOK_KEY) {
        throw new SetupError("Set DEEDBOOK_KEY to an agent's key. `deedbook key create --can gate,record` makes one.");
      }
      const connect = (await import("../mcp/transports")).connectTo(args);
      const client = { mode: options.observe ? ("observe" as const) : undefined, onWarning: warn };
      if (address) {
        await serveHttp(connect, { ...settings, ...address, maxSessions, client });
      } else {
        const { conversation } = options;
        const audience: Audience = conversation
          ? { id: conversation, is: "conversation" }
          : { id: randomId("mcp"), is: "session" };
        await serveStdio(connect, { ...settings, audience, deedbook: new Deedbook(client) });
      }
      return undefined;
    },
  }),
];
