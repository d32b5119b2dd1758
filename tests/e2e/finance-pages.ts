import { readFileSync } from "node:fs";
import { expect } from "./fixtures";

export async function upload(page, content, { account = undefined, ...period } = {}) {
  await page.goto("/finance", { waitUntil: "load" });
  await page
    .getByLabel("Statement", { exact: true })
    .setInputFiles({ name: "statement.csv", mimeType: "text/csv", buffer: Buffer.from(content) });
  if (account) await page.getByLabel("Provider account").selectOption(account);
  for (const [label, day] of Object.entries(period)) await page.getByLabel(label, { exact: true }).fill(day);
  await page.getByRole("button", { name: "Show a dry run" }).click();
}

export const counts = (page) => page.getByRole("region", { name: "Result" }).locator("tbody td:first-of-type");

export async function applyRun(page) {
  await page.getByRole("button", { name: "Apply to the log" }).click();
  await expect(page.getByRole("button", { name: "Match again" })).toBeVisible();
}

export async function exported(page, name = "Export CSV") {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  return readFileSync(await download.path(), "utf8");
}

/** Opens a dialog that asks for a reason, checks what it says would follow, and takes the step. */
export async function withReason(page, button, verb, consequence = "") {
  await page.getByRole("button", { name: button, exact: true }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(consequence);
  await dialog.getByLabel("Reason").fill("Checked with the provider.");
  await dialog.getByRole("button", { name: verb }).click();
  await expect(dialog).toHaveCount(0);
}
