import { runCli } from "../support/processes";
import { expect, test } from "./fixtures";

test("the link of each drill opens its trace, for an admin of the workspace that ran it", async ({
  page,
  team,
  signIn,
}) => {
  test.slow();
  await signIn("admin");
  const { json } = await runCli(["drill", "--json", "--workspace", team.workspace.name]);
  const { workspace, drills } = json;
  expect(drills).toHaveLength(18);
  for (const { url, title } of drills) {
    expect((await page.goto(url)).status(), title).toBe(200);
    await expect(page.getByRole("heading", { name: "What happened" }), title).toBeVisible();
    await expect(page.getByRole("banner")).toContainText(workspace);
  }
});
