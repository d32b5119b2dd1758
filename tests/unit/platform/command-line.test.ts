import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { argumentsFor, usageOf } from "@/cli/arguments";
import { MODULES } from "@/cli/modules";
import { printable } from "@/cli/terminal";
import { runCli } from "../../support/processes";

const command = {
  name: "file send",
  args: "FILE…",
  options: { to: { value: "NAME", required: true, help: "" }, "dry-run": { help: "" } },
};

test("options may stand anywhere", () => {
  expect(argumentsFor(command, ["--workspace", "shop", "file", "send", "a", "--to=b", "c"])).toMatchObject({
    workspace: "shop",
    args: ["a", "c"],
    options: { to: "b", "dry-run": false },
  });
});

test("what follows -- is passed on untouched", () => {
  const proxy = { name: "mcp", args: "-- COMMAND…" };
  expect(argumentsFor(proxy, ["mcp", "--", "node", "--json", "-x"]).args).toEqual(["node", "--json", "-x"]);
});

test.each([
  [["--to", "b"], "FILE is missing"],
  [["a"], "--to NAME is missing"],
  [["a", "--to", "b", "--dryrun"], "Unknown option '--dryrun'"],
])("%j is a usage error", (argv, message) => {
  expect(() => argumentsFor(command, ["file", "send", ...argv])).toThrow(message);
});

test("text from the log cannot control the terminal", () => {
  expect(printable("a\x1b]0;title\x07\r\u009b2J\n\tb")).toBe("a�]0;title���2J\n\tb");
});

test("wrong usage exits with 2, and help with 0", async () => {
  const [unknown, extra, help] = await Promise.all([
    runCli(["nope"]),
    runCli(["rebuild", "now", "--json"]),
    runCli(["--help"]),
  ]);
  expect(unknown).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("no command 'nope'") });
  expect(extra).toMatchObject({ code: 2, json: { error: { code: "usage" } } });
  expect(help).toMatchObject({ code: 0, stdout: expect.stringContaining("reconcile") });
});

test("the manual gives every command as it really is", async () => {
  const manual = readFileSync("docs/cli.md", "utf8");
  for (const [word, [, load]] of Object.entries(MODULES)) {
    const { commands } = await load();
    expect(commands, word).not.toEqual([]);
    for (const one of commands) expect.soft(manual.includes(`\`${usageOf(one)}\``), usageOf(one)).toBe(true);
  }
});
