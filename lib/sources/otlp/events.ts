import { type LoggedEvent, timeOf } from "@/lib/domain/envelope";
import type { Agent, JsonObject, ReportedEvent } from "@/sdk/src/contract";
import { idIn, timeAt } from "../values";
import { type Context, contextOf } from "./context";
import { groupByCall, type Sighting } from "./nesting";
import type { Span } from "./span";
import { type ToolCall, toolCallOf } from "./tool-call";

export interface ToolSpan extends Sighting {
  span: Span;
  call: ToolCall;
}

/** The spans of one trace that came together. */
export interface Trace {
  id: string;
  spans: Map<string, Span>;
  toolSpans: ToolSpan[];
}

export interface SpanEvent {
  event: ReportedEvent;
  /** The span that it was made from. */
  span: Span;
}

const DEEPEST_ANCESTOR = 64;
const USUAL_LAYER = "genai";

function toolSpanOf(span: Span, trace: Trace): ToolSpan | undefined {
  const call = toolCallOf(span, trace.spans);
  if (!call) return undefined;
  const action_id = idIn(span.attributes.get("deedbook.action_id"));
  const attempt_id = idIn(span.attributes.get("deedbook.attempt_id"));
  // The gate knows this call and made no attempt: it refused, or answered with an earlier result.
  if (action_id && !attempt_id) return undefined;
  const endMs = Math.floor(Math.max(span.startUs, span.endUs) / 1000);
  return {
    spanId: span.spanId,
    parentId: span.parentId,
    layer: call.layer,
    tool: call.tool,
    callId: call.callId,
    startMs: Math.floor(span.startUs / 1000) || endMs,
    endMs,
    attempt: action_id && attempt_id ? { action_id, attempt_id } : undefined,
    span,
    call,
  };
}

export function tracesOf(spans: readonly Span[]): Trace[] {
  const traces = new Map<string, Trace>();
  for (const span of spans) {
    const trace: Trace = traces.get(span.traceId) ?? { id: span.traceId, spans: new Map(), toolSpans: [] };
    traces.set(trace.id, trace);
    if (!trace.spans.has(span.spanId)) trace.spans.set(span.spanId, span);
  }
  for (const trace of traces.values()) {
    trace.toolSpans = [...trace.spans.values()].flatMap((span) => toolSpanOf(span, trace) ?? []);
  }
  return [...traces.values()];
}

const agentOf = ({ agent, version, model }: Context): Agent | undefined =>
  agent || model ? { id: agent, version, model } : undefined;

/** The outermost span speaks first, since an agent that is called by another is not the trace's own. */
function annotationOf(trace: Trace, contexts: Map<Span, Context>): SpanEvent | undefined {
  const telling = [...contexts].filter(([, context]) => Object.values(context).some(Boolean));
  telling.sort(([a], [b]) => a.startUs - b.startUs || b.endUs - a.endUs);
  const span = telling[0]?.[0];
  if (!span) return undefined;
  const said = (fact: keyof Context) => telling.find(([, context]) => context[fact])?.[1];
  const { agent, version } = said("agent") ?? {};
  // With a time and no id, it is a duplicate exactly when it says the same again.
  const event: ReportedEvent = {
    event_type: "trace.annotated",
    occurred_at: timeAt(Math.floor(span.startUs / 1000)),
    trace_id: trace.id,
    conversation_id: said("conversation")?.conversation,
    customer_id: said("customer")?.customer,
    agent: agentOf({ agent, version, model: said("model")?.model }),
  };
  return { event: event.occurred_at ? event : { ...event, event_id: `${trace.id}:${span.spanId}:context` }, span };
}

/** In a trace with several agents, a call belongs to the closest one above it. */
function nearestAgent(trace: Trace, contexts: Map<Span, Context>, from: Span): Agent | undefined {
  let span: Span | undefined = from;
  for (let depth = 0; span && depth < DEEPEST_ANCESTOR; depth++) {
    const context = contexts.get(span);
    if (context?.agent) return agentOf(context);
    span = trace.spans.get(span.parentId ?? "");
  }
  return undefined;
}

function metadataOf({ parentId }: Span, { callId, layer }: ToolCall): JsonObject {
  const metadata: JsonObject = {};
  if (parentId) metadata.parent_span_id = parentId;
  if (callId) metadata.tool_call_id = callId;
  if (layer !== USUAL_LAYER) metadata.convention = layer;
  return metadata;
}

const isToolSpan = (sighting: Sighting): sighting is ToolSpan => "span" in sighting;

/** The events that a trace's spans add, given the tool spans of that trace which are already stored. */
export function eventsOfTrace(trace: Trace, stored: readonly Sighting[]): { events: SpanEvent[]; resent: number } {
  const contexts = new Map([...trace.spans.values()].map((span) => [span, contextOf(span)]));
  const annotation = annotationOf(trace, contexts);
  const events = annotation ? [annotation] : [];
  const storedIds = new Set(stored.map((sighting) => sighting.spanId));
  const fresh = trace.toolSpans.filter((toolSpan) => !storedIds.has(toolSpan.spanId));

  for (const sightings of groupByCall([...stored, ...fresh])) {
    const toolSpans = sightings.filter(isToolSpan).sort((a, b) => a.span.startUs - b.span.startUs);
    const attempt = sightings.find((sighting) => sighting.attempt)?.attempt;
    for (const { span, call, startMs, endMs } of toolSpans) {
      const context = contexts.get(span);
      const event: ReportedEvent = {
        event_type: "tool.attempt.finished",
        event_id: `${trace.id}:${span.spanId}`,
        occurred_at: timeAt(endMs),
        duration_ms: endMs - startMs,
        // Calls often start within one millisecond, which is as fine as stored times go.
        position: span.startUs % 1000 || undefined,
        trace_id: trace.id,
        span_id: span.spanId,
        action_id: attempt?.action_id ?? `${trace.id}:${toolSpans[0]?.spanId}`,
        attempt_id: attempt?.attempt_id ?? "1",
        conversation_id: context?.conversation,
        customer_id: context?.customer ?? annotation?.event.customer_id,
        agent: nearestAgent(trace, contexts, span),
        tool: call.tool,
        input: call.input,
        output: call.outcome.output,
        result: call.outcome.result,
        error: call.outcome.error,
        metadata: metadataOf(span, call),
      };
      events.push({ event, span });
    }
  }
  return { events, resent: trace.toolSpans.length - fresh.length };
}

/** Reads back what `eventsOfTrace` stored of a tool span. */
export function sightingOf({ envelope, detail }: LoggedEvent): Sighting | undefined {
  if (envelope.event_type !== "tool.attempt.finished") return undefined;
  if (!detail?.span_id || !detail.action_id || !detail.attempt_id || !envelope.tool) return undefined;
  const endMs = Date.parse(timeOf(envelope));
  return {
    spanId: detail.span_id,
    parentId: idIn(detail.metadata?.parent_span_id),
    layer: idIn(detail.metadata?.convention) ?? USUAL_LAYER,
    tool: envelope.tool,
    callId: idIn(detail.metadata?.tool_call_id),
    startMs: endMs - (envelope.duration_ms ?? 0),
    endMs,
    attempt: { action_id: detail.action_id, attempt_id: detail.attempt_id },
  };
}
