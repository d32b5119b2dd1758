import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  type InitializeRequest,
  type InitializeResult,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import type { Deedbook } from "@/sdk/src";
import { describeError } from "@/sdk/src/errors";
import { type GateSettings, McpGate } from "./gate";
import { errorResult } from "./results";
import { RpcError, Upstream } from "./upstream";

export interface ProxyOptions extends GateSettings {
  deedbook: Deedbook;
  warn(message: string): void;
}

/** Relays one session, and gates its tool calls. Resolves with the side that ended it, once all is reported. */
export async function proxy(client: Transport, server: Transport, options: ProxyOptions): Promise<"client" | "server"> {
  const upstream = new Upstream(server);
  const gate = new McpGate(options.deedbook, upstream, options);
  const calls = new Map<RequestId, AbortController>();
  const warn = (error: unknown) => options.warn(describeError(error));
  const toClient = (message: JSONRPCMessage) => client.send(message).catch(warn);
  const fail = (id: RequestId, code: number, message: string) =>
    toClient({ jsonrpc: "2.0", id, error: { code, message } });
  let initializeId: RequestId | undefined;

  async function answerCall({ id, ...request }: JSONRPCRequest): Promise<void> {
    const parsed = CallToolRequestSchema.safeParse(request);
    if (!parsed.success)
      return fail(id, ErrorCode.InvalidParams, "A tool call needs a name, and an object as arguments.");
    const cancel = new AbortController();
    calls.set(id, cancel);
    const reply = await gate.call(parsed.data.params, cancel.signal).then(
      (result) => ({ result }),
      (error) =>
        error instanceof RpcError
          ? { error: error.reply }
          : { result: errorResult(`Deedbook: ${describeError(error)}`) },
    );
    calls.delete(id);
    if (!cancel.signal.aborted) await toClient({ jsonrpc: "2.0", id, ...reply });
  }

  function fromClient(message: JSONRPCMessage): unknown {
    const method = "method" in message ? message.method : undefined;
    const request = method && "id" in message ? (message as JSONRPCRequest) : undefined;
    // A call with no id could not be answered, and must not slip past the gate.
    if (method === "tools/call") return request && answerCall(request);
    const cancelled =
      method === "notifications/cancelled" && calls.get((message as JSONRPCRequest).params?.requestId as RequestId);
    if (cancelled) return cancelled.abort();
    if (request?.method === "initialize") {
      const { name, version } = (request.params as Partial<InitializeRequest["params"]> | undefined)?.clientInfo ?? {};
      gate.agent = name ? { id: name, version: version || undefined } : undefined;
      initializeId = request.id;
    }
    return server
      .send(message)
      .catch((error) => (request ? fail(request.id, ErrorCode.InternalError, describeError(error)) : warn(error)));
  }

  function fromServer(message: JSONRPCMessage): void {
    if (upstream.takes(message)) return;
    if ("result" in message && message.id === initializeId) {
      const { protocolVersion, capabilities } = message.result as InitializeResult;
      server.setProtocolVersion?.(protocolVersion);
      // A call made as a task is answered before it has run, so its outcome would never be reported.
      delete capabilities?.tasks;
    }
    toClient(message);
  }

  const ended = new Promise<"client" | "server">((resolve) => {
    client.onclose = () => {
      for (const call of calls.values()) call.abort();
      resolve("client");
    };
    server.onclose = () => {
      upstream.closed();
      resolve("server");
    };
  });
  client.onmessage = fromClient;
  server.onmessage = fromServer;
  await server.start();
  client.onerror = server.onerror = warn;
  await client.start();

  const side = await ended;
  await gate.settled();
  // Closing cuts the server's open streams, which is nothing to warn of.
  server.onerror = undefined;
  await Promise.all([client.close(), server.close()]);
  return side;
}
