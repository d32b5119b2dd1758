import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { randomId } from "@/sdk/src/ids";

/** A JSON-RPC error from the server. */
export class RpcError extends Error {
  constructor(readonly reply: { code: number; message: string; data?: unknown }) {
    super(reply.message);
  }
}

type Result = Record<string, unknown>;

const OWN_ID = "deedbook";

/** The server behind the proxy, for the tool calls that the proxy makes under ids of its own. */
export class Upstream {
  private readonly waiting = new Map<string, { resolve(result: Result): void; reject(error: Error): void }>();

  constructor(private readonly transport: Transport) {}

  /** It keeps listening after a timeout, since a late answer still says what happened. */
  callTool(params: Record<string, unknown>, cancel?: AbortSignal): Promise<Result> {
    const id = randomId(OWN_ID);
    return new Promise<Result>((resolve, reject) => {
      this.waiting.set(id, { resolve, reject });
      this.transport.send({ jsonrpc: "2.0", id, method: "tools/call", params }).catch(reject);
      cancel?.addEventListener("abort", () => {
        const notice = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } } as const;
        this.transport
          .send(notice)
          .finally(() => reject(new Error("The call was cancelled.")))
          .catch(() => {});
      });
    }).finally(() => this.waiting.delete(id));
  }

  /** True if the message answers one of the proxy's own calls, and so is not for the client. */
  takes(message: JSONRPCMessage): boolean {
    if ("method" in message || typeof message.id !== "string" || !message.id.startsWith(`${OWN_ID}_`)) return false;
    const call = this.waiting.get(message.id);
    if ("result" in message) call?.resolve(message.result);
    else call?.reject(new RpcError(message.error));
    return true;
  }

  closed(): void {
    for (const { reject } of this.waiting.values()) reject(new Error("The connection to the MCP server was lost."));
  }
}
