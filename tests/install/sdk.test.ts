import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "@/lib/package-root";
import { AppNode } from "../support/node";
import { pack, projectWith, succeed } from "./projects";

const AGENT = `
let runs = 0;
const refund = guard({ tool: "payments", operation: "create_refund" }, async (input: { amount: number }) => ({ id: "rf_" + ++runs, amount: input.amount }));
const input = { payment_id: "pay_" + process.argv[2], order_id: "1", amount: 500, currency: "USD" };
const call = () => refund(input, { action_id: process.argv[2] });
call().then(call).then((outcome) => console.log(JSON.stringify({ outcome, runs })));
// @ts-expect-error The types are real, and not any.
() => refund({ amount: "five" });
`;

test("the packed SDK guards a call from ESM and from CommonJS, with types", async () => {
  const cwd = await projectWith(await pack(join(packageRoot, "sdk")), "@types/node@20");
  expect(["next", "postgres"].filter((name) => existsSync(join(cwd, "node_modules", name)))).toEqual([]);

  writeFileSync(join(cwd, "agent.mts"), `import { guard } from "deedbook-sdk";${AGENT}`);
  writeFileSync(join(cwd, "agent.cts"), `import { guard } from "deedbook-sdk";${AGENT}`);
  const flags = ["--strict", "--module", "node16", "--target", "es2022", "--types", "node"];
  await succeed([join(packageRoot, "node_modules/.bin/tsc"), ...flags, "agent.mts", "agent.cts"], {}, { cwd });
  expect(readFileSync(join(cwd, "agent.cjs"), "utf8")).toContain('require("deedbook-sdk")');

  const bin = [process.execPath, join(packageRoot, "bin/deedbook.js")];
  const node = new AppNode({ DEEDBOOK_HOME: join(cwd, "home"), DATABASE_URL: "" }, [...bin, "serve"]);
  onTestFinished(() => node.stop());
  await node.start();
  await succeed([...bin, "tools", "apply", "tests/fixtures/cases/tools.json"], node.env);
  const created = await succeed(
    [...bin, "key", "create", "--can", "gate,record", "--scopes", "refunds:write", "--json"],
    node.env,
  );
  const env = { DEEDBOOK_URL: node.url, DEEDBOOK_KEY: JSON.parse(created).key, DEEDBOOK_SPOOL: join(cwd, "spool") };

  for (const program of ["agent.mjs", "agent.cjs"]) {
    const printed = await succeed([process.execPath, program, program], env, { cwd });
    expect(JSON.parse(printed)).toMatchObject({
      runs: 1,
      outcome: { status: "done", replayed: true, reference: "rf_1" },
    });
  }
});
