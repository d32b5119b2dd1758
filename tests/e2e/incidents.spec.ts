import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { listFindings } from "@/lib/server/features/findings/list";
import { openIncident } from "@/lib/server/features/incidents/work";
import { caseJson } from "../support/cases";
import { expect, expectAccessible, open, openSample, test } from "./fixtures";

async function downloaded(page, press) {
  const [download] = await Promise.all([page.waitForEvent("download"), press.click()]);
  return parse(readFileSync(await download.path()), { bom: true, columns: true });
}

const step = (page, name) => page.getByRole("listitem", { name });

test("on the sample, a new user names the bad release from Home, stops it and has its customers", async ({
  page,
  signIn,
}) => {
  test.slow();
  await signIn("admin");
  await openSample(page);
  const callout = page.getByRole("region", { name: "support-agent 3.2.0 is worse than 3.1.0" });
  await callout.getByRole("link", { name: /incident/ }).click();

  await page.getByRole("button", { name: "Pause these changes" }).click();
  await page.getByRole("button", { name: "Pause all changes by support-agent 3.2.0" }).click();
  await expect(step(page, "Stop it")).toContainText("the gate denies each one");

  const customers = await downloaded(page, page.getByRole("link", { name: "Export customers" }));
  await expect(page.getByRole("link", { name: /^Customers \d/ })).toHaveText(`Customers${customers.length}`);
  expect(customers.length).toBeGreaterThan(40);

  await page.getByRole("button", { name: "With contact details" }).click();
  await page.getByLabel("Reason").fill("To apologise");
  const contacts = await downloaded(page, page.getByRole("button", { name: /^Export \d+ customers/ }));
  expect(contacts.filter(({ email }) => /^\w+\.\w+@example\.com$/.test(email)).length).toBeGreaterThan(40);
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "Report" }).click();
  await expect(page.getByText(/Version 1 of the rules would have held \d+ of its \d+ changes/)).toBeVisible();
  await expect(page.getByText("paused all changes by support-agent 3.2.0").last()).toBeVisible();

  await page.goto("/audit/oversight");
  await expect(page.getByRole("region", { name: "Who decided" })).toContainText("Dana Sample");
  const lines = await downloaded(page, page.getByRole("link", { name: "Export CSV" }));
  const requests = lines.filter(({ section }) => section === "request");
  await expect(page.getByRole("definition").first()).toHaveText(`${requests.length}`);
  expect(lines.at(-1)).toMatchObject({ section: "checkpoint", what: expect.stringMatching(/^deedbook\//) });
});

/** Version 2 refunds three customers with nobody asked, and version 1 one more. */
async function badRelease({ operator }) {
  await applyCatalogue(operator, caseJson("tools.json"));
  const refund = (name, version, amount) => ({
    ...{ event_type: "tool.attempt.finished", action_id: name, trace_id: `tr_${name}`, customer_id: `cus_${name}` },
    ...{ tool: "payments", operation: "create_refund", agent: { id: "support", version }, result: "succeeded" },
    ...{ input: { payment_id: `pay_${name}`, amount, currency: "USD" }, output: { id: `re_${name}` } },
  });
  await recordEvents(operator, [
    refund("a", "2", 3000),
    refund("b", "2", 4000),
    refund("c", "2", 5000),
    refund("d", "1", 6000),
  ]);
}

test("an incident is opened from a list, paused, worked, and closed", async ({ page, signIn, team }) => {
  await badRelease(team);
  await signIn("approver", { name: "Dana" });
  await open(page, "/actions?agent=support");
  await page.getByRole("link", { name: "Open an incident" }).click();
  const preview = page.getByRole("region", { name: "What it would hold" });
  await expect(preview).toContainText("$180.00");
  await page.getByLabel("Version", { exact: true }).fill("2");
  await expect(preview).toContainText("$120.00");
  await page.getByLabel("Title").fill("Version 2 asks nobody");
  await page.getByLabel("Pause all changes by support 2 now").check();
  await page.getByRole("button", { name: "Open the incident" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Version 2 asks nobody");
  await expect(step(page, "Stop it")).toContainText("Paused");

  await page.getByLabel(/^Select .*30\.00/).check();
  await expectAccessible(page);
  await page.getByRole("button", { name: "No harm" }).click();
  await expect(step(page, "Put it right")).toContainText("1 of 3");
  await page.getByRole("button", { name: "Mark all 2" }).click();
  await page.getByRole("radio", { name: /^Corrected/ }).check();
  await page.getByRole("button", { name: "Mark 2 changes" }).click();
  await expect(step(page, "Put it right")).toContainText("3 of 3");
  await page.getByRole("button", { name: "Take back: marked 1 change as no harm" }).click();
  await expect(step(page, "Put it right")).toContainText("2 of 3");

  await page.getByRole("link", { name: /^Customers \d/ }).click();
  await page.getByLabel("Select cus_b").check();
  await page.getByRole("button", { name: "Told", exact: true }).click();
  await expect(step(page, "Tell the customers")).toContainText("1 of 3");
  await page.getByRole("button", { name: "With contact details" }).click();
  await expect(page.getByRole("dialog")).toContainText("This needs the evidence grant");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Close", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("It still has 1 change to review and 2 customers to tell.");
  await page.getByLabel("What caused it").fill("A prompt change. Rolled back.");
  await page.getByRole("button", { name: "Close the incident" }).click();
  await expect(page.getByRole("button", { name: "Reopen" })).toBeVisible();
  await expect(page.getByRole("checkbox")).toHaveCount(0);
});

test("a flagged trace, its review and a finding each lead to an incident", async ({ page, signIn, team }) => {
  await badRelease(team);
  await signIn("support", { name: "Sam" });
  await open(page, "/traces/tr_d");
  await page.getByRole("button", { name: "Flag" }).click();
  await page.getByLabel("What is wrong").fill("The order was never placed");
  await page.getByRole("button", { name: "Flag as wrong" }).click();
  await expect(page.getByText("Sam flagged this trace as wrong")).toBeVisible();

  await open(page, "/review?verdict=wrong");
  await page.getByRole("link", { name: "Open an incident" }).click();
  await page.getByLabel("Only the changes in this trace").check();
  await page.getByLabel("Title").fill("Refunds of nothing");
  await page.getByRole("button", { name: "Open the incident" }).click();
  await expect(step(page, "Put it right")).toContainText("0 of 1");

  const [finding] = (await listFindings(team.operator, { action_id: "a" })).items;
  await open(page, `/findings/${finding.id}`);
  await page.getByRole("link", { name: "Open an incident" }).click();
  await expect(page.getByLabel("Version", { exact: true })).toHaveValue("2");
  await page.getByRole("button", { name: "Add it" }).click();
  await expect(step(page, "Put it right")).toContainText("0 of 2");
});

test("an auditor reads an incident, and can change nothing", async ({ page, signIn, team }) => {
  await badRelease(team);
  const { id } = await openIncident(team.operator, { title: "Read only", filter: { agent: ["support"] } });
  await signIn("auditor");
  await open(page, `/incidents/${id}`);
  await expect(step(page, "Stop it")).toContainText("An approver or an admin can pause it.");
  await expect(page.getByRole("main").getByRole("button")).toHaveText(["With contact details"]);
  await expect(page.getByRole("checkbox")).toHaveCount(0);
});
