import { chownSync, cpSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, expect as expectOnPage } from "@playwright/test";
import { expect, onTestFinished, test } from "vitest";
import { isRoot } from "@/db/cluster/packages";
import { packageRoot } from "@/lib/package-root";
import { findBrowser } from "@/scripts/browser";
import { call, refund } from "../soak/load";
import { AppNode } from "../support/node";
import { pack, projectWith, succeed } from "./projects";

const NOBODY = { uid: 65534, gid: 65534 };

async function openAsFirstUser(link: string) {
  const browser = await chromium.launch({ executablePath: findBrowser() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(link);
  await page.getByLabel("E-mail address").fill("admin@example.com");
  await page.getByLabel("Password").fill("a long enough password");
  await page.getByRole("button", { name: "Create account" }).click();
  await page.waitForURL((url) => url.pathname === "/w/default");
  return page;
}

/** Records, approves and explains, with nothing but the installed package. */
async function runMainJob(cwd: string, account?: typeof NOBODY) {
  const bin = [process.execPath, join(cwd, "node_modules/.bin/deedbook")];
  const user = join(cwd, "user");
  mkdirSync(user);
  if (account) chownSync(user, account.uid, account.gid);
  cpSync(join(packageRoot, "tests/fixtures/cases"), join(cwd, "cases"), { recursive: true });
  const env = { HOME: user, XDG_DATA_HOME: "", DEEDBOOK_HOME: "", DATABASE_URL: "", DEEDBOOK_BUILD_DIR: "" };
  const options = { cwd, ...account };
  const deedbook = async (...args: string[]) => JSON.parse(await succeed([...bin, ...args, "--json"], env, options));

  const node = new AppNode(env, [...bin, "serve", "--json"], options);
  onTestFinished(() => node.stop());
  await node.start();
  const page = await openAsFirstUser(JSON.parse(node.process.output.stdout).sign_in_url);

  await deedbook("tools", "apply", "cases/tools.json");
  expect(await deedbook("import", "cases/stories.jsonl")).toMatchObject({ duplicates: 0, rejected: [] });
  await page.goto(`${node.url}/traces/tr_double-refund`);
  await expectOnPage(page.getByRole("main")).toContainText("rf_double-refund_2");

  const { key } = await deedbook("key", "create", "--can", "gate", "--scopes", "refunds:write");
  const { token } = await deedbook("token", "create", "admin@example.com");
  const request = refund("first", 4800);
  const { input_hash } = (await call(node, key, "/actions", request)).body;
  await call(node, token, "/actions/first/decision", { decision: "approved", input_hash });
  const { attempt_id } = (await call(node, key, "/actions/first/attempts", { input: request.input })).body;
  const finish = { result: "succeeded", external_reference: "rf_first" };
  expect((await call(node, key, `/actions/first/attempts/${attempt_id}/finish`, finish)).body.state).toBe("completed");
  expect(JSON.stringify(await deedbook("explain", "rf_first"))).toContain("$48.00");

  const { code, stderr } = await node.stop();
  expect(stderr).not.toContain('"level":"error"');
  expect(code).toBe(0);
  await deedbook("verify");
  expect(existsSync(join(cwd, "node_modules/deedbook/cli"))).toBe(false);
}

test("the packed server runs the main job, as an ordinary user", async () => {
  await runMainJob(await projectWith(await pack(packageRoot)), isRoot ? NOBODY : undefined);
});

test("the last commit, installed from a git URL, runs the main job", async () => {
  await runMainJob(await projectWith(`git+${pathToFileURL(packageRoot)}`));
});
