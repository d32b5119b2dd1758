import { expect, test } from "vitest";
import { openGround } from "@/cli/drills/ground";
import { runDrill } from "@/cli/drills/run";
import { ensureDefaultWorkspace } from "@/lib/server/core/workspaces";
import { firstUserLink } from "@/lib/server/features/access/first-user";
import { addUser } from "@/lib/server/features/access/members";
import { workspacesOf } from "@/lib/server/features/access/roster";
import { operator } from "@/lib/server/platform/caller";
import { openTestInstall } from "../../support/install";
import { runCli } from "../../support/server";

await openTestInstall();
const home = operator(await ensureDefaultWorkspace());

test("all eighteen drills pass, and leave the first sign-in link usable", async () => {
  const { code, json } = await runCli(["drill", "--json"]);
  expect(json.drills.filter(({ passed }) => !passed)).toEqual([]);
  expect([code, json.passed]).toEqual([0, 18]);
  expect(json.drills[0].url).toContain(`/w/deedbook-drills/traces/${json.drills[0].trace_id}`);
  expect(await firstUserLink()).toBeDefined();
}, 180_000);

test("a later run lets the admins in, and fails a drill whose refund goes round the gate", async () => {
  await addUser(home, { email: "admin@example.com", roles: ["admin"] });
  const ground = await openGround(home);
  async function play({ refund, input, provider }) {
    await refund(input);
    const headers = { authorization: `Bearer ${provider.apiKey}` };
    await fetch(`${provider.url}/v1/refunds`, { method: "POST", headers, body: "charge=ch_1&amount=1200" });
  }
  const result = await runDrill(ground, { title: "Ungated", refunds: 1, play }, 1);
  await ground.close();
  expect(result).toMatchObject({ passed: false, problem: "Refunds in the provider's books: expected 1, but got 2." });
  expect((await workspacesOf("admin@example.com")).map(({ name }) => name)).toContain("deedbook-drills");
});
