import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { closeCase } from "@/lib/server/features/finance/case-work";
import { listCases } from "@/lib/server/features/finance/cases";
import { reconcileFile } from "@/lib/server/features/finance/reconcile";
import { config } from "@/lib/server/platform/config";
import { caseJson, caseLines, casePath } from "../support/cases";
import { newWorkspace } from "../support/people";
import { refund, UNKNOWN } from "../support/refunds";
import { applyRun, counts, exported, upload, withReason } from "./finance-pages";
import { expect, expectAccessible, test } from "./fixtures";

test.beforeEach(async ({ team }) => {
  await applyCatalogue(team.operator, caseJson("tools.json"));
  await recordEvents(team.operator, caseLines("month.jsonl"));
});

test("from an upload to a closed case and the month's report", async ({ page, signIn }) => {
  await signIn("finance");
  await upload(page, readFileSync(casePath("month.csv")), { From: "2026-07-01", To: "2026-07-31" });
  await expect(page.getByText("This is a dry run")).toBeVisible();
  await expect(counts(page)).toHaveText(["6", "2", "1", "1", "1"]);
  await expect(page.getByRole("row", { name: /The whole file/ })).toHaveText(/11-\$324\.75/);
  expect(readdirSync(join(config().home, "uploads"))).toEqual([]);
  await applyRun(page);
  await expect(counts(page)).toHaveText(["6", "2", "1", "1", "1"]);
  const runUrl = page.url();
  await page.goBack();
  await expect(page.getByRole("button", { name: "Show a dry run" })).toBeVisible();
  await page.goto(runUrl.replace("/run_", "/dry_"));
  await expect(page).toHaveURL(runUrl);
  expect(await exported(page)).toContain('"amount_differs",6,"rf_larger_1"');
  await expectAccessible(page);

  await page
    .getByRole("row", { name: /rf_retried_1/ })
    .getByRole("link", { name: "The case" })
    .click();
  await expect(page.getByRole("heading", { name: "Duplicate: $48.00 too much" })).toBeVisible();
  await expect(page.getByRole("listitem").filter({ hasText: "Excess" })).toContainText("rf_retried_");
  await expect(page.getByText("No answer, and never checked")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Record a correction" }).click();
  await page.getByLabel("Amount, in USD").fill("20.00");
  await page.getByLabel("Received on").fill("2026-07-20");
  await page.getByRole("textbox", { name: "Reference" }).fill("ch_back_1");
  await page.getByRole("button", { name: "Record correction" }).click();
  await expect(page.getByRole("row", { name: /ch_back_1/ })).toContainText("$20.00");

  await page.getByLabel("Recovered in part").check();
  await page.getByLabel("Amount recovered").fill("30");
  await page.getByLabel("Note").fill("The customer agreed to a new charge.");
  await page.getByRole("button", { name: "Close $28.00 case" }).click();
  await expect(page.getByText("$30.00 is more than the $28.00 that is open")).toBeVisible();
  await page.getByLabel("Amount recovered").fill("8");
  await expect(page.getByText("$28.00 recovered, $20.00 written off and $0.00 open")).toBeVisible();
  await page.getByRole("button", { name: "Close $28.00 case" }).click();
  await expect(page.getByRole("status").filter({ hasText: "Recovered in part" })).toBeVisible();

  await page.goto("/finance/cases");
  await expect(page.getByRole("row", { name: /Open/ })).toHaveText([/pay_also-by-staff/]);
  expect(await exported(page)).toMatch(/"resolved",.*,48\.00,28\.00,20\.00,0\.00,"ch_back_1"/);
  await page.getByRole("link", { name: "Report", exact: true }).click();
  await expect(page.getByRole("row", { name: /^Written off/ })).toContainText("$20.00");
  expect(await exported(page)).toContain('"2026-07","UTC","USD",389.00,8,96.00,2,28.00,2,20.00,1,48.00');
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
  // A wrong column is refused, and the other choices stay.
  await page.getByLabel("Date or time").selectOption("Ref");
  await page.getByRole("button", { name: "Use these columns" }).click();
  await expect(page.getByText(/No row can be read/)).toBeVisible();
  await expect(page.getByLabel("Code of that currency")).toHaveValue("USD");
  await page.getByLabel("Date or time").selectOption("Booked");
  await page.getByRole("button", { name: "Use these columns" }).click();
  await page.getByRole("button", { name: "Day first: 1 July 2026" }).click();
  await expect(counts(page)).toHaveText(["1", "0", "0", "0", "0"]);
  await expect(page.getByRole("region", { name: "Unreadable rows" })).toContainText('3"Sum" is not a number.');
  await applyRun(page);

  await upload(page, "Booked;Sum;Ref\n31/08/2026;-9,00;rf_staff");
  await expect(counts(page)).toHaveText(["0", "0", "0", "1", "0"]);
  await page.getByRole("button", { name: "Discard" }).click();
  await expect(page.getByRole("region", { name: "Saved runs" }).getByRole("link")).toHaveText(["Jul 1, 2026"]);
  await withReason(page, "Forget", "Forget the mapping");
  await expect(page.getByText("Saved mappings")).toHaveCount(0);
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

test("confirming all pairs with no rival leaves out one that was unticked on another page", async ({
  page,
  team,
  signIn,
}) => {
  await signIn("finance");
  const amounts = Array.from({ length: 52 }, (_, index) => 101 + index);
  await recordEvents(
    team.operator,
    amounts.map((dollars) => refund(`many_${dollars}`, "2026-09-01T10:00:00", dollars * 100, UNKNOWN)),
  );
  const rows = amounts.map((dollars) => `txn_${dollars},2026-09-01 10:00:02,usd,-${dollars}.00,refund`);
  await upload(page, ["balance_transaction_id,created,currency,gross,reporting_category", ...rows].join("\n"));
  await applyRun(page);
  await page.getByLabel("Line 2 is many_101").uncheck();
  await page.getByRole("link", { name: "Next page" }).click();
  await expect(page.getByLabel("Line 53 is many_152")).toBeChecked();
  await page.getByRole("button", { name: /^Confirm all 51 pairs/ }).click();
  await expect(counts(page)).toHaveText(["51", "0", "0", "1", "0"]);
  await withReason(page, "Take back", "Take back the run", "The books then show $6,477.00 less paid.");
  await expect(page.getByText("This run was taken back")).toBeVisible();
});

test("a case that grows, or is closed elsewhere, refuses an old page and keeps its note", async ({
  page,
  team,
  signIn,
}) => {
  await signIn("finance");
  const again = (reference) => ({
    event_type: "effect.confirmed",
    action_id: "act_plain_1",
    external_reference: reference,
  });
  await recordEvents(team.operator, [again("rf_second")]);
  const [{ finding }] = (await listCases(team.operator)).items;
  await page.goto(`/finance/cases/${finding.id}`, { waitUntil: "load" });
  await page.getByRole("radio", { name: /^Written off/ }).check();
  await page.getByLabel("Note").fill("Too small to chase.");
  await recordEvents(team.operator, [again("rf_third")]);
  await page.getByRole("button", { name: "Close $48.00 case" }).click();
  await expect(page.getByText("This case has changed, and $96.00 is now open.")).toBeVisible();
  await page.getByRole("button", { name: "Show the latest" }).click();

  await expect(page.getByRole("button", { name: "Close $96.00 case" })).toBeVisible();
  await closeCase(team.operator, finding.id, { outcome: "recovered", reason: "It came back" });
  await page.getByRole("button", { name: "Close $96.00 case" }).click();
  await page.getByRole("button", { name: "Show the latest" }).click();
  await expect(page.getByText("The case was closed without your note")).toBeVisible();
  await expect(page.getByRole("textbox", { name: "Note" })).toHaveValue("Too small to chase.");
  await withReason(
    page,
    "Take back the outcome",
    "Take back the outcome",
    "$0.00 recovered, $0.00 written off and $96.00 open",
  );
  await expect(page.getByRole("button", { name: "Close $96.00 case" })).toBeVisible();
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
  const sent = await page.request.post(`/w/${team.workspace.name}/finance/upload`, {
    data: Buffer.from("a,b"),
    maxRedirects: 0,
  });
  expect(sent.headers().location).toContain("/no-access");
});
