import { selfGrant } from "@/lib/server/features/two-person/kinds/self-grant";
import { requestChange } from "@/lib/server/features/two-person/requests";
import { closeGate } from "@/lib/server/runtime/backup/closed-gate";
import { expect, expectAccessible, openSample, test } from "./fixtures";

const approvalsLink = (page) => page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Approvals" });

test("the sample opens with its own count of approvals, and the account menu leads back by keyboard", async ({
  page,
  team,
  signIn,
}) => {
  const admin = await signIn("admin");
  await openSample(page);
  await expect(approvalsLink(page)).toHaveText("Approvals6 waiting");
  await page.getByRole("link", { name: "order 10492 was refunded twice" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("went through twice");

  const trigger = page.getByRole("button", { name: "Account and workspace" });
  await trigger.press("Enter");
  const menu = page.getByRole("menu");
  await expect(menu).toContainText(admin.email);
  await expect(menu.getByRole("menuitem", { name: "Made-up data" })).toHaveAttribute("aria-current", "true");
  await expectAccessible(page);
  await page.keyboard.type("test");
  await expect(menu.getByRole("menuitem", { name: team.workspace.name })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(trigger).toContainText(team.workspace.name);
  await expect(approvalsLink(page)).toHaveText("Approvals");
});

test("a change that needs a second admin counts as waiting, for admins only", async ({ page, team, signIn }) => {
  const colleague = await team.person("admin");
  await signIn("admin");
  await page.goto("/approvals");
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  const params = { roles: ["finance"], grants: [], groups: [] };
  await requestChange(colleague, selfGrant, { summary: "Give finance", params, reason: "Month end" });
  await expect(page.getByRole("article", { name: "Give finance" })).toBeVisible();
  await expect(approvalsLink(page)).toHaveText("Approvals1 waiting");
  await expect(page.getByText("Nothing is waiting")).toBeHidden();

  await signIn("approver");
  await page.reload();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await expect(approvalsLink(page)).toHaveText("Approvals");
});

test("a closed gate shows to everyone, until an admin follows the banner and opens it", async ({
  page,
  team,
  signIn,
}) => {
  const gap = { backup_at: "2026-07-15T09:00:00.000Z", lost_events: 12, erasure_journal: false, erasures_replayed: 0 };
  await closeGate(team.operator, gap);
  const main = page.getByRole("main");
  for (const role of ["support", "admin"]) {
    await signIn(role);
    await page.goto("/actions");
    await expect(main).toContainText("The gate is closed");
  }
  await main.getByRole("link", { name: "Settings, Gate" }).click();
  await expect(main).toContainText("At least 12 later events");
  await expect(main).toContainText("no erasure journal");
  await expectAccessible(page);

  await page.getByLabel("What did you check?").fill("The provider shows no refund after the backup.");
  await page.getByRole("button", { name: "Open the gate" }).click();
  await expect(main).toContainText("The gate is open");
  await expect(main).not.toContainText("The gate is closed");
});
