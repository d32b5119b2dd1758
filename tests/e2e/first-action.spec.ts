import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AppNode } from "../support/node";
import { freePort, start } from "../support/processes";
import { at, expect, test } from "./fixtures";

const [, commands, address, lastWords] = /## A first action.*?```sh\n(.*?)```.*?<(http.*?)>.*?prints `(.*?)`/s.exec(
  readFileSync("README.md", "utf8"),
);

test("the README's first action needs only the first account", async ({ page }) => {
  test.slow();
  const home = mkdtempSync(join(tmpdir(), "deedbook-test-"));
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { DEEDBOOK_HOME: home, PORT: new URL(url).port, DEEDBOOK_PUBLIC_URL: url };
  const node = await new AppNode(env).start();
  try {
    await page.goto(/http\S+\/welcome\/\w+/.exec(node.process.output.stdout)[0]);
    await page.getByLabel("E-mail address").fill("ada@example.com");
    await page.getByLabel("Password").fill("correct horse battery");
    await page.getByRole("button", { name: "Create account" }).click();
    await page.waitForURL(at("/"));

    const agent = start(["sh", "-ec", commands], { ...env, DEEDBOOK_URL: url, DEEDBOOK_SPOOL: join(home, "spool") });
    await page.goto(url + new URL(address).pathname);
    await page.getByRole("button", { name: /^Approve/ }).click({ timeout: 90_000 });
    await page.getByRole("dialog").getByRole("button", { name: "Approve $48.00 refund" }).click();
    expect(await agent.done).toMatchObject({ code: 0, stdout: expect.stringContaining(lastWords) });
  } finally {
    await node.stop();
    rmSync(home, { recursive: true, force: true });
  }
});
