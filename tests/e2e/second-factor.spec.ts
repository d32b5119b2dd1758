import { URI } from "otpauth";
import { createSignInLink } from "@/lib/server/features/access/links";
import { addUser } from "@/lib/server/features/access/members";
import { withoutWorkspace } from "@/lib/workspace-path";
import { expect, expectAccessible, test } from "./fixtures";

const PASSWORD = "correct horse battery";

test("an admin requires a second factor, sets one up, and needs it with a password and with a link", async ({
  page,
  team,
}) => {
  const email = `ada@${team.workspace.name}.example.com`;
  const at = (path) => page.waitForURL(({ pathname }) => withoutWorkspace(pathname) === path);
  await page.goto((await addUser(team.operator, { email, name: "Ada", roles: ["admin"] })).signInUrl);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await at("/");
  await team.person("approver");
  await page.goto("/settings/members");
  await page.getByRole("button", { name: "Require a second factor" }).click();
  await expect(page.getByRole("dialog")).toContainText("It revokes 1 API token");
  await page.getByRole("button", { name: "Require it" }).click();
  await at("/second-factor");
  await page.goto("/actions");
  await expect(page.getByRole("main")).toContainText(`${team.workspace.name} opens only with a code`);
  expect((await page.request.get(`/w/${team.workspace.name}/live`)).status()).toBe(401);
  await expectAccessible(page);

  await page.getByLabel("Your password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  const app = URI.parse(await page.locator("a[href^=otpauth]").getAttribute("href"));
  await expect(page.getByRole("img", { name: /QR code/ })).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("The code that it shows").fill(app.generate());
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading")).toHaveText("Keep your recovery codes");
  const recovery = (await page.locator("pre").textContent()).split("\n");
  await page.getByRole("link", { name: "I have saved them" }).click();
  await at("/actions");

  await page.context().clearCookies();
  await page.goto("/settings/members");
  await page.getByLabel("E-mail address").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Code")).toBeFocused();
  await page.keyboard.type("12345\n");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("That code is wrong");
  await page.getByLabel("Code").fill(app.generate({ timestamp: Date.now() + 30_000 }));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row", { name: /Ada/ })).toContainText("Second factor");

  await page.context().clearCookies();
  await page.goto(await createSignInLink(team.operator, email));
  await page.getByLabel("Password").fill("another long one");
  await page.getByLabel("Code").fill(recovery[0]);
  await page.keyboard.press("Enter");
  await at("/");
  await page.goto("/settings/account");
  await expect(page.getByRole("main")).toContainText("9 left");
  await expectAccessible(page);
});
