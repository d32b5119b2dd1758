import * as gate from "@/lib/server/core/gate";
import { authenticate } from "@/lib/server/features/access/authenticate";
import { changeAccess } from "@/lib/server/features/two-person/kinds/self-grant";
import { expect, open, test } from "./fixtures";

const alertIn = (scope) => scope.getByRole("alert");

test("a lost connection shows in the form and in view, and the same text is then sent", async ({
  page,
  context,
  signIn,
}) => {
  await page.setViewportSize({ width: 1366, height: 420 });
  await signIn("admin");
  await page.goto("/settings/members");
  await page.getByRole("button", { name: "Add a member" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("checkbox", { name: /^Support/ }).check();
  await dialog.getByLabel("E-mail address").fill("offline@example.com");
  await context.setOffline(true);
  await page.keyboard.press("Enter");
  await expect(alertIn(dialog)).toContainText("You are offline");
  await expect(alertIn(dialog)).toBeInViewport({ ratio: 1 });

  await context.setOffline(false);
  await page.keyboard.press("Enter");
  await expect(dialog).toContainText("/welcome/");
});

test("a refused destination says why in view on a small laptop, and keeps its fields", async ({ page, signIn }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await signIn("admin");
  await open(page, "/settings/notifications");
  await page.getByRole("button", { name: "Add a destination" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name", { exact: true }).fill("Desk");
  await dialog.getByLabel("Region", { exact: true }).fill("eu");
  await dialog.getByLabel("URL").fill("ftp://127.0.0.1/hook");
  await page.keyboard.press("Enter");
  await expect(alertIn(dialog)).toContainText("https");
  await expect(alertIn(dialog)).toBeInViewport({ ratio: 1 });
  await expect(dialog.getByLabel("Name", { exact: true })).toHaveValue("Desk");
});

test("a click beside a dialog discards neither typed text nor a new key", async ({ page, signIn }) => {
  await signIn("admin");
  await page.goto("/settings/keys");
  await page.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill("Refund bot");
  await page.mouse.click(5, 400);
  await page.getByRole("button", { name: "Make key" }).click();
  await expect(page.getByText(/^dbk_/)).toBeVisible();
  await page.mouse.click(5, 400);
  await page.getByRole("button", { name: "Done" }).click();
  await expect(page.getByRole("row", { name: /Refund bot/ })).toBeVisible();
});

test("a sign-out that fails says so", async ({ page, context, signIn }) => {
  await signIn("support");
  await page.goto("/settings/account");
  await page.getByRole("banner").locator("[aria-haspopup=menu]").click();
  await context.setOffline(true);
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(alertIn(page.getByRole("menu"))).toContainText("You are still signed in");
  await context.setOffline(false);
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await page.waitForURL("/sign-in");
});

test("a live page holds still under a form that is being filled in", async ({ page, team, signIn }) => {
  const { action_id, input_hash } = await gate.propose(await team.key(), { tool: "launch_rocket", input: {} });
  await signIn("approver");
  await page.goto("/approvals");
  await page.waitForURL(/action=/);
  await page.getByRole("button", { name: /^Deny/ }).first().click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Reason").fill("Not on a Friday");
  await gate.decide(await team.person("approver"), action_id, {
    decision: "denied",
    input_hash,
    reason_category: "other",
    reason: "No",
  });
  await expect(page.getByText(/\d+ new events?/)).toBeVisible();
  await expect(dialog.getByLabel("Reason")).toHaveValue("Not on a Friday");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("article", { name: "The open request" })).toContainText("Denied");
});

test("a sign-in with the network cut stays on its page, with what was typed", async ({ page, context, team }) => {
  const { email } = await team.person("support");
  await page.goto("/sign-in");
  await page.getByLabel("E-mail address").fill(email);
  await page.getByLabel("Password").fill("a wrong guess");
  await page.keyboard.press("Enter");
  await expect(alertIn(page.getByRole("main"))).toContainText("do not match");
  await context.setOffline(true);
  await page.keyboard.press("Enter");
  await expect(alertIn(page.getByRole("main"))).toContainText("You are offline");
  await expect(page.getByLabel("E-mail address")).toHaveValue(email);
});

test("a stale form names who moved it, and then takes in their change beside its own", async ({
  page,
  team,
  signIn,
}) => {
  const [ravi, dana] = [
    await team.person("admin", { name: "Ravi" }),
    await team.person(["approver", "finance", "evidence"]),
  ];
  await signIn("admin");
  await page.goto("/settings/members");
  await page.getByRole("button", { name: `Manage ${dana.email}` }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Approver groups").fill("night");
  await changeAccess(ravi, { email: dana.email, roles: ["approver"] });
  await page.keyboard.press("Enter");
  await expect(alertIn(dialog)).toContainText(`${dana.email} now has approver.Changed by Ravi, just now.`);
  await dialog.getByRole("button", { name: "Show the latest" }).click();
  await expect(dialog.getByRole("checkbox", { name: /^Finance/ })).not.toBeChecked();
  await dialog.getByRole("button", { name: "Save access" }).click();
  await expect(dialog).toBeHidden();
  expect(await authenticate(dana.token)).toMatchObject({ holds: ["approver"], groups: ["night"] });
});
