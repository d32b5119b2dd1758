import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { reconcileFile } from "@/lib/server/features/finance/reconcile";
import { config } from "@/lib/server/platform/config";
import { caseJson, caseLines, casePath } from "../support/cases";
import { newWorkspace } from "../support/people";
import { expect, expectAccessible, test } from "./fixtures";

test.beforeEach(async ({ team }) => {
  await applyCatalogue(team.operator, caseJson("tools.json"));
  await recordEvents(team.operator, caseLines("month.jsonl"));
});

async function upload(page, content, period = {}) {
  await page.goto("/finance", { waitUntil: "load" });
  await page
    .getByLabel("Statement", { exact: true })
    .setInputFiles({ name: "statement.csv", mimeType: "text/csv", buffer: Buffer.from(content) });
  for (const [label, day] of Object.entries(period)) await page.getByLabel(label, { exact: true }).fill(day);
  await page.getByRole("button", { name: "Show a dry run" }).click();
}

const counts = (page) => page.getByRole("region", { name: "Result" }).locator("tbody td:first-of-type");

async function applyRun(page) {
  await page.getByRole("button", { name: "Apply to the log" }).click();
  await expect(page.getByRole("button", { name: "Match again" })).toBeVisible();
}

async function exported(page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Export CSV" }).click(),
  ]);
  return readFileSync(await download.path(), "utf8");
}

test("from an upload to a closed case and the month's report", async ({ page, signIn }) => {
  await signIn("finance");
  await upload(page, readFileSync(casePath("month.csv")), { From: "2026-07-01", To: "2026-07-31" });
  await expect(page.getByText("This is a dry run")).toBeVisible();
  await expect(counts(page)).toHaveText(["6", "2", "1", "1", "1"]);
  await expect(page.getByRole("row", { name: /The whole file/ })).toHaveText(/11-\$324\.75/);
  expect(readdirSync(join(config().home, "uploads"))).toEqual([]);
  await applyRun(page);
  await expect(counts(page)).toHaveText(["6", "2", "1", "1", "1"]);
  expect(await exported(page)).toContain('"amount_differs",6,"rf_larger_1"');
  await expectAccessible(page);

  await page
    .getByRole("row", { name: /rf_retried_1/ })
    .getByRole("link", { name: "The case" })
    .click();
  await expect(page.getByRole("heading", { name: "Duplicate: $48.00 too much" })).toBeVisible();
  await expect(page.getByRole("listitem").filter({ hasText: "Excess" })).toContainText("rf_retried_1");
  await expect(page.getByText("No answer, and never checked")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Record a correction" }).click();
  await page.getByLabel("Amount, in USD").fill("20.00");
  await page.getByRole("textbox", { name: "Reference" }).fill("ch_back_1");
  await page.getByRole("button", { name: "Record correction" }).click();
  await expect(page.getByRole("row", { name: /ch_back_1/ })).toContainText("$20.00");

  await page.getByLabel("Recovered in part").check();
  await page.getByLabel("Amount recovered").fill("60");
  await page.getByLabel("Note").fill("The customer agreed to a new charge.");
  await page.getByRole("button", { name: "Close $48.00 case" }).click();
  await expect(page.getByText("Give an amount of at most $48.00")).toBeVisible();
  await page.getByLabel("Amount recovered").fill("20");
  await page.getByRole("button", { name: "Close $48.00 case" }).click();
  await expect(page.getByText("Recovered in part: $20.00")).toBeVisible();

  await page.goto("/finance/cases");
  await expect(page.getByRole("row", { name: /Open/ })).toHaveText([/pay_also-by-staff/]);
  expect(await exported(page)).toMatch(/"resolved",.*"recovered",20\.00/);
  await page.getByRole("link", { name: "Month report" }).click();
  await expect(page.getByRole("row", { name: /^Written off/ })).toContainText("$28.00");
  expect(await exported(page)).toContain('"2026-07","UTC","USD",389.00,8,96.00,2,20.00,1,28.00,1,0.00,0,48.00,1');
  await expectAccessible(page);
});

test("an unknown file is mapped, its date is asked about, and its bad row is listed", async ({ page, signIn }) => {
  await signIn("finance");
  await upload(page, "Booked;Sum;Ref\n01/07/2026;-48,00;rf_plain_1\n02/07/2026;n/a;rf_x");
  await expect(page.getByRole("region", { name: "The file's first rows" })).toContainText("rf_plain_1");
  await page.getByLabel("Date or time").selectOption("Booked");
  await page.getByRole("combobox", { name: "Amount", exact: true }).selectOption("Sum");
  await page.getByLabel("Code of that currency").fill("USD");
  await page.getByLabel("Refund id").selectOption("Ref");
  await page.getByLabel("Refunds are").selectOption("negative");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Use these columns" }).click();
  await page.getByRole("button", { name: "Day first: 1 July 2026" }).click();
  await expect(counts(page)).toHaveText(["1", "0", "0", "0", "0"]);
  await expect(page.getByRole("region", { name: "Unreadable rows" })).toContainText('3"Sum" is not a number.');
  await applyRun(page);

  await upload(page, "Booked;Sum;Ref\n31/08/2026;-9,00;rf_staff");
  await expect(counts(page)).toHaveText(["0", "0", "0", "1", "0"]);
  await page.getByRole("button", { name: "Discard" }).click();
  await expect(page.getByRole("region", { name: "Saved runs" }).getByRole("link")).toHaveText(["Jul 1, 2026"]);
  await upload(page, "");
  await expect(page.getByText("The file is empty")).toBeVisible();
});

test("suggested pairs are confirmed beside the running difference", async ({ page, signIn }) => {
  await signIn("finance");
  await upload(
    page,
    `balance_transaction_id,created,currency,gross,reporting_category,charge_id
txn_1,2026-07-15 09:01:00,usd,-48.00,refund,pay_plain
txn_2,2026-07-15 15:00:00,usd,-48.00,refund,pay_unknown`,
  );
  await applyRun(page);
  const difference = page.getByRole("status", { name: "Running difference" });
  await expect(difference).toContainText("Left in the log $192.00 Left on the statement $48.00");
  await page.getByLabel("Line 3 is act_unknown_1").check();
  await expect(difference).toContainText("Left on the statement $0.00 Difference -$192.00");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Confirm 2 ticked pairs" }).click();
  await expect(counts(page)).toHaveText(["2", "0", "0", "0", "6"]);
});

test("the Stripe secret is saved and never shown", async ({ page, signIn }) => {
  await signIn("finance");
  await page.goto("/finance/stripe");
  await page.getByLabel("Signing secret").fill(`whsec_${"test".repeat(8)}`);
  await page.getByRole("button", { name: "Save the secret" }).click();
  await expect(page.getByText("Secret saved")).toBeVisible();
  await expectAccessible(page);
  expect(await (await page.reload()).text()).not.toContain("whsec_test");
});

test("an auditor reads but cannot upload, and no run crosses workspaces", async ({ page, team, signIn }) => {
  await signIn("auditor");
  const own = await reconcileFile(team.operator, casePath("month.csv"));
  const foreign = await reconcileFile((await newWorkspace()).operator, casePath("month.csv"));
  await page.goto(`/finance/runs/${own.id}`);
  await expect(counts(page)).toHaveText(["6", "2", "1", "1", "1"]);
  await expect(page.getByRole("button", { name: "Match again" })).toHaveCount(0);
  expect((await page.request.get(`/finance/runs/${foreign.id}/export`)).status()).toBe(404);
  const sent = await page.request.post("/finance/upload", { data: Buffer.from("a,b"), maxRedirects: 0 });
  expect(sent.headers().location).toContain("/no-access");
});
