import { readFileSync } from "node:fs";
import { QUESTION_IDS, QUESTIONS } from "@/lib/domain/questions";
import { propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { call, findingOf } from "../support/findings";
import { shopWithStories } from "../support/shop";
import { expect, expectAccessible, open, test } from "./fixtures";

const section = (page, name: string) =>
  page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });

test("an empty workspace offers the sample, where each question leads from home to a trace", async ({
  page,
  signIn,
}) => {
  test.slow();
  await signIn("admin");
  await open(page, "/");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Open the sample workspace" }).click();
  await expect(page.getByRole("link", { name: /6 requests await approval/ })).toBeVisible({ timeout: 60_000 });
  await expectAccessible(page);

  for (const id of QUESTION_IDS) {
    await page.goto("/");
    const link = page.getByRole("region", { name: "Seven questions" }).getByRole("link", { name: QUESTIONS[id].title });
    const [total] = (await link.textContent()).match(/\d+ actions?/);
    await link.click();
    const answer = page.getByRole("region", { name: "The answer", exact: true });
    await expect(answer).toContainText(total);
    await page.getByRole("link", { name: "Split by agent version" }).click();
    await expect(page).toHaveURL(/split=true/);
    await expect(answer.getByRole("link", { name: /support-agent 3.2.0/ }).first()).toBeVisible();

    const worst = page.getByRole("region", { name: "By agent version" }).getByRole("row").nth(1);
    await expect(worst).toContainText("support-agent 3.2.0");
    await worst.getByRole("link").click();
    await expect(page).toHaveURL(/release=/);
    const rows = page.getByRole("region", { name: "The actions behind the answer" });
    await expect(rows).not.toContainText("3.1.0");
    if (id === "retries" || id === "after-denial") await expectAccessible(page);

    const action = rows.getByRole("rowheader").first().getByRole("link");
    const title = (await action.innerText()).split("Asked for: ").at(-1);
    await action.click();
    await expect(page).toHaveURL(/\/traces\//);
    await expect(page.getByRole("main")).toContainText(title);
  }
});

test("a question has a time range and a CSV", async ({ page, team, signIn }) => {
  await shopWithStories(team);
  await signIn("auditor");
  await open(page, "/questions/several-references");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  const lines = readFileSync(await (await download).path(), "utf8")
    .trim()
    .split("\r\n");
  expect(lines).toEqual([
    expect.stringContaining("action_id"),
    expect.stringMatching(/act_double-refund_1.*rf_double-refund_2 rf_double-refund_1.*48\.00/),
  ]);

  await page.getByLabel("First day").fill("2026-07-16");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByText("None in this time range")).toBeVisible();
  await page.goto("/questions/several-references?from=soon");
  await expect(page.getByRole("main")).toContainText(/not understood.*1 action/s);
});

test("a question that is narrowed to a version stays so when its period changes", async ({ page, team, signIn }) => {
  const timedOut = (version) =>
    call(`act_${version}`, "crm.update", { version }, { result: "timeout_unknown", agent: { id: "bot", version } });
  await recordEvents(
    team.operator,
    Array.from({ length: 14 }, (_, version) => timedOut(`${version}`)),
  );
  await signIn("auditor");
  await open(page, "/questions/unknown-rate");
  const versions = page.getByRole("region", { name: "By agent version" });
  await expect(versions.getByRole("link")).toHaveCount(14);
  await versions
    .getByRole("row", { name: /^bot 13/ })
    .getByRole("link")
    .click();
  await expect(page).toHaveURL(/release=/);
  await page.getByLabel("First day").fill("2026-07-01");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page).toHaveURL(/from=2026-07-01/);
  await expect(page.getByRole("main")).toContainText("1 unknown result in 1 action of bot 13");
  await page.getByRole("link", { name: "Today" }).click();
  await expect(page.getByText("None for this version in this time range")).toBeVisible();
});

test("support works a finding and closes others in bulk, and finance closes the duplicate", async ({
  page,
  team,
  signIn,
}) => {
  await shopWithStories(team);
  await signIn("support", { name: "Sam" });
  await open(page, "/");
  await expect(section(page, "For you")).not.toContainText("finance");
  await page.getByRole("link", { name: "2 receipts have nothing behind them" }).click();
  await expect(page.getByRole("rowheader")).toHaveCount(2);
  await page.getByRole("rowheader").first().getByRole("link").click();
  await expect(section(page, "A normal trace of the same tool")).toContainText("Refund");

  await page.getByLabel("Owner").selectOption({ label: "Sam" });
  await page.getByRole("button", { name: "Assign" }).click();
  await expect(page.getByText("took it on")).toBeVisible();
  await page.getByLabel("Add a note").fill("Called <b>the bank</b>");
  await page.getByRole("button", { name: "Add the note" }).click();
  await expect(page.getByRole("listitem").getByText("Called <b>the bank</b>")).toBeVisible();
  await page.getByRole("button", { name: "Send to finance" }).click();
  await page.getByRole("button", { name: "Send it" }).click();
  await expect(page.getByText("sent it to finance")).toBeVisible();
  await expectAccessible(page);

  await open(page, "/findings");
  await page.getByLabel("Select all").check();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Close selected" }).click();
  await page.getByLabel("Not a fault").check();
  await page.getByLabel("What was done").fill("Test traffic.");
  await page.getByRole("button", { name: "Close 14 findings" }).click();
  await expect(page.getByText("Closed 12 findings. Left 2 duplicates")).toBeVisible();
  await expect(page.getByRole("rowheader")).toHaveCount(2);

  const path = `/findings/${(await findingOf(team, "double-refund", "duplicate_effect")).id}`;
  await open(page, path);
  await expect(page.getByText("Only finance resolves a duplicate")).toBeVisible();
  await signIn("finance");
  await open(page, path);
  await page.getByRole("button", { name: "Resolve", exact: true }).click();
  await page.getByLabel("Recovered").check();
  await page.getByLabel("Amount in USD").fill("40");
  await page.getByLabel("What was done").fill("Most of it came back.");
  await page.getByRole("button", { name: "Resolve the finding" }).click();
  await expect(page.getByText("resolved it: recovered, $40.00")).toBeVisible();
});

test("the review queue is worked by keyboard", async ({ page, team, signIn }) => {
  await applyCatalogue(team.operator, {
    tools: [{ tool: "orders", kind: "read", review_mode: "sample", sample_rate: 1 }],
  });
  const traces = ["third", "second", "first"].flatMap((trace_id) => [
    { event_type: "message.recorded", trace_id, role: "customer", text: `The ${trace_id} question` },
    call(`act_${trace_id}`, "orders.get", {}, { trace_id }),
  ]);
  await recordEvents(team.operator, traces);
  await signIn("auditor");
  await open(page, "/review");
  await expectAccessible(page);

  await page.keyboard.press("f");
  await expect(page.getByText("The second question")).toBeVisible();
  await page.keyboard.press("j");
  await expect(page.getByText("The third question")).toBeVisible();
  await page.keyboard.press("n");
  await page.keyboard.type("awful answer");
  await page.keyboard.press("Enter");
  await page.keyboard.press("w");
  await expect(page.getByText("The second question")).toBeVisible();
  await page.keyboard.press("u");
  await expect(page.getByText("Nothing to review")).toBeVisible();
  await page.getByRole("link", { name: "Wrong 1" }).click();
  await expect(page.getByRole("cell", { name: "awful answer" })).toBeVisible();
});

test("an admin tries a rule, saves it and pauses the tool, and the gate follows", async ({ page, team, signIn }) => {
  await shopWithStories(team);
  await recordEvents(team.operator, [call("points", "loyalty.add_points", { points: 5 })]);
  const key = await team.key(["gate"], ["refunds:write"]);
  const refund = async (payment_id: string) =>
    (
      await propose(key, {
        tool: "payments",
        operation: "create_refund",
        input: { payment_id, amount: 4800, currency: "USD" },
      })
    ).state;
  await signIn("admin");

  await open(page, "/tools/entry?tool=payments&operation=create_refund");
  await page.getByRole("button", { name: "Edit Rule 2" }).click();
  await page.getByRole("button", { name: "Write it in CEL" }).click();
  await page.getByLabel("Rule 2: condition").fill("input.amount <=");
  await page.getByRole("button", { name: "Try on past actions" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("not a valid expression");
  await page.getByLabel("Rule 2: condition").fill("input.amount <= 5000");
  await page.getByLabel("Period of the trial").selectOption("All time");
  await page.getByRole("button", { name: "Try on past actions" }).click();
  await expect(page.getByText(/Of 17 actions, it would have held/)).toBeVisible();
  await expectAccessible(page);
  expect(await refund("pay_before")).toBe("awaiting_approval");
  await page.getByRole("button", { name: "Save as version 2" }).click();
  await expect(page.getByText("Version 2 of the catalogue is in force")).toBeVisible();
  expect(await refund("pay_after")).toBe("approved");

  await page.getByRole("button", { name: "Pause payments.create_refund" }).click();
  await page.getByLabel("Reason").fill("Looking into a loop");
  await page.keyboard.press("Enter");
  await expect(page.getByText("It is paused")).toBeVisible();
  expect(await refund("pay_paused")).toBe("denied");

  await open(page, "/tools");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Resume calls of payments.create_refund" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
  await expect(page.getByRole("button", { name: "Pause payments.create_refund" })).toBeVisible();
  await page.getByRole("link", { name: "Draft entries from the calls seen" }).click();
  await page.getByRole("button", { name: "Add the ticked tools" }).click();
  await expect(page.getByRole("rowheader", { name: "loyalty.add_points" })).toBeVisible();

  await page.getByRole("link", { name: "Coverage" }).click();
  await expect(page.getByRole("row", { name: /wallet.issue_credit/ })).toContainText("Never");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Versions" }).click();
  await page.getByRole("link", { name: /Version 2/ }).click();
  await expect(page.locator("ins")).toContainText("Allow if the request’s amount is at most 50.00.");
  await expectAccessible(page);
  await page.getByRole("link", { name: /Version 1/ }).click();
  await page.getByRole("link", { name: "Compare and restore" }).click();
  await page.getByRole("button", { name: "Restore it as version 4" }).click();
  await expect(page.getByRole("link", { name: /Version 4 \(in force\)/ })).toBeVisible();
  expect(await refund("pay_restored")).toBe("awaiting_approval");
});
