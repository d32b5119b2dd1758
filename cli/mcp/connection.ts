import { setTimeout as sleep } from "node:timers/promises";
import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { ToolError } from "@/sdk/src/verdict";
import { type Result, RpcError, revisionOf } from "./protocol";

export interface Listener {
  /** A notification, or a request of the server's own. */
  hear(message: JSONRPCMessage): void;
  warn(error: unknown): void;
}

export interface Sending {
  /** Tells the server to stop. Without it, an answer is waited for however late, since it says what happened. */
  cancel?: AbortSignal | undefined;
  headers?: Record<string, string> | undefined;
}

const FAREWELL_MS = 2000;

const lost = (): Error => new Error("The connection to the MCP server was lost.");

/** One process of the server, or one session with it. */
export class Connection {
  isOpen = true;
  hasAnswered = false;
  /** Resolves when either side has closed it. */
  readonly closed: Promise<void>;
  private readonly waiting = new Map<RequestId, { resolve(result: Result): void; reject(error: unknown): void }>();

  constructor(
    private readonly transport: Transport,
    private readonly listener: Listener,
  ) {
    transport.onmessage = (message) => this.receive(message);
    this.closed = new Promise((resolve) => {
      transport.onclose = () => {
        this.isOpen = false;
        for (const { reject } of this.waiting.values()) reject(lost());
        resolve();
      };
    });
  }

  async start(): Promise<void> {
    await this.transport.start();
    // A refusal is told to whoever sent the request.
    this.transport.onerror = (error) => error instanceof ToolError || this.listener.warn(error);
  }

  async request(request: JSONRPCRequest, { cancel, headers }: Sending = {}): Promise<Result> {
    const { id, method, params } = request;
    const answered = new AbortController();
    try {
      const result = await new Promise<Result>((resolve, reject) => {
        this.waiting.set(id, { resolve, reject });
        // In a stateless revision over HTTP, hanging up is the way to cancel.
        const hangsUp = this.transport.hasPerRequestStream && revisionOf(params) !== undefined;
        const stop = () => {
          const notice = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } } as const;
          if (!hangsUp) this.send(notice).catch(() => {});
          reject(new Error("The call was cancelled."));
        };
        cancel?.addEventListener("abort", stop, { signal: answered.signal });
        const options = {
          headers,
          requestSignal: hangsUp ? cancel : undefined,
          onRequestStreamEnd: () => reject(lost()),
        };
        this.transport.send(request, options).catch(reject);
      });
      if (method === "initialize") this.transport.setProtocolVersion?.(String(result.protocolVersion));
      return result;
    } finally {
      answered.abort();
      this.waiting.delete(id);
      if (!this.isOpen && this.waiting.size === 0) this.hangUp();
    }
  }

  send(message: JSONRPCMessage): Promise<void> {
    return this.transport.send(message);
  }

  /** It takes no more requests, and closes once those under way have their answers. */
  retire(): void {
    this.isOpen = false;
    if (this.waiting.size === 0) this.hangUp();
  }

  async close(): Promise<void> {
    const { transport } = this;
    // Closing cuts the server's open streams, which is nothing to warn of.
    transport.onerror = undefined;
    if (this.isOpen && transport instanceof StreamableHTTPClientTransport) {
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(FAREWELL_MS, null, { ref: false })]);
    }
    await transport.close();
  }

  private hangUp(): void {
    this.close().catch(this.listener.warn);
  }

  private receive(message: JSONRPCMessage): void {
    if ("method" in message) return void this.listener.hear(message);
    this.hasAnswered = true;
    const request = message.id === undefined ? undefined : this.waiting.get(message.id);
    if ("result" in message) request?.resolve(message.result);
    else request?.reject(new RpcError(message.error));
  }
}
