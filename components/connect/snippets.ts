export interface Snippet {
  /** Its name in the URL. */
  way: string;
  label: string;
  about: string;
  blocks(url: string, key: string): { caption: string; code: string }[];
}

const FIRST_EVENT = `{"events": [{
    "event_type": "tool.attempt.finished", "action_id": "first-action",
    "tool": "get_order", "input": {"order_id": "10492"}, "result": "succeeded"
  }]}`;

const INSTALL = 'npm install "./$(npm pack --silent /path/to/deedbook/sdk)"';

const GUARDED = `import { guard } from "deedbook-sdk";

const refund = guard("create_refund", (input, { idempotencyKey }) =>
  payments.refunds.create(input, { idempotencyKey }));

const outcome = await refund({ payment_id: "pay_1", amount: 4800 });`;

const GUARDED_GRAPH = `from deedbook.langgraph import guard_tool

tools = [guard_tool(refund)]  # give these to your ToolNode or agent`;

const RESUMED_GRAPH = `config = {"configurable": {"thread_id": conversation_id}}
state = graph.invoke({"messages": messages}, config)  # pauses for a person
state = graph.invoke(None, config)  # once they have decided, in any process`;

const GUARDED_FUNCTION = `import deedbook

@deedbook.guard("create_refund")
def refund(payment_id, amount): ...

outcome = refund(payment_id="pay_1", amount=4800)`;

const environment = (url: string, key: string): string => `export DEEDBOOK_URL=${url}\nexport DEEDBOOK_KEY=${key}`;

export const SNIPPETS: [Snippet, ...Snippet[]] = [
  {
    way: "curl",
    label: "curl",
    about: "Report a call over HTTP, from any language. This one is a harmless example.",
    blocks: (url, key) => [
      {
        caption: "Run it in a terminal",
        code: `curl ${url}/api/v1/events \\\n  -H "Authorization: Bearer ${key}" \\\n  -H "Content-Type: application/json" \\\n  -d '${FIRST_EVENT}'`,
      },
    ],
  },
  {
    way: "sdk",
    label: "TypeScript",
    about: "Wrap a TypeScript tool. It then runs only when allowed, and takes effect at most once.",
    blocks: (url, key) => [
      { caption: "In the agent's project", code: INSTALL },
      { caption: "Where the agent runs", code: environment(url, key) },
      { caption: "Around each tool", code: GUARDED },
    ],
  },
  {
    way: "python",
    label: "Python",
    about: "Wrap a Python tool. It then runs only when allowed, and takes effect at most once.",
    blocks: (url, key) => [
      { caption: "In the agent's project", code: "pip install /path/to/deedbook/sdk-python" },
      { caption: "Where the agent runs", code: environment(url, key) },
      { caption: "With LangGraph, around each tool", code: GUARDED_GRAPH },
      { caption: "Compile the graph with a checkpointer, and run it", code: RESUMED_GRAPH },
      { caption: "Or with no framework", code: GUARDED_FUNCTION },
    ],
  },
  {
    way: "otlp",
    label: "OpenTelemetry",
    about:
      "If the agent already exports traces, no code changes. Tool calls are recorded; prompts and reasoning are not.",
    blocks: (url, key) => [
      {
        caption: "Where the agent runs",
        code: [
          "export OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf",
          `export OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=${url}/otlp/v1/traces`,
          `export OTEL_EXPORTER_OTLP_TRACES_HEADERS=authorization=Bearer%20${key}`,
        ].join("\n"),
      },
    ],
  },
  {
    way: "mcp",
    label: "MCP",
    about: "Put the gate in front of an MCP server. Everything but tool calls passes straight through.",
    blocks: (url, key) => [
      { caption: "Where the MCP client runs", code: environment(url, key) },
      { caption: "In place of the server's own command", code: "deedbook mcp -- node your-server.js" },
    ],
  },
];
