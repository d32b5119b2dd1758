import {
  type JSONRPCMessage,
  type JSONRPCNotification,
  type JSONRPCRequest,
  type MessageClassification,
  PerRequestHTTPServerTransport,
  SUBSCRIPTION_ID_META_KEY,
  type Transport,
} from "@modelcontextprotocol/server";
import { randomId } from "@/sdk/src/ids";
import type { Params } from "../protocol";

interface Exchange {
  asked: JSONRPCRequest;
  transport: Transport;
}

/** Puts back the client's own id, where a message names the request that it belongs to. */
function restored<Body extends Params>(body: Body, { id }: JSONRPCRequest): Body {
  if (body._meta?.[SUBSCRIPTION_ID_META_KEY] === undefined) return body;
  return { ...body, _meta: { ...body._meta, [SUBSCRIPTION_ID_META_KEY]: id } };
}

/**
 * The HTTP requests of a revision with no sessions, as one transport. Each client counts its ids and progress tokens
 * from zero, so they are replaced on the way in. What the server says of no request in particular reaches nobody.
 */
export class Exchanges implements Transport {
  onmessage: Transport["onmessage"];
  onclose: Transport["onclose"];
  private readonly open = new Map<unknown, Exchange>();

  async start(): Promise<void> {}

  async serve(asked: JSONRPCRequest, classification: MessageClassification, request: Request): Promise<Response> {
    const id = randomId("request");
    const transport = new PerRequestHTTPServerTransport({ classification });
    const { params } = asked;
    const tracked = params?._meta?.progressToken !== undefined && { _meta: { ...params._meta, progressToken: id } };
    this.open.set(id, { asked, transport });
    transport.onmessage = () => this.onmessage?.({ ...asked, id, params: { ...params, ...tracked } }, { request });
    transport.onclose = () => {
      const cancelled = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } } as const;
      if (this.open.delete(id)) this.onmessage?.(cancelled);
    };
    await transport.start();
    // It rejects only if the client has hung up.
    return transport.handleMessage(asked, { request }).catch(() => new Response(null, { status: 499 }));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if ("method" in message) return this.notify(message);
    const exchange = this.open.get(message.id);
    if (!exchange) return;
    this.open.delete(message.id);
    const { asked, transport } = exchange;
    const result = "result" in message && { result: restored(message.result, asked) };
    await transport.send({ ...message, ...result, id: asked.id });
  }

  async close(): Promise<void> {
    await Promise.all([...this.open.values()].map(({ transport }) => transport.close()));
    this.onclose?.();
  }

  private async notify(message: JSONRPCNotification): Promise<void> {
    const params: Params = message.params ?? {};
    const exchange = this.open.get(params.progressToken ?? params._meta?.[SUBSCRIPTION_ID_META_KEY]);
    if (!exchange) return;
    const { asked, transport } = exchange;
    const token = params.progressToken !== undefined && { progressToken: asked.params?._meta?.progressToken };
    await transport.send(
      { ...message, params: { ...restored(params, asked), ...token } },
      { relatedRequestId: asked.id },
    );
  }
}
