import type { JSONRPCMessage, JSONRPCRequest, RequestId } from "@modelcontextprotocol/client";
import { describeError } from "@/sdk/src/errors";
import { randomId } from "@/sdk/src/ids";
import { ToolError } from "@/sdk/src/verdict";
import { Connection, type Listener, type Sending } from "./connection";
import type { Fields, Params, Result } from "./protocol";
import { type Connect, SessionEnded } from "./transports";

export interface Asking extends Sending {
  /** The client's id, for a request that is only passed on. */
  id?: RequestId;
  /** Once this has aborted, a request that has not left yet stays unsent. */
  notAfter?: AbortSignal | undefined;
}

const HANDSHAKE_MS = 30_000;
const INITIALIZED = { jsonrpc: "2.0", method: "notifications/initialized" } as const;

const requestOf = (method: string, params: Params | undefined, id: RequestId = randomId("deedbook")) =>
  ({ jsonrpc: "2.0", id, method, params }) as JSONRPCRequest;

/** The server behind the proxy. If its process dies or its session ends, the next request opens another. */
export class Upstream {
  private connection: Connection | undefined;
  /** An ended session's connection stays open while it has requests under way. */
  private readonly unclosed = new Set<Connection>();
  private renewing: Promise<Connection> | undefined;
  private isClosed = false;
  /** What the client has told the server for the length of the session, which a new session must hear again. */
  private handshake: Params | undefined;
  private readonly settings = new Map<string, { method: string; params: Params | undefined }>();

  constructor(
    private readonly connect: Connect,
    private readonly listener: Listener,
  ) {}

  /** `onFalseStart` is called if the server ends before it has answered anything: starting it again would not help. */
  async start(onFalseStart: () => void): Promise<void> {
    const first = this.newConnection();
    await first.start();
    first.closed.then(() => first.hasAnswered || onFalseStart());
  }

  /** Rejects with a `ToolError` if the server has certainly not acted on it. */
  async request(method: string, params?: Params, { id, notAfter, ...sending }: Asking = {}): Promise<Result> {
    const ask = async () => {
      const connection = await this.open();
      if (notAfter?.aborted || sending.cancel?.aborted) throw new ToolError("not_accepted", "It was never sent.");
      return connection.request(requestOf(method, params, id), sending).catch((error) => {
        if (error instanceof SessionEnded) connection.retire();
        throw error;
      });
    };
    const result = await ask().catch((error) => (error instanceof SessionEnded ? ask() : Promise.reject(error)));
    this.remember(method, params);
    return result;
  }

  /** A notification or an answer is about the present session, so it is no reason to open another. */
  async send(message: JSONRPCMessage): Promise<void> {
    if (this.connection?.isOpen) await this.connection.send(message);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.renewing?.catch(() => {});
    await Promise.all([...this.unclosed].map((connection) => connection.close()));
  }

  private newConnection(): Connection {
    const connection = new Connection(this.connect(), this.listener);
    this.connection = connection;
    this.unclosed.add(connection);
    connection.closed.then(() => this.unclosed.delete(connection));
    return connection;
  }

  private remember(method: string, params: Params | undefined): void {
    if (method === "initialize") this.handshake = params;
    if (method === "logging/setLevel") this.settings.set("level", { method, params });
    if (method === "resources/subscribe") this.settings.set(`uri ${params?.uri}`, { method, params });
    if (method === "resources/unsubscribe") this.settings.delete(`uri ${params?.uri}`);
  }

  private async open(): Promise<Connection> {
    if (this.isClosed) throw new ToolError("not_accepted", "The proxy is stopping.");
    if (!this.renewing && this.connection?.isOpen) return this.connection;
    this.renewing ??= this.renew().finally(() => {
      this.renewing = undefined;
    });
    return this.renewing;
  }

  private async renew(): Promise<Connection> {
    this.listener.warn("The MCP server's process or session has ended. Opening another.");
    const connection = this.newConnection();
    try {
      await connection.start();
      if (this.handshake) await this.shakeHands(connection);
      return connection;
    } catch (error) {
      connection.retire();
      if (error instanceof ToolError) throw error;
      throw new ToolError("not_accepted", `The MCP server could not be started again: ${describeError(error)}`);
    }
  }

  private async shakeHands(connection: Connection): Promise<void> {
    const sending = { cancel: AbortSignal.timeout(HANDSHAKE_MS) };
    const { capabilities } = await connection.request(requestOf("initialize", this.handshake), sending);
    await connection.send(INITIALIZED);
    for (const { method, params } of this.settings.values()) {
      await connection.request(requestOf(method, params), sending).catch(this.listener.warn);
    }
    // It may be a new release of the server.
    for (const list of ["tools", "prompts", "resources"]) {
      const tells = (capabilities as Record<string, Fields | undefined> | undefined)?.[list]?.listChanged;
      if (tells) this.listener.hear({ jsonrpc: "2.0", method: `notifications/${list}/list_changed` });
    }
  }
}
