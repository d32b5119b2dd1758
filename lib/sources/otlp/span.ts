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

/** What instrumentations write in place of a value that they hide or lack. */
export const isWithheld = (value: Json): boolean => value === "__REDACTED__" || value === "<not specified>";

/** How many spans on each side are searched for what a span lacks. It keeps a huge trace's cost linear. */
const NEAREST = 16;

const startOrders = new WeakMap<object, { spans: Span[]; places: Map<Span, number> }>();

/** The spans of its trace that started just before it and just after it, nearest first. */
export function around(span: Span, trace: ReadonlyMap<string, Span>): { before: Span[]; after: Span[] } {
  let order = startOrders.get(trace);
  if (!order) {
    // Clocks are coarse. Of two spans that start together, the one that lasts longer is the outer one.
    const spans = [...trace.values()].sort((a, b) => a.startUs - b.startUs || b.endUs - a.endUs);
    order = { spans, places: new Map(spans.map((one, place) => [one, place])) };
    startOrders.set(trace, order);
  }
  const place = order.places.get(span) ?? 0;
  return {
    before: order.spans.slice(Math.max(place - NEAREST, 0), place).reverse(),
    after: order.spans.slice(place + 1, place + 1 + NEAREST),
  };
}
