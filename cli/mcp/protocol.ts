import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { Agent } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import type { ToolName } from "@/sdk/src/tool-rules";

export type Fields = Record<string, unknown>;
export type Params = Fields & { _meta?: Fields | undefined };
export type Result = Params;

/** The revisions with no `initialize`, in which each request names its own. */
export const STATELESS_REVISIONS: readonly string[] = ["2026-07-28"];
export const REVISIONS: readonly unknown[] = [...STATELESS_REVISIONS, ...SUPPORTED_PROTOCOL_VERSIONS];

/** Undefined in the revisions that have sessions. */
export const revisionOf = (params: Params | undefined): unknown => params?._meta?.[PROTOCOL_VERSION_META_KEY];

/** What makes a request of the proxy's own speak the revision of the client's. */
export function envelopeOf(params: Params): Params {
  if (revisionOf(params) === undefined) return {};
  const keys = [PROTOCOL_VERSION_META_KEY, CLIENT_INFO_META_KEY, CLIENT_CAPABILITIES_META_KEY];
  return { _meta: Object.fromEntries(keys.map((key) => [key, params._meta?.[key]])) };
}

export const isFinal = ({ resultType }: Result): boolean => resultType === undefined || resultType === "complete";

/** The client's name and version, from `initialize` or from any request of a stateless revision. */
export function agentIn(params: Params | undefined, method: string): Agent | undefined {
  const info = method === "initialize" ? params?.clientInfo : params?._meta?.[CLIENT_INFO_META_KEY];
  if (!isJsonObject(info) || typeof info.name !== "string" || !info.name) return undefined;
  return { id: info.name, version: (typeof info.version === "string" && info.version) || undefined };
}

/** With a `server`, the catalogue has one tool by that name, and each MCP tool is an operation of it. */
export const catalogueName = (name: string, server: string | undefined): ToolName =>
  server ? { tool: server, operation: name } : { tool: name };

export interface ErrorReply {
  code: number;
  message: string;
  data?: unknown;
}

/** A JSON-RPC error, from the server or for the client. */
export class RpcError extends Error {
  constructor(readonly reply: ErrorReply) {
    super(reply.message);
  }
}
