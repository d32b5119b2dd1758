import { propose } from "@/lib/server/core/gate";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { caseJson } from "../support/cases";
import { expect, expectAccessible, open, test } from "./fixtures";
import { newSlackApp } from "./slack-app";

test("an admin sets up Slack, links their account, and approves there", async ({ page, team, signIn }) => {
  const { tokens, ask } = newSlackApp();
  const dana = await signIn(["admin", "approver"], { name: "Dana" });
  await open(page, "/settings/slack");
  await expect(page.getByText('"socket_mode_enabled": true')).toBeVisible();
  await page.getByLabel("App token").fill(tokens.appToken);
  await page.getByLabel("Bot token").fill("xoxb-0123456789");
  await page.getByRole("button", { name: "Connect" }).click();
  await expect(page.locator("form [role=alert]")).toContainText("Slack does not accept the token");
  await page.getByLabel("Bot token").fill(tokens.botToken);
  await page.getByRole("button", { name: "Connect" }).click();
  await expect(page.getByText("Listening for clicks")).toBeVisible();

  await page.getByRole("button", { name: "Add a channel" }).click();
  await page.getByLabel("Slack channel").fill("#approvals");
  await page.getByLabel("Name", { exact: true }).fill("Refund desk");
  await page.getByLabel("Region", { exact: true }).fill("eu");
  await page.getByRole("button", { name: "Add channel" }).click();
  await page.getByRole("button", { name: "Send a test" }).click();
  await expect(page.getByText("The test message was accepted.")).toBeVisible();
  await page.getByLabel("The most that may be decided").fill("100 usd");
  await page.getByRole("button", { name: "Save cap" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();

  await applyCatalogue(team.operator, caseJson("tools.json"));
  const input = { payment_id: "pay_1", amount: 4800, currency: "USD" };
  const agent = await team.key(undefined, ["refunds:write"]);
  await propose(agent, { tool: "payments", operation: "create_refund", action_id: "act_1", input });
  const newest = async () => (await ask("posted")).at(-1);
  await expect.poll(async () => (await newest()).words).toContain("Approval needed");
  const message = await newest();

  const linking = await ask("click", "UDANA", message, "Approve");
  await open(page, /<(http[^|]+)\|Get a code>/.exec(linking.words)[1]);
  await page.getByRole("button", { name: "Get a link code" }).click();
  const code = await page.locator("#slack pre").textContent();
  await ask("submit", linking, { email: dana.email, code });
  await expect(page.getByText("Linked to @udana")).toBeVisible();

  await ask("submit", await ask("click", "UDANA", message, "Approve"), { reason: "Parcel lost" });
  await expect.poll(async () => (await newest()).words).toContain("Approved by Dana");
  await page.goto("/traces/act_1");
  await expect(page.getByText("Dana approved it in Slack").first()).toBeVisible();

  await open(page, "/settings/slack");
  await expectAccessible(page);
  expect(await page.content()).not.toMatch(new RegExp(`${tokens.appToken}|${tokens.botToken}`));
  await page.getByRole("button", { name: `Unlink ${dana.email}` }).click();
  await expect(page.getByText("Nobody is linked yet")).toBeVisible();
  await page.goto("/audit");
  await expect(page.getByText("Capped decisions in Slack at $100.00")).toBeVisible();
  await expect(page.getByText("from the Slack user UDANA")).toBeVisible();
});
