import { closeGate } from "@/lib/server/backup/closed-gate";
import { expect, expectAccessible, test } from "./fixtures";

test("after a restore, an admin reads what was lost and opens the gate", async ({ page, team, signIn }) => {
  const gap = { backup_at: "2026-07-15T09:00:00.000Z", lost_events: 12, erasure_journal: false, erasures_replayed: 0 };
  await closeGate(team.operator, gap);
  await signIn("admin");
  await page.goto("/settings/gate");
  const main = page.getByRole("main");
  await expect(main).toContainText("The gate is closed");
  await expect(main).toContainText("At least 12 later events");
  await expect(main).toContainText("no erasure journal");
  await expectAccessible(page);

  await page.getByLabel("What did you check?").fill("The provider shows no refund after the backup.");
  await page.getByRole("button", { name: "Open the gate" }).click();
  await expect(main).toContainText("The gate is open");
});
