import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describeError } from "@/sdk/src/errors";
import { ToolError, verdictOfHttp } from "@/sdk/src/verdict";

/** Opens a new way to the server: another process, or another session. */
export type Connect = () => Transport;

/** The server no longer knows the session, and did not look at the request. */
export class SessionEnded extends ToolError {
  constructor() {
    super("not_accepted", "The MCP server has ended the session.");
  }
}

const NEVER_CONNECTED: readonly unknown[] = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
// The specification says 404, but servers built after the official examples say 400.
const NO_SESSION = /no valid session|(?:invalid|unknown) session|session (?:id )?not found|server not initialized/i;

async function refusalIn(response: Response, hadSession: boolean): Promise<ToolError | undefined> {
  const { status } = response;
  if (hadSession && (status === 404 || (status === 400 && NO_SESSION.test(await response.clone().text())))) {
    return new SessionEnded();
  }
  if (status === 429) {
    const { retryAfterMs } = verdictOfHttp(status, response.headers.get("retry-after"));
    return new ToolError("rate_limited", "The MCP server answered HTTP 429.", { httpStatus: status, retryAfterMs });
  }
  if (status !== 401 && status !== 403) return undefined;
  const message = `The MCP server answered HTTP ${status}. Its operator should check DEEDBOOK_MCP_AUTHORIZATION.`;
  return new ToolError("not_accepted", message, { httpStatus: status });
}

/** `fetch`, but it throws a `ToolError` for a message that the server has certainly not acted on. */
async function fetchOrRefuse(url: string | URL, init?: RequestInit): Promise<Response> {
  if (init?.method !== "POST") return fetch(url, init);
  const response = await fetch(url, init).catch((error) => {
    if (!NEVER_CONNECTED.includes(error?.cause?.code)) throw error;
    throw new ToolError("not_accepted", `The MCP server could not be reached: ${describeError(error)}`);
  });
  const refusal = await refusalIn(response, new Headers(init.headers).has("mcp-session-id"));
  if (!refusal) return response;
  await response.body?.cancel();
  throw refusal;
}

/** The server is a URL, or a command with its arguments. */
export function connectTo([command = "", ...args]: string[], env = process.env): Connect {
  if (/^https?:\/\//.test(command)) {
    const authorization = env.DEEDBOOK_MCP_AUTHORIZATION;
    const requestInit = { headers: new Headers(authorization ? { authorization } : {}) };
    return () => new StreamableHTTPClientTransport(new URL(command), { requestInit, fetch: fetchOrRefuse });
  }
  // The server gets its own settings, but not the key with which it could report on itself.
  const own = Object.entries(env).filter(([name]) => !name.startsWith("DEEDBOOK_"));
  return () => new StdioClientTransport({ command, args, env: Object.fromEntries(own) as Record<string, string> });
}
