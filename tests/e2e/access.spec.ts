import { links } from "@/lib/links";
import { propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { addUser, disableMember } from "@/lib/server/features/access/members";
import { TRIES } from "@/lib/server/features/access/rate-limit";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { newWorkspace } from "../support/people";
import { at, expect, expectAccessible, open, test } from "./fixtures";

const PASSWORD = "correct horse battery";

async function typePassword(page, email, password = PASSWORD) {
  await page.getByLabel("E-mail address").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
}

test("an admin invites an approver, whom a link then brings to the right card in the right workspace", async ({
  page,
  browser,
  team,
  signIn,
}) => {
  const email = `dana@${team.workspace.name}.example.com`;
  await signIn("admin");
  await page.goto("/settings");
  await page.getByRole("button", { name: "Add a member" }).click();
  await page.getByLabel("E-mail address").fill(email);
  await page.getByRole("button", { name: "Add and make a link" }).click();
  await expect(page.getByRole("dialog")).toContainText("Choose at least one role");
  await page.getByRole("checkbox", { name: /^Approver/ }).check();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Add and make a link" }).click();
  const link = await page.getByText("/welcome/").textContent();

  const dana = await browser.newContext().then((context) => context.newPage());
  await dana.goto(link);
  await expectAccessible(dana);
  await dana.getByLabel("Password").fill(PASSWORD);
  await dana.keyboard.press("Enter");
  await dana.waitForURL(at("/"));
  await dana.goto(link);
  await expect(dana.getByRole("heading")).toHaveText("This link no longer works");

  const other = await newWorkspace();
  await dana.goto((await addUser(other.operator, { email, roles: ["approver"] })).signInUrl);
  await dana.getByLabel("Password").fill(PASSWORD);
  await dana.keyboard.press("Enter");
  await dana.waitForURL(at("/"));
  await dana.context().clearCookies();
  await propose(await other.key(), { action_id: "act_1", tool: "launch_rocket", input: {} });
  await dana.goto(`/approvals?action=act_1&workspace=${other.workspace.name}`);
  await expectAccessible(dana);
  await typePassword(dana, email);
  await dana.waitForURL(`/w/${other.workspace.name}/approvals?action=act_1`);
  await expect(dana.getByRole("main")).toContainText("launch_rocket");

  for (const { operator } of [team, other]) await disableMember(operator, email);
  await dana.reload();
  await expect(dana.getByRole("heading")).toHaveText("Sign in");
});

test("wrong passwords are refused, and then slowed", async ({ page, team }) => {
  const { email } = await team.person("support");
  await page.goto("/sign-in");
  for (let tries = 0; tries < TRIES.pair; tries++) {
    await Promise.all([page.waitForResponse("**/callback/password"), typePassword(page, email, "a wrong guess")]);
    await expect(page.getByRole("main").getByRole("alert")).toContainText("do not match");
  }
  await typePassword(page, email);
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Too many failed tries");
});

test("signing out ends the session on the server, not only in the browser", async ({ page, context, signIn }) => {
  const { email } = await signIn("support");
  await page.goto("/settings/account");
  await expectAccessible(page);
  const cookies = await context.cookies();
  await page.getByRole("banner").locator("[aria-haspopup=menu]").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await page.waitForURL("/sign-in");
  await context.addCookies(cookies);
  await page.goto("/settings/account");
  await expect(page.getByRole("heading")).toHaveText("Sign in");
  await expect(page.getByText(email)).toHaveCount(0);
});

test("a key is shown once, works, and stops when it is revoked", async ({ page, request, signIn }) => {
  await signIn("admin");
  await page.goto("/settings/keys");
  await page.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill("Refund bot");
  await page.getByRole("button", { name: "Make key" }).click();
  const key = await page.getByText(/^dbk_/).textContent();
  const status = async () =>
    (await request.get("/api/v1/client-config", { headers: { authorization: `Bearer ${key}` } })).status();
  expect(await status()).toBe(200);
  await page.getByRole("button", { name: "Done" }).click();
  await expect(page.getByText(key)).toHaveCount(0);

  await page.getByRole("button", { name: "Revoke Refund bot" }).click();
  await page.getByRole("button", { name: "Revoke key" }).click();
  await expect(page.getByRole("row", { name: /Refund bot/ })).toContainText("Revoked");
  expect(await status()).toBe(401);
  await expectAccessible(page);
});

test("grants uncover what is masked, for a reason", async ({ page, team, signIn }) => {
  const input = { email: "mia@example.com", date_of_birth: "1990-02-03" };
  await recordEvents(team.operator, [
    { event_type: "action.proposed", trace_id: "t1", action_id: "a1", tool: "ship", input },
  ]);
  await signIn(["contact", "evidence"]);
  await page.goto("/traces/t1");
  expect(await page.content()).not.toContain(input.email);

  for (const [verb, showsBirthDate] of [
    ["Show contact details", false],
    ["Open evidence", true],
  ]) {
    await page.getByRole("button", { name: verb }).click();
    await page.getByLabel("Reason").fill("Ticket 7");
    await page.keyboard.press("Enter");
    const sheet = page.getByRole("dialog");
    await expect(sheet).toContainText(input.email);
    expect((await sheet.textContent()).includes(input.date_of_birth)).toBe(showsBirthDate);
    await expectAccessible(page);
    await page.keyboard.press("Escape");
  }
  await expect(page.getByText(input.email)).toHaveCount(0);
});

test("the approval card runs no injected script, and cannot be framed", async ({ page, signIn }) => {
  await signIn("approver");
  const violations = [];
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && violations.push(message.text()));
  const response = await page.goto("/approvals");
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  expect(violations).toEqual([]);
  expect(response.headers()).toMatchObject({ "x-frame-options": "DENY" });

  await page.evaluate(() =>
    document.body.insertAdjacentHTML(
      "beforeend",
      `<img src="data:," onerror="window.ran = true"><iframe src="/approvals"></iframe>`,
    ),
  );
  await expect.poll(() => violations.join()).toMatch(/inline event handler/);
  await expect.poll(() => violations.join()).toMatch(/frame-ancestors/);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});

test("the evidence of a read opens too", async ({ page, team, signIn }) => {
  await applyCatalogue(team.operator, { tools: [{ tool: "customers", kind: "read", review_mode: "sample" }] });
  const read = { trace_id: "t1", action_id: "a1", tool: "customers", input: {}, output: { email: "mia@example.com" } };
  await recordEvents(team.operator, [{ event_type: "tool.attempt.finished", result: "succeeded", ...read }]);
  await signIn("evidence");
  await open(page, links.action("a1"));
  await page.getByRole("button", { name: "Open evidence" }).click();
  await page.getByLabel("Reason").fill("Ticket 7");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toContainText("mia@example.com");
});
