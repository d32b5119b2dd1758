// An agent that only exports OpenTelemetry traces. Nothing here knows of Deedbook: the environment points it there.
import { context, SpanStatusCode, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";

if (!process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) {
  console.error("Set OTEL_EXPORTER_OTLP_TRACES_ENDPOINT and _HEADERS first; examples/otlp/README.md has the lines.");
  process.exit(2);
}

const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
const tracer = provider.getTracer("support-agent");

const run = tracer.startSpan("invoke_agent billing-support", {
  attributes: {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": "billing-support",
    "gen_ai.conversation.id": `conv_${Date.now()}`,
  },
});

/** What a framework's instrumentation does around each tool. */
function callTool(name, input, tool) {
  const attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": name,
    "gen_ai.tool.call.arguments": JSON.stringify(input),
  };
  const span = tracer.startSpan(`execute_tool ${name}`, { attributes }, trace.setSpan(context.active(), run));
  try {
    span.setAttribute("gen_ai.tool.call.result", JSON.stringify(tool()));
  } catch (error) {
    span.setStatus({ code: SpanStatusCode.ERROR, message: error.message });
  }
  span.end();
}

callTool("get_order", { order_id: "10492" }, () => ({ status: "delivered", email: "ana@example.com" }));
callTool("create_refund", { order_id: "10492", amount_cents: 4800, currency: "USD" }, () => {
  throw new Error("The request timed out after 10 s");
});
run.end();

await provider.shutdown();
console.log(run.spanContext().traceId);
