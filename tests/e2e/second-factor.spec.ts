import { URI } from "otpauth";
import { createSignInLink } from "@/lib/server/features/access/links";
import { addUser } from "@/lib/server/features/access/members";
import { expect, expectAccessible, test } from "./fixtures";

const PASSWORD = "correct horse battery";
const shot = async (page, name) => { if (!process.env.SHOTS) return;
  for (const [tag, scheme, width] of [["l","light",1100],["d","dark",375]]) { await page.emulateMedia({colorScheme: scheme}); await page.setViewportSize({width, height: 760}); await page.waitForTimeout(300); await page.screenshot({path: `/tmp/access-stage/shots/${name}-${tag}.png`}); }
  await page.setViewportSize({width:1100,height:760}); };

test("an admin requires a second factor, sets one up, and needs it with a password and with a link", async ({
  page,
  team,
}) => {
  const email = `ada@${team.workspace.name}.example.com`;
  const at = (path) => page.waitForURL(({ pathname }) => pathname === path);
  await page.goto((await addUser(team.operator, { email, name: "Ada", roles: ["admin"] })).signInUrl);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await at("/");
  await team.person("approver");
  await page.goto("/settings/members");
  await page.getByRole("button", { name: "Require a second factor" }).click();
  await expect(page.getByRole("dialog")).toContainText("It revokes 1 API token");
  await shot(page, "1");
  await page.getByRole("button", { name: "Require it" }).click();
  await at("/second-factor");
  await page.goto("/actions");
  await expect(page.getByRole("main")).toContainText(`${team.workspace.name} opens only with a code`);
  expect((await page.request.get("/live")).status()).toBe(401);
  await expectAccessible(page);
  await shot(page, "2");

  await page.getByLabel("Your password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  const app = URI.parse(await page.locator("a[href^=otpauth]").getAttribute("href"));
  await expect(page.getByRole("img", { name: /QR code/ })).toBeVisible();
  await expectAccessible(page);
  await shot(page, "3");
  await page.getByLabel("The code that it shows").fill(app.generate());
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading")).toHaveText("Keep your recovery codes");
  const recovery = (await page.locator("pre").textContent()).split("\n");
  await shot(page, "4");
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
  await shot(page, "5");
  await page.getByLabel("Code").fill(app.generate({ timestamp: Date.now() + 30_000 }));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row", { name: /Ada/ })).toContainText("Second factor");
  await shot(page, "6");

  await page.context().clearCookies();
  await page.goto(await createSignInLink(team.operator, email));
  await page.getByLabel("Password").fill("another long one");
  await page.getByLabel("Code").fill(recovery[0]);
  await page.keyboard.press("Enter");
  await at("/");
  await page.goto("/settings/account");
  await expect(page.getByRole("main")).toContainText("9 left");
  await expectAccessible(page);
  await page.getByText("9 left").scrollIntoViewIfNeeded(); await shot(page, "7");
});
