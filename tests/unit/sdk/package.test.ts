import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";

const project = mkdtempSync(join(tmpdir(), "deedbook-sdk-user-"));
const installed = join(project, "node_modules/deedbook-sdk");
const run = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: "utf8", stdio: "pipe" }).trim();
const { exports, peerDependencies } = JSON.parse(readFileSync("sdk/package.json", "utf8"));

function lend(name) {
  mkdirSync(join(project, "node_modules", name, ".."), { recursive: true });
  symlinkSync(resolve("node_modules", name), join(project, "node_modules", name));
}

beforeAll(() => {
  mkdirSync(installed, { recursive: true });
  const tarball = run("npm", "pack", "--silent", resolve("sdk"));
  run("tar", "-xzf", tarball, "-C", installed, "--strip-components=1");
});
afterAll(() => rmSync(project, { recursive: true }));

test("the packed SDK loads both ways with no other package, and the two copies share one context", () => {
  const script = `require("deedbook-sdk/testing"); import("deedbook-sdk").then(({ withContext }) =>
    withContext({ job_id: "job_1" }, () => console.log(require("deedbook-sdk").currentContext().job_id)))`;
  expect(run(process.execPath, "-e", script)).toBe("job_1");
});

test("every entry point loads beside its peer", () => {
  Object.keys(peerDependencies).forEach(lend);
  const names = Object.keys(exports).map((path) => join("deedbook-sdk", path));
  const script = `for (const name of ${JSON.stringify(names)})
    import(name).then((esm) => console.log(Object.keys(require(name)).every((key) => key in esm)))`;
  expect(run(process.execPath, "-e", script).split("\n")).toEqual(names.map(() => "true"));
});

test("its types follow a tool's input and output, from ES modules and from CommonJS", () => {
  lend("@types/node");
  const source = `import { guard } from "deedbook-sdk";
    const double = guard("double", async (input: { n: number }) => input.n * 2);
    double({ n: 1 }).then((outcome) => outcome.status === "done" && !outcome.replayed && outcome.output.toFixed());
    // @ts-expect-error
    double({ n: "1" });`;
  for (const name of ["user.mts", "user.cts"]) writeFileSync(join(project, name), source);
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--types", "node"];
  expect(run(resolve("node_modules/.bin/tsc"), ...options, "user.mts", "user.cts")).toBe("");
});
