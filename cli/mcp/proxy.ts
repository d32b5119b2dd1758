import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  LATEST_PROTOCOL_VERSION,
  type MessageExtraInfo,
  ProtocolErrorCode,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/server";
import type { Agent, Deedbook } from "@/sdk/src";
import { describeError } from "@/sdk/src/errors";
import { isJsonObject } from "@/sdk/src/json";
import { errorResult } from "./answers";
import type { Audience, Origin } from "./conversations";
import { type GateSettings, McpGate } from "./gate";
import { agentIn, type Params, REVISIONS, type Result, RpcError, revisionOf, STATELESS_REVISIONS } from "./protocol";
import { Tasks } from "./tasks";
import type { Server } from "./tool-call";
import { ToolList } from "./tool-list";
import type { Connect } from "./transports";
import { Upstream } from "./upstream";

export interface ProxyOptions extends GateSettings {
  deedbook: Deedbook;
  audience: Audience;
}

type Side = "client" | "server";

function conversationIn(request: Request | undefined): string | undefined {
  if (!request) return undefined;
  return (
    request.headers.get("deedbook-conversation") || new URL(request.url).searchParams.get("conversation") || undefined
  );
}

/** Relays one client's messages, and gates its tool calls. */
export class McpProxy {
  /** Resolves with the side that ended it, once all is reported. */
  readonly ended: Promise<Side>;
  private end: (side: Side) => void = () => {};
  private readonly server: Server;
  private readonly gate: McpGate;
  /** The client's requests that await their answer. */
  private readonly open = new Map<RequestId, AbortController>();
  private agent: Agent | undefined;
  private readonly warn = (error: unknown) => this.options.warn(describeError(error));

  constructor(
    private readonly client: Transport,
    connect: Connect,
    private readonly options: ProxyOptions,
  ) {
    const upstream = new Upstream(connect, { hear: (message) => this.fromServer(message), warn: this.warn });
    this.server = { upstream, tools: new ToolList(upstream), tasks: new Tasks(upstream) };
    this.gate = new McpGate(options.deedbook, this.server, options, options.audience);
    this.ended = new Promise<Side>((resolve) => {
      this.end = resolve;
    }).then((side) => this.windUp(side));
  }

  get isBusy(): boolean {
    return this.open.size > 0 || this.gate.isBusy;
  }

  async start(): Promise<this> {
    await this.server.upstream.start(() => this.end("server"));
    this.client.onmessage = (message, extra) => this.fromClient(message, extra);
    this.client.onerror = this.warn;
    this.client.onclose = () => {
      for (const request of this.open.values()) request.abort();
      this.end("client");
    };
    await this.client.start();
    return this;
  }

  private async windUp(side: Side): Promise<Side> {
    await this.gate.settled();
    await Promise.allSettled([this.client.close(), this.server.upstream.close()]);
    return side;
  }

  private fromClient(message: JSONRPCMessage, extra: MessageExtraInfo | undefined): void {
    if ("method" in message && "id" in message) return void this.serve(message, extra);
    const { method, params } = message as Partial<JSONRPCRequest>;
    if (method === "notifications/cancelled") this.open.get(params?.requestId as RequestId)?.abort();
    // A call with no id could not be answered, and must not slip past the gate.
    else if (method !== "tools/call") this.server.upstream.send(message).catch(this.warn);
  }

  private fromServer(message: JSONRPCMessage): void {
    if ("method" in message && message.method === "notifications/tools/list_changed") this.server.tools.forget();
    // Over HTTP, the stream of an open request is the only one that a client is sure to have.
    const relatedRequestId = [...this.open].findLast(([, { signal }]) => !signal.aborted)?.[0];
    this.client.send(message, { relatedRequestId }).catch(this.warn);
  }

  private async serve(request: JSONRPCRequest, extra: MessageExtraInfo | undefined): Promise<void> {
    const { id, method, params } = request;
    if (this.open.has(id)) return this.warn(`Ignored a request whose id, ${id}, is still in use.`);
    const cancel = new AbortController();
    this.open.set(id, cancel);
    if (method === "initialize") this.agent = agentIn(params, method);
    const origin = { conversation: conversationIn(extra?.request), agent: agentIn(params, method) ?? this.agent };
    const reply = await this.answer(request, origin, cancel.signal).then(
      (result) => ({ result: revisionOf(params) === undefined ? result : { resultType: "complete", ...result } }),
      (error) => ({
        error:
          error instanceof RpcError
            ? error.reply
            : { code: ProtocolErrorCode.InternalError, message: describeError(error) },
      }),
    );
    this.open.delete(id);
    if (!cancel.signal.aborted) await this.client.send({ jsonrpc: "2.0", id, ...reply }).catch(this.warn);
  }

  private async answer({ id, method, params }: JSONRPCRequest, origin: Origin, cancel: AbortSignal): Promise<Result> {
    // A revision that the proxy does not know may have new ways to say that a call has not ended.
    const requested = revisionOf(params);
    if (requested !== undefined && !STATELESS_REVISIONS.includes(requested as string)) {
      const data = { supported: REVISIONS, requested };
      throw new RpcError({
        code: ProtocolErrorCode.UnsupportedProtocolVersion,
        message: "Unsupported protocol version",
        data,
      });
    }
    if (method === "tools/call") return this.callTool(params ?? {}, origin, cancel);
    const pass = (passed: Params | undefined = params) => this.server.upstream.request(method, passed, { id, cancel });
    if (method === "tools/list") this.server.tools.forget();
    if (method === "tasks/get") return this.server.tasks.shown(await pass());
    if (method === "server/discover") {
      const { supportedVersions, ...result } = await pass();
      return { ...result, supportedVersions: [supportedVersions].flat().filter((one) => REVISIONS.includes(one)) };
    }
    if (method !== "initialize") return pass();

    const isKnown = REVISIONS.includes(params?.protocolVersion);
    const result = await pass(isKnown ? params : { ...params, protocolVersion: LATEST_PROTOCOL_VERSION });
    // The experimental tasks of 2025-11-25 are not followed, so a call made as one would never be reported.
    if (isJsonObject(result.capabilities)) delete result.capabilities.tasks;
    return result;
  }

  private async callTool({ task, name, ...params }: Params, origin: Origin, cancel: AbortSignal): Promise<Result> {
    if (typeof name !== "string" || !(params.arguments === undefined || isJsonObject(params.arguments))) {
      const message = "A tool call needs a name, and an object as arguments.";
      throw new RpcError({ code: ProtocolErrorCode.InvalidParams, message });
    }
    return this.gate.call({ name, ...params }, origin, cancel).catch((error) => {
      if (error instanceof RpcError) throw error;
      return errorResult(`Deedbook: ${describeError(error)}`);
    });
  }
}
