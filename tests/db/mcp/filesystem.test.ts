import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectTo } from "@/cli/mcp/transports";
import { scratchFolder } from "../../support/install";
import { runCli } from "../../support/processes";
import { openShop } from "../sdk/shop";
import { openSession, said, states } from "./rig";

const serverIn = (folder) => [
  process.execPath,
  "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
  folder,
];
const allowed = (tool, more = {}) => ({ tool, kind: tool, review_mode: "sample", target: "input.path", ...more });

async function openFiles(tools) {
  const [shop, folder] = [await openShop({ tools }), realpathSync(scratchFolder())];
  const started = [];
  const connect = () => started[started.push(connectTo(serverIn(folder))()) - 1];
  return { shop, folder, started, ...(await openSession(shop, { connect })) };
}

test("a write into a missing folder fails with its reason each time, and runs once the folder is there", async () => {
  const { shop, folder, call } = await openFiles([allowed("write_file"), allowed("create_directory")]);
  const write = { path: join(folder, "notes/a.txt"), content: "hello" };
  for (const _ of [1, 2]) expect(said(await call("write_file", write))).toMatch(/does not exist|no such file/);
  await call("create_directory", { path: join(folder, "notes") });
  expect((await call("write_file", write)).isError).toBeUndefined();
  expect(readFileSync(write.path, "utf8")).toBe("hello");
  expect(await states(shop)).toEqual(["failed", "failed", "completed", "completed"]);
});

test.each([
  ["failed", ["Could not find exact match"], /^Could not find exact match/],
  ["unknown", undefined, /^Deedbook: unknown/],
])("an edit whose text does not match is %s with the refusals %j", async (state, refusals, told) => {
  const { shop, folder, call } = await openFiles([allowed("edit_file", { refusals })]);
  const path = join(folder, "a.txt");
  writeFileSync(path, "hello");
  const answer = await call("edit_file", { path, edits: [{ oldText: "goodbye", newText: "bye" }] });
  expect([said(answer), await states(shop)]).toEqual([expect.stringMatching(told), [state]]);
});

test("a file that begins with the word Error is read like any other", async () => {
  const { shop, folder, call } = await openFiles([allowed("read_text_file", { kind: "read" })]);
  writeFileSync(join(folder, "log.txt"), "Error: disk full");
  const { isError } = await call("read_text_file", { path: join(folder, "log.txt") });
  expect([isError, await states(shop)]).toEqual([undefined, ["completed"]]);
});

test("the server is started again after it is killed", async () => {
  const { folder, call, started } = await openFiles([allowed("write_file")]);
  process.kill(started[0].pid, "SIGKILL");
  await expect.poll(() => started[0].pid).toBeNull();
  await call("write_file", { path: join(folder, "a.txt"), content: "hello" });
  expect(readFileSync(join(folder, "a.txt"), "utf8")).toBe("hello");
});

test("the catalogue is drafted from the server's list before any call, and the approver reads the path", async () => {
  const { shop, folder, call } = await openFiles([allowed("create_directory")]);
  const { json } = await runCli([
    "tools",
    "suggest",
    "--json",
    "--workspace",
    shop.workspace.name,
    "--",
    ...serverIn(folder),
  ]);
  const names = (mode) => json.tools.filter(({ review_mode }) => review_mode === mode).map(({ tool }) => tool);
  expect(names("pre_approval")).toEqual(["write_file", "edit_file", "move_file"]);
  expect(json.tools.find(({ tool }) => tool === "directory_tree")).toMatchObject({ kind: "read" });
  expect(json.added).not.toContain("create_directory");

  await shop.apply(json.tools);
  const [path, destination] = [join(folder, "a.txt"), join(folder, "b.txt")];
  writeFileSync(path, "hello");
  expect(said(await call("read_text_file", { path }))).toBe("hello");
  await call("write_file", { path, content: "bye" });
  await call("move_file", { source: path, destination });
  expect((await shop.waiting()).map(({ consequence }) => consequence).sort()).toEqual([
    `Move file ${path} to ${destination}`,
    `Write file ${path}`,
  ]);
});
