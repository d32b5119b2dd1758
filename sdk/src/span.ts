interface Span {
  setAttribute(name: string, value: string): unknown;
}

// Where `@opentelemetry/api` keeps its state, so that the SDK need not depend on it.
const API = Symbol.for("opentelemetry.js.api.1");
const SPAN = Symbol.for("OpenTelemetry Context Key SPAN");
const shared = globalThis as { [API]?: { context?: { active(): { getValue(key: symbol): Span | undefined } } } };

/** Marks the active OpenTelemetry span, if any, so that a call which also arrives by OTLP is not counted twice. */
export function markSpan(name: "action_id" | "attempt_id", id: string): void {
  shared[API]?.context?.active().getValue(SPAN)?.setAttribute(`deedbook.${name}`, id);
}
