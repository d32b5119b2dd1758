import { expect, test } from "vitest";
import { openTestInstall } from "../../support/install";
import { runCli, startApi } from "../../support/server";

await openTestInstall();
const api = await startApi();

const run = (line: string) => runCli([...line.split(" "), "--json"]);
const statusOf = async (bearer: string) => (await api.get(bearer, "/actions")).status;

test("what another process makes, revokes and disables holds on the server's next request", async () => {
  expect((await run("workspace add shop")).code).toBe(0);
  const { key, id } = (await run("key create --can read --workspace shop")).json;
  expect(await statusOf(key)).toBe(200);
  await run(`key revoke ${id} --workspace shop`);
  expect(await statusOf(key)).toBe(401);

  const added = await run("user add dana@example.com --role approver,finance --grant contact --workspace shop");
  expect(added.json.sign_in_url).toMatch(/^http.*\/welcome\/dbl_/);
  const { token } = (await run("token create dana@example.com --workspace shop")).json;
  expect(await statusOf(token)).toBe(200);
  expect((await run("user disable dana@example.com --everywhere")).json).toEqual({
    disabled_in: ["shop"],
    still_in: [],
  });
  expect(await statusOf(token)).toBe(401);
});

test("a wrong role exits with 1 and names the right ones", async () => {
  const { code, stdout, stderr } = await run("user add eli@example.com --role boss");
  expect(code).toBe(1);
  expect(stdout + stderr).toContain("support, approver, finance, auditor, admin");
});
