import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dismissUnread, unreadGroups } from "@/lib/server/features/import/unread";
import { actionRows, importContent, jsonLines } from "../../support/imports";
import { openTestInstall, scratchFolder } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { runCli, startApi } from "../../support/server";
import { genAiTool, request, span } from "../../support/spans";

await openTestInstall();
const api = await startApi();

async function connect() {
  const team = await newWorkspace();
  const headers = { authorization: `Bearer ${(await team.key(["record"])).token}`, "content-type": "application/json" };
  const post = async (path, body) =>
    (await fetch(api.url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
  return { team, post, send: (...spans) => post("/otlp/v1/traces", request(...spans)) };
}

const UNKNOWN_CALL = { "acme.span.type": "tool", "acme.args": '{"note":"recovering from surgery"}' };
const SHAPE = '{"acme.span.type":"tool","acme.args":"…"}';

test("a tool span of an unknown convention is counted in the reply and for the Connect page", async () => {
  const { team, send } = await connect();
  const reply = await send(span(1, UNKNOWN_CALL), span(2, UNKNOWN_CALL), span(3, genAiTool("refund")));
  expect(reply.partialSuccess).toEqual({ rejectedSpans: 2, errorMessage: expect.stringContaining(SHAPE) });
  await send(span(4, UNKNOWN_CALL));
  expect(await unreadGroups(team.operator)).toMatchObject([{ way: "otlp", count: 3, example: SHAPE }]);
  expect(await actionRows(team)).toHaveLength(1);
  expect(await unreadGroups((await newWorkspace()).operator)).toEqual([]);
});

test("spans of no known convention get a warning, and ordinary ones get none", async () => {
  const { team, send } = await connect();
  expect(await send(span(1, { "http.request.method": "GET" }), span(2, { "db.system": "postgresql" }))).toEqual({});
  expect(await send(span(3, { tool_name: "refund" }), span(4, genAiTool("refund"), { parent: 3 }))).toEqual({});
  expect(await unreadGroups(team.operator)).toEqual([]);
  expect((await send(span(5, { "acme.step": "refund" }))).partialSuccess).toMatchObject({ rejectedSpans: 0 });
  expect(await unreadGroups(team.operator)).toMatchObject([{ count: 1, example: '{"acme.step":"…"}' }]);
});

test("the command names an unknown part by its shape, keeps the rest, and exits with 1", async () => {
  const team = await newWorkspace();
  const file = join(scratchFolder(), "talk.json");
  const unknown = { type: "acme_run", to: { "ann@example.com": 4800 }, note: "recovering from surgery" };
  writeFileSync(file, jsonLines([{ messages: [{ role: "assistant", content: ["Hello", unknown] }] }]));
  const { code, stdout } = await runCli(["import", file, "--workspace", team.workspace.name]);
  expect(code).toBe(1);
  expect(stdout).toContain(
    'Its shape: {"type":"acme_run","to":{"…":"…"},"note":"…"}\nImported 1 new event, 1 rejected.',
  );
  expect(await unreadGroups(team.operator)).toMatchObject([{ way: "file", count: 1 }]);
});

test("a file of spans that gives nothing is not a success, but an empty file is", async () => {
  const { operator } = await newWorkspace();
  const report = await importContent(operator, jsonLines([request(span(1, { "http.route": "/" }))]));
  expect(report.rejected).toMatchObject([{ message: expect.stringContaining("Nothing was imported") }]);
  expect(await importContent(operator, '{"events":[]}')).toMatchObject({ rejected: [] });
});

test("events that the API rejects are counted too", async () => {
  const { team, post } = await connect();
  await post("/api/v1/events", { events: [{ event_type: "tool.called", tool: "refund" }] });
  expect(await unreadGroups(team.operator)).toMatchObject([
    { way: "events", example: '{"event_type":"tool.called","tool":"…"}' },
  ]);
});

test("dismissing keeps what has come since, and needs an admin", async () => {
  const { team, send } = await connect();
  await send(span(1, UNKNOWN_CALL));
  const [seen] = await unreadGroups(team.operator);
  await send(span(2, UNKNOWN_CALL));
  await expect(dismissUnread(await team.person("support"), seen)).rejects.toMatchObject({ status: 403 });
  await dismissUnread(team.operator, seen);
  expect(await unreadGroups(team.operator)).toMatchObject([{ count: 1 }]);
  await dismissUnread(team.operator, seen);
  expect(await unreadGroups(team.operator)).toEqual([]);
});

test("only the twenty latest causes are kept", async () => {
  const { operator } = await newWorkspace();
  for (const name of ["old", "new"]) {
    await importContent(operator, jsonLines(Array.from({ length: 30 }, (_, n) => ({ [`${name}_${n}`]: 1 }))));
  }
  expect((await unreadGroups(operator)).map(({ example }) => example.slice(2, 5))).toEqual(Array(20).fill("new"));
});
