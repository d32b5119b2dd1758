import { readFileSync } from "node:fs";
import { verifyExport } from "@/lib/log/export-verifier";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { publicKeys } from "@/lib/server/platform/keyring";
import { asOwner } from "@/lib/server/runtime/install";
import { caseJson, caseLines } from "../support/cases";
import { expect, expectAccessible, test } from "./fixtures";

test.beforeEach(async ({ team }) => {
  await applyCatalogue(team.operator, caseJson("tools.json"));
  await recordEvents(team.operator, caseLines("stories.jsonl"));
});

async function preview(page, who) {
  await page.getByLabel("Customer id, e-mail address or conversation id").fill(who);
  await page.getByRole("button", { name: "Preview", exact: true }).click();
  return page.getByRole("region", { name: "Preview" });
}

test("one admin previews an erasure, a second confirms it, and the certificate follows", async ({
  page,
  signIn,
  team,
}) => {
  const second = await team.person("admin");
  const first = await signIn("admin");
  await page.goto("/settings/privacy");
  await expect(await preview(page, "cus_double-refund")).toContainText(
    "This would erase 1 conversation, 1 trace and 1 action",
  );
  await expectAccessible(page);
  await page.getByLabel("Reason for erasing").fill("Ticket 4411");
  await page.getByRole("button", { name: "Ask a second admin to erase" }).click();
  await page.getByRole("status").getByRole("link", { name: "Approvals" }).click();
  await expect(page.getByText("You asked for this, so another admin decides.")).toBeVisible();

  await signIn(second);
  await page.reload();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Confirm" }).click();
  await page.getByRole("button", { name: "Erase for good" }).click();
  await expect(page.getByRole("heading", { name: "Certificate of erasure" })).toBeVisible();
  for (const text of [first.email, second.email, "Ticket 4411"])
    await expect(page.getByRole("article")).toContainText(text);
  await expectAccessible(page);

  await page.goto("/traces/tr_double-refund");
  await expect(page.getByRole("main").getByText("in the signed log, unchanged")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("charged twice");
});

test("the shop's own address is called out, and a lone admin is given the command", async ({ page, signIn, team }) => {
  const message = (customer_id) => ({
    event_type: "message.recorded",
    conversation_id: `c_${customer_id}`,
    customer_id,
    role: "agent",
    text: "Write to help@example.com",
  });
  await recordEvents(team.operator, ["cus_1", "cus_2"].map(message));
  await signIn("admin");
  await page.goto("/settings/privacy");
  const shown = await preview(page, "help@example.com");
  await expect(shown).toContainText("2 conversations of 2 different customers");
  await shown.getByRole("button", { name: "Preview only the events that hold it" }).click();
  await expect(shown).toContainText("This would erase 2 mentions");
  await expect(shown).toContainText("--reach mentions --reason 'WHY' -- 'help@example.com'");
});

test("what a customer shares with another is listed, and goes only if that is chosen", async ({
  page,
  signIn,
  team,
}) => {
  const message = (trace_id, customer_id) => ({
    event_type: "message.recorded",
    conversation_id: "family",
    trace_id,
    customer_id,
    role: "customer",
    text: "Hello",
  });
  await recordEvents(team.operator, [message("a", "cus_1"), message("b", "cus_2"), message("c")]);
  await signIn("admin");
  await page.goto("/settings/privacy");
  const shown = await preview(page, "cus_1");
  await expect(shown).toContainText("This would erase 1 trace");
  await expect(shown).toContainText("Conversation family: 1 event, with cus_2");
  await expectAccessible(page);
  await shown.getByRole("button", { name: "Preview erasing these too" }).click();
  await expect(shown).toContainText("Records of 1 other customer lose text too: cus_2.");
  await expect(shown).toContainText("--reach everywhere");
  await shown.getByRole("button", { name: "Preview only what is theirs alone" }).click();
  await expect(shown).toContainText("Conversation family: 1 event");
});

test("an admin lengthens retention at once, cannot shorten it alone, and holds a trace", async ({ page, signIn }) => {
  await signIn("admin");
  await page.goto("/settings/privacy");
  await page.getByLabel("Reason for the change").fill("Policy");
  for (const [days, reply] of [
    ["90", "Saved."],
    ["30", "you are the only admin"],
  ]) {
    await page.getByLabel("Days to keep evidence").fill(days);
    await page.getByRole("button", { name: "Save the periods" }).click();
    await expect(page.getByText(reply)).toBeVisible();
  }
  await page.getByLabel("Trace or action id").fill("act_clean_1");
  await page.getByLabel("Reason for the hold").fill("Lawsuit");
  await page.getByRole("button", { name: "Hold the trace" }).click();
  await expect(page.getByRole("list", { name: "Traces on hold" })).toContainText("tr_clean");
});

test("an auditor downloads a trace that verifies, and finds the export among the activity", async ({
  page,
  signIn,
}) => {
  const auditor = await signIn("auditor");
  await page.goto("/audit/proof");
  await page.getByLabel("One trace").check();
  await page.getByLabel("Trace or action id").fill("tr_double-refund");
  await page.getByLabel("Reason").fill("Dispute 77");
  await expectAccessible(page);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Export with proofs" }).click(),
  ]);
  const text = readFileSync(await download.path(), "utf8");
  expect([(await verifyExport(text.split("\n"), publicKeys())).ok, text.includes("charged twice")]).toEqual([
    true,
    true,
  ]);

  await page.goto("/audit?show=exported");
  await expect(page.getByRole("row", { name: /Exported a trace/ })).toContainText([auditor.email]);
  await expect(page.getByRole("cell", { name: "Dispute 77" })).toBeVisible();
  await expectAccessible(page);

  await signIn("support");
  for (const path of [
    "/audit",
    "/audit/proof",
    "/audit/erasures",
    "/settings/privacy",
    new URL(download.url()).pathname,
  ]) {
    await page.goto(path);
    await expect(page).toHaveURL(/no-access/);
  }
});

test("the seal turns green by itself, and a failure shows to everyone on every page", async ({
  page,
  signIn,
  team,
}) => {
  await signIn("auditor");
  await expect(async () => {
    await page.goto("/audit/proof");
    await expect(page.getByRole("banner")).toContainText(/\d+ events verified/, { timeout: 500 });
  }).toPass();

  await asOwner(
    (owner) =>
      owner`update details set body = replace(body, '4800', '48') where workspace_id = ${team.workspace.id} and seq = 3`,
  );
  await page.getByRole("button", { name: "Verify everything now" }).click();
  const banner = page.getByRole("alert").filter({ hasText: "This log failed verification" });
  await expect(banner).toContainText("The detail of event 3 was changed.");
  await expectAccessible(page);
  await signIn("support");
  await page.goto("/traces/tr_double-refund");
  await expect(banner).toContainText("Tell an admin.");
  // Above the page, so that it covers none of its buttons.
  const [{ y, height }, main] = [await banner.boundingBox(), await page.getByRole("main").boundingBox()];
  expect(y + height).toBeLessThanOrEqual(main.y);
  await expect(page.getByText("This trace does not match the signed log")).toBeVisible();
});
