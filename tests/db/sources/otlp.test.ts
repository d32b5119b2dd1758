import { gzipSync } from "node:zlib";
import { context, SpanStatusCode, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { begin, finish, propose } from "@/lib/server/core/gate/index";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { lookup } from "@/lib/server/features/search/lookup";
import { actionRows, importContent } from "../../support/imports";
import { asOwner, openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";
import { genAiTool, mcpTool, request, span } from "../../support/spans";

await openTestInstall();
const url = `${(await startApi()).url}/otlp/v1/traces`;
const PROTOBUF = { "content-type": "application/x-protobuf" };

async function connect(can = ["record", "gate"]) {
  const team = await newWorkspace();
  const key = await team.key(can);
  const authorization = `Bearer ${key.token}`;
  const post = (body, headers = {}) =>
    fetch(url, { method: "POST", body, headers: { authorization, "content-type": "application/json", ...headers } });
  return { team, key, authorization, post, send: (...spans) => post(JSON.stringify(request(...spans))) };
}

/** An agent's run, with each span handed to the exporter as it ends. Gives the trace's id. */
async function runAgent(exporter) {
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const tracer = provider.getTracer("test");
  const attributes = {
    "gen_ai.agent.name": "billing",
    "gen_ai.conversation.id": "conv_1",
    "gen_ai.input.messages": "a secret prompt",
  };
  const root = tracer.startSpan("invoke_agent billing", { attributes });
  const call = (tool, more) =>
    tracer.startSpan(tool, { attributes: genAiTool(tool, more) }, trace.setSpan(context.active(), root));
  call("get_order", { "gen_ai.tool.call.arguments": '{"order_id":"10492"}', "gen_ai.tool.call.result": -7 }).end();
  await provider.forceFlush();
  call("refund").setStatus({ code: SpanStatusCode.ERROR, message: "request timed out" }).end();
  await provider.forceFlush();
  root.end();
  await provider.forceFlush();
  return root.spanContext().traceId;
}

const RUN = [
  { tool: "get_order", state: "completed", agentId: "billing" },
  { tool: "refund", state: "unknown", agentId: "billing" },
];

test.each(["none", "gzip"])(
  "the official exporter, with compression %s, gives a trace that learns its agent late",
  async (compression) => {
    const { team, authorization } = await connect();
    const traceId = await runAgent(new OTLPTraceExporter({ url, compression, headers: { authorization } }));
    expect(await actionRows(team)).toMatchObject(RUN);
    expect(await lookup(team.operator, "10492")).toMatchObject([
      { trace_id: traceId, conversation_id: "conv_1", tool: "get_order" },
    ]);
    const stored = (await sql()`select body from details where workspace_id = ${team.workspace.id}`)
      .map((row) => row.body)
      .join();
    expect(stored).toContain('"output":-7');
    expect(stored).not.toContain("secret");
  },
);

test("a protobuf file imports as the same request would", async () => {
  const [team, exporter] = [await newWorkspace(), new InMemorySpanExporter()];
  await runAgent(exporter);
  await importContent(
    team.operator,
    gzipSync(ProtobufTraceSerializer.serializeRequest(exporter.getFinishedSpans())),
    "run.pb.gz",
  );
  expect(await actionRows(team)).toMatchObject(RUN);
});

describe("the spans of one call count once", () => {
  const framework = span(1, genAiTool("refund", { "gen_ai.tool.call.arguments": "{}" }), { parent: 9, to: 300 });
  const client = span(2, mcpTool("refund"), { parent: 1, from: 10, to: 290, kind: 3 });
  const server = span(3, mcpTool("refund"), { parent: 2, from: 20, to: 280, kind: 2 });
  const root = span(9, { "gen_ai.agent.name": "billing" }, { to: 400 });

  test.each([
    ["inner first", [[server], [client], [framework], [root]]],
    ["outer first", [[framework], [client], [server], [root]]],
    ["with the middle one last", [[server], [framework, root], [client]]],
    ["resent among others", [[client], [server, client], [root, framework, client, server], [framework, framework]]],
  ])("%s", async (_, requests) => {
    const { team, send } = await connect();
    for (const spans of requests) expect(await (await send(...spans)).json()).toEqual({});
    expect(await actionRows(team)).toMatchObject([{ attempts: 1, state: "completed", agentId: "billing" }]);
  });

  test("sent at the same moment", async () => {
    const { team, send } = await connect();
    await Promise.all([server, client, framework].map((one) => send(one)));
    expect(await actionRows(team)).toMatchObject([{ attempts: 1 }]);
  });

  test("and add no attempt to the gated one that they name", async () => {
    const { team, key, send } = await connect();
    await applyCatalogue(team.operator, { tools: [{ tool: "refund", kind: "refund", review_mode: "sample" }] });
    await propose(key, { action_id: "act_1", tool: "refund", input: {} });
    const { attempt_id } = await begin(key, "act_1", { input: {} });
    await finish(key, "act_1", attempt_id, { result: "succeeded", external_reference: "rf_1" });
    await send(span(1, genAiTool("refund", { "deedbook.action_id": "act_1", "deedbook.attempt_id": attempt_id })));
    expect(await actionRows(team)).toMatchObject([
      { attempts: 1, standingEffects: 1, state: "completed", findingKinds: null },
    ]);
  });
});

describe("replies", () => {
  test("an empty request succeeds, in its own encoding", async () => {
    const { post } = await connect();
    expect(await (await post(gzipSync("{}"), { "content-encoding": "gzip" })).json()).toEqual({});
    const reply = await post("", PROTOBUF);
    expect([reply.status, reply.headers.get("content-type"), await reply.text()]).toEqual([
      200,
      PROTOBUF["content-type"],
      "",
    ]);
  });

  test("a bad span is counted, and the rest are kept", async () => {
    const { team, send } = await connect();
    const huge = span(2, genAiTool("b", { "gen_ai.tool.call.result": "x".repeat(2 ** 20) }));
    const reply = await send({ ...span(1, genAiTool("a")), traceId: "?" }, huge, span(3, genAiTool("c")));
    expect(await reply.json()).toEqual({
      partialSuccess: { rejectedSpans: 2, errorMessage: expect.stringContaining("trace id") },
    });
    expect(await actionRows(team)).toMatchObject([{ tool: "c" }]);
  });

  test("a refusal names its cause", async () => {
    const { post } = await connect();
    const refusals = [
      [await post("{}", { authorization: "" }), 401, /key/],
      [await (await connect(["read"])).post("{}"), 403, /record/],
      [await post("{}", { "content-type": "text/plain" }), 415, /Content-Type/],
      [await post("{"), 400, /not valid JSON/],
      [await post('{"resourceSpans":7}'), 400, /must be a list/],
      [await post(Buffer.from([10, 99, 1]), PROTOBUF), 400, /not an OTLP trace request/],
      [await post(gzipSync(Buffer.alloc(11 * 2 ** 20)), { "content-encoding": "gzip" }), 413, /10 MB/],
    ];
    for (const [reply, status, cause] of refusals)
      expect([reply.status, await reply.text()]).toEqual([status, expect.stringMatching(cause)]);
  });

  test("a storage failure answers 503, and the retry is stored", async () => {
    const { team, send } = await connect();
    await asOwner((owner) => owner`alter table events add constraint broken check (false) not valid`);
    const failed = await send(span(1, genAiTool("refund")));
    await asOwner((owner) => owner`alter table events drop constraint broken`);
    expect([failed.status, failed.headers.get("retry-after")]).toEqual([503, "1"]);
    expect((await send(span(1, genAiTool("refund")))).status).toBe(200);
    expect(await actionRows(team)).toHaveLength(1);
  });
});
