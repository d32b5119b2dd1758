export const TRACE = "0af7651916cd43dd8448eb211c80319c";
const START_MS = Date.UTC(2026, 6, 15, 9);

export const spanId = (number: number) => number.toString(16).padStart(16, "0");

function wrap(value) {
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value === "bigint" || Number.isInteger(value)) return { intValue: String(value) };
  if (typeof value === "number") return { doubleValue: value };
  return Array.isArray(value) ? { arrayValue: { values: value.map(wrap) } } : { kvlistValue: { values: pairs(value) } };
}

export const pairs = (values) => Object.entries(values).map(([key, value]) => ({ key, value: wrap(value) }));

/** A span in OTLP's JSON form. `from` and `to` are milliseconds into the trace. */
export function span(id: number, attributes, { parent = 0, from = 0, to = from + 100, ...rest } = {}) {
  return {
    traceId: TRACE,
    spanId: spanId(id),
    parentSpanId: parent ? spanId(parent) : "",
    name: "span",
    startTimeUnixNano: `${START_MS + from}000000`,
    endTimeUnixNano: `${START_MS + to}000000`,
    attributes: pairs(attributes),
    ...rest,
  };
}

export const genAiTool = (tool: string, more = {}) => ({
  "gen_ai.operation.name": "execute_tool",
  "gen_ai.tool.name": tool,
  ...more,
});

export const mcpTool = (tool: string, more = {}) => ({
  "mcp.method.name": "tools/call",
  "gen_ai.tool.name": tool,
  ...more,
});

export const request = (...spans) => ({
  resourceSpans: [{ resource: { attributes: [] }, scopeSpans: [{ scope: { name: "test" }, spans }] }],
});
