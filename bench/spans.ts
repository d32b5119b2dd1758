import { ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { Random } from "./random";
import { emailOf, sentence } from "./shop";

const CALLS: Record<string, (random: Random) => [object, object]> = {
  get_order: (r) => [
    { order_id: `ord_${r.hex(10)}` },
    { status: "paid", items: [{ sku: `SKU-${r.int(9999)}`, quantity: 1 + r.int(4) }] },
  ],
  find_customer: (r) => [{ email: emailOf(r.int(50_000)) }, { id: `cus_${r.hex(14)}`, email: emailOf(r.int(50_000)) }],
  create_refund: (r) => [
    { charge: `ch_${r.hex(24)}`, amount: 100 + r.int(40_000), currency: "usd" },
    { id: `re_${r.hex(24)}`, status: "succeeded" },
  ],
  send_email: (r) => [
    { to: emailOf(r.int(50_000)), subject: `About order ${r.int(1e6)}` },
    { message_id: `msg_${r.hex(16)}` },
  ],
  update_ticket: (r) => [{ ticket_id: r.int(1e6), status: "solved" }, { revision: 1 + r.int(9) }],
};

const resource = { attributes: { "service.name": "bench" } };
const instrumentationScope = { name: "bench" };
const hrTime = (ms: number): [number, number] => [Math.floor(ms / 1000), (ms % 1000) * 1e6];

/** One agent span and four tool spans, each with 200 to 400 bytes of arguments and as many of result. */
function traceAt(random: Random, start: number, traceId: string): ReadableSpan[] {
  const rootId = random.hex(16);
  function span(
    name: string,
    attributes: object,
    from: number,
    to: number,
    spanId: string,
    error?: string,
  ): ReadableSpan {
    return {
      ...{ name, attributes, resource, instrumentationScope, kind: 0, events: [], links: [] },
      spanContext: () => ({ traceId, spanId, traceFlags: 1 }),
      parentSpanContext: spanId === rootId ? undefined : { traceId, spanId: rootId, traceFlags: 1 },
      startTime: hrTime(from),
      endTime: hrTime(to),
      status: error ? { code: 2, message: error } : { code: 1 },
    } as unknown as ReadableSpan;
  }
  const padded = (value: object): string => JSON.stringify({ ...value, note: sentence(random, 22 + random.int(28)) });
  const tools = [1, 2, 3, 4].map((step) => {
    const [tool, make] = random.pick(Object.entries(CALLS));
    const [input, output] = make(random);
    const error = random.odds(0.03) ? random.pick(["timeout", "not_found"]) : undefined;
    const attributes = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool,
      "gen_ai.tool.call.id": `call_${random.hex(24)}`,
      "gen_ai.tool.call.arguments": padded(input),
      ...(error ? { "error.type": error } : { "gen_ai.tool.call.result": padded(output) }),
    };
    const from = start + step * 1000;
    return span(`execute_tool ${tool}`, attributes, from, from + 20 + random.int(600), random.hex(16), error);
  });
  const agent = {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.conversation.id": `conv_${random.hex(16)}`,
    "gen_ai.agent.name": random.pick(["billing", "returns", "support"]),
    "gen_ai.request.model": "model-4",
  };
  return [...tools, span("invoke_agent", agent, start, start + 5000, rootId)];
}

const SPANS_A_REQUEST = 500;

/** Requests as the official exporter encodes them. */
export function spanRequests(seed: number, spans: number): { bodies: Uint8Array[]; traceIds: string[] } {
  const random = new Random(seed);
  const traceIds = Array.from({ length: spans / 5 }, () => random.hex(32));
  const start = Date.now() - traceIds.length * 1000;
  const all = traceIds.flatMap((id, index) => traceAt(random, start + index * 1000, id));
  const bodies: Uint8Array[] = [];
  while (all.length > 0)
    bodies.push(ProtobufTraceSerializer.serializeRequest(all.splice(0, SPANS_A_REQUEST)) as Uint8Array);
  return { bodies, traceIds };
}
