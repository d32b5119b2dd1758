import { readdirSync, readFileSync } from "node:fs";
import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { nameActions } from "@/lib/sources/audit-record";
import { batchesOf } from "@/lib/sources/files/batches";
import { eventsOfTrace, tracesOf } from "@/lib/sources/otlp/events";
import { genAiTool, mcpTool, request, span, TRACE } from "../../support/spans";
import { WRITTEN_STORIES } from "../../support/written-story";

const SEEDED = { seed: 11, numRuns: 1000 };

const RECORDED = "tests/fixtures/frameworks/story";

const SAMPLES = [
  ...Object.values(WRITTEN_STORIES).map((record) => JSON.parse(JSON.stringify(record))),
  ...readdirSync(RECORDED)
    .filter((name) => name.includes(".messages."))
    .map((name) => JSON.parse(readFileSync(`${RECORDED}/${name}`, "utf8"))),
  request(
    span(1, genAiTool("a", { "gen_ai.tool.call.arguments": { n: [1.5, 2] }, "error.type": "x" })),
    span(2, mcpTool("a"), { parent: 1 }),
  ),
  {
    data: [
      {
        spans: [
          {
            traceID: TRACE,
            spanID: "1",
            startTime: 1,
            duration: 2,
            references: [],
            logs: [],
            tags: [{ key: "openinference.span.kind", value: "TOOL" }],
          },
        ],
      },
    ],
  },
  {
    id: "r1",
    createdAt: 1,
    eventType: "execution",
    outcome: "completed",
    runId: "r",
    actionHash: "h",
    approvalId: "a",
  },
  {
    id: "c",
    system: "s",
    messages: [
      { role: "assistant", timestamp: 1, tool_calls: [{ id: "1", function: { name: "a", arguments: "{}" } }] },
      { role: "tool", tool_call_id: "1", content: [{ type: "text", text: "Error" }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "1", is_error: true, content: "x" }] },
      { type: "mcp_call", id: "2", name: "a", arguments: "{}", error: "x" },
    ],
  },
];

/** Takes a file through every parser, and holds each result to be a record or a named problem. */
async function expectReadOrRefused(bytes, name = "file.json") {
  const items = (await Readable.from(batchesOf(name, Readable.from([Buffer.from(bytes)]))).toArray()).flat();
  const audits = items.flatMap((item) => item.audit ?? []);
  nameActions(audits, new Map());
  const fromSpans = tracesOf(items.flatMap((item) => item.span ?? [])).flatMap(
    (trace) => eventsOfTrace(trace, []).events,
  );
  for (const event of [...audits, ...fromSpans.map((made) => made.event)])
    expect(event.action_id ?? event.trace_id).toBeTruthy();
  for (const item of items) expect(item.event ?? item.audit ?? item.span ?? item.problem.message).toBeTruthy();
}

const placesIn = (parent) =>
  Object.entries(parent).flatMap(([key, value]) => [
    [parent, key],
    ...(value && typeof value === "object" ? placesIn(value) : []),
  ]);

test("any value in any place of a good file is read or refused", async () => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(1e308, -1, "9".repeat(400), { toString: 1 }, [[]], { high: 1e300, low: 1 }),
  );
  const property = fc.asyncProperty(fc.constantFrom(...SAMPLES), fc.nat(), value, (sample, pick, replacement) => {
    const copy = structuredClone(sample);
    const places = placesIn(copy);
    const [parent, key] = places[pick % places.length];
    parent[key] = replacement;
    return expectReadOrRefused(JSON.stringify(copy));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 2000 });
});

test("any bytes are read or refused, as JSON, protobuf or gzip", async () => {
  const likely = fc.array(fc.constantFrom(...Buffer.from('{}[]",:\\\n\r\x12\x02\x04\x4a\x00')), { maxLength: 60 });
  const bytes = fc.oneof(fc.uint8Array({ maxLength: 200 }), likely);
  await fc.assert(fc.asyncProperty(bytes, fc.constantFrom("a.json", "a.pb", "a.gz"), expectReadOrRefused), SEEDED);
});

test("nesting a hundred thousand levels deep overflows no stack", async () => {
  const deep = `${'{"a":'.repeat(1e5)}1${"}".repeat(1e5)}`;
  const flagged = `{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"a"},{"type":"tool_result","tool_use_id":"1","is_error":true,"content":${deep}}]}`;
  const inSpan = (text) => JSON.stringify(span(1, genAiTool("a", { "gen_ai.tool.call.result": text })));
  for (const file of [
    `{"event_type":"x","input":${deep}}`,
    `{"messages":[${deep}]}`,
    `{"id":"c","messages":[${flagged}]}`,
    inSpan(`{"isError":true,"b":${deep}}`),
    `${'{"events":['.repeat(1e5)}${"]}".repeat(1e5)}`,
  ]) {
    await expectReadOrRefused(file);
  }
});
