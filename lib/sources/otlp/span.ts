import type { Json } from "@/sdk/src/contract";

/** A span from any encoding, cut down to what says something about tool calls. */
export interface Span {
  /** Lower-case hex, as are the other ids. */
  traceId: string;
  spanId: string;
  parentId?: string;
  name: string;
  isServer: boolean;
  /** Microseconds since 1970, or 0 if the span gives no time. */
  startUs: number;
  endUs: number;
  /** Its own attributes, then those of its events, such as `exception.message`. */
  attributes: Map<string, Json>;
  /** Its status is an error, or it recorded an exception without ending well. */
  failed: boolean;
  statusMessage?: string;
}

/** A span's or a trace's id as bytes, hex or base64. Gives nothing for the all-zero id, which means "none". */
export function hexId(id: unknown, bytes: 8 | 16): string | undefined {
  let hex: string;
  if (Buffer.isBuffer(id)) hex = id.toString("hex");
  else if (typeof id !== "string") return undefined;
  // Jaeger and Tempo drop leading zeros.
  else if (/^[\da-f]+$/i.test(id)) hex = id.toLowerCase().padStart(bytes * 2, "0");
  else hex = Buffer.from(id, "base64").toString("hex");
  return hex.length === bytes * 2 && !/^0+$/.test(hex) ? hex : undefined;
}

export const BAD_IDS = "A span needs a trace id of 16 bytes and a span id of 8, in hex or base64.";
