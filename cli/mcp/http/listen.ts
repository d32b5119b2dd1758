import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import {
  classifyInboundRequest,
  isInitializeRequest,
  isJsonContentType,
  localhostAllowedOrigins,
  originValidationResponse,
  ProtocolErrorCode,
  readRequestBody,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from "@modelcontextprotocol/server";
import type { DeedbookOptions } from "@/sdk/src";
import { describeError } from "@/sdk/src/errors";
import { randomId } from "@/sdk/src/ids";
import { isJsonObject } from "@/sdk/src/json";
import type { GateSettings } from "../gate";
import type { ErrorReply } from "../protocol";
import type { Connect } from "../transports";
import { type Caller, Callers, Refused } from "./callers";
import { Exchanges } from "./exchanges";
import { Sessions } from "./sessions";

export interface ListenOptions extends GateSettings {
  host: string;
  port: number;
  maxSessions: number;
  /** Its key names the workspace whose keys are let in. */
  client: DeedbookOptions;
}

export interface Listening {
  url: string;
  /** Resolves once every call has been reported. */
  close(): Promise<void>;
}

const PATH = "/mcp";
const BODY_BYTES = 4 * 1024 * 1024;
const REFUSED = -32000;
const HEADERS: Record<number, HeadersInit> = { 401: { "www-authenticate": "Bearer" }, 503: { "retry-after": "5" } };

const failure = (status: number, error: ErrorReply, id: unknown = null): Response =>
  Response.json({ jsonrpc: "2.0", id, error }, { status, headers: HEADERS[status] });

async function bodyOf(request: Request): Promise<unknown> {
  if (request.method !== "POST") return undefined;
  if (!isJsonContentType(request.headers.get("content-type"))) throw new Refused(415, "Send application/json.");
  const read = await readRequestBody(request, BODY_BYTES);
  if (read.tooLarge) throw new Refused(413, `A message may have ${BODY_BYTES / 2 ** 20} MB at most.`);
  try {
    return JSON.parse(read.text);
  } catch {
    throw new Refused(400, "The body is not JSON.");
  }
}

function sessionFor(request: Request, body: unknown, caller: Caller, sessions: Sessions): Promise<SessionTransport> {
  if (isInitializeRequest(body)) {
    // The session's id lets its holder in, so the conversation, which staff see, has another.
    const id = randomUUID();
    const front = new SessionTransport({ sessionIdGenerator: () => id, onsessionclosed: () => sessions.end(id) });
    return sessions.add(id, caller, front, { id: randomId("mcp"), is: "session" });
  }
  const id = request.headers.get("mcp-session-id");
  if (!id) throw new Refused(request.method === "POST" ? 400 : 405, "Send initialize, and then its Mcp-Session-Id.");
  return sessions.find(id, caller, SessionTransport) ?? Promise.reject(new Refused(404, "Session not found"));
}

async function serve(request: Request, callers: Callers, sessions: Sessions): Promise<Response> {
  if (new URL(request.url).pathname !== PATH) throw new Refused(404, `The MCP endpoint is ${PATH}.`);
  const foreignPage = originValidationResponse(request, localhostAllowedOrigins());
  if (foreignPage) return foreignPage;
  const caller = await callers.admit(request);
  const body = await bodyOf(request);
  const header = (name: string) => request.headers.get(name) ?? undefined;
  const route = classifyInboundRequest({
    httpMethod: request.method,
    protocolVersionHeader: header("mcp-protocol-version"),
    mcpMethodHeader: header("mcp-method"),
    mcpNameHeader: header("mcp-name"),
    body,
  });
  if (route.kind === "reject") {
    const { httpStatus, code, message, data } = route;
    return failure(httpStatus, { code, message, data }, isJsonObject(body) ? body.id : null);
  }
  if (route.kind === "legacy") {
    return (await sessionFor(request, body, caller, sessions)).handleRequest(request, { parsedBody: body });
  }
  if (route.messageKind === "notification") return new Response(null, { status: 202 });
  const { id } = caller;
  const front = sessions.find(id, caller, Exchanges) ?? sessions.add(id, caller, new Exchanges(), { id, is: "key" });
  return (await front).serve(route.message, route.classification, request);
}

/** Serves Streamable HTTP, in the revisions with sessions and in those without. */
export async function listen(connect: Connect, options: ListenOptions): Promise<Listening> {
  const callers = new Callers(options.client);
  await callers.learnWorkspace();
  // A mistyped command should fail now, and not at the first caller.
  const trial = connect();
  await trial.start();
  await trial.close();

  const sessions = new Sessions(connect, options, options.maxSessions);
  let isClosing = false;
  async function answer(request: Request): Promise<Response> {
    try {
      if (isClosing) throw new Refused(503, "The proxy is stopping.");
      return await serve(request, callers, sessions);
    } catch (error) {
      if (error instanceof Refused) return failure(error.status, { code: REFUSED, message: error.message });
      options.warn(describeError(error));
      return failure(500, {
        code: ProtocolErrorCode.InternalError,
        message: "The proxy could not serve this request.",
      });
    }
  }
  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(server.listen(options.port, options.host), "listening");
  const { address, family, port } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${port}${PATH}`,
    async close() {
      isClosing = true;
      server.close();
      await sessions.close();
      server.closeAllConnections();
    },
  };
}
