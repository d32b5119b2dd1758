import { links } from "@/lib/links";
import * as gate from "@/lib/server/core/gate";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { pause } from "@/lib/server/features/pauses/pauses";
import { atTime } from "@/lib/server/platform/clock";
import { caseJson } from "../support/cases";
import { refundCall } from "../support/shop";
import { expect, expectAccessible, open, test } from "./fixtures";

async function shop(team, changes = {}, limits = undefined) {
  const [refund, ...rest] = caseJson("tools.json").tools;
  await applyCatalogue(team.operator, { tools: [{ ...refund, ...changes }, ...rest], limits });
  const agent = await team.key(undefined, ["refunds:write"]);
  return {
    agent,
    refund: (payment = "pay_1") => gate.propose(agent, refundCall(payment, 7500)),
    now: ({ action_id }) => gate.getAction(agent, action_id),
  };
}

const card = (page) => page.getByRole("article", { name: "The open request" });
const openCard = (page, { action_id }) => open(page, links.approval(action_id));
const decide = (by, { action_id, input_hash }, decision) =>
  gate.decide(by, action_id, { decision, input_hash, reason: "Checked" });

/** The buttons float over the foot of the screen, so being in the viewport is not enough. */
async function expectOnFirstScreen(page, ...parts) {
  const buttons = card(page).locator("footer");
  await expect(buttons).toBeInViewport({ ratio: 0.9 });
  for (const part of parts) {
    await expect(part).toBeInViewport({ ratio: 1 });
    const { y, height } = await part.boundingBox();
    expect(y + height).toBeLessThanOrEqual((await buttons.boundingBox()).y);
  }
}

for (const [width, height] of [
  [1366, 650],
  [390, 660],
]) {
  test.describe(`at ${width}×${height}`, () => {
    test.use({ viewport: { width, height } });

    test("the consequence, the reason and the hash are on the first screen, and the grounds follow", async ({
      page,
      team,
      signIn,
    }) => {
      const rules = [
        {
          id: "unseen",
          when: "!has(facts.order)",
          then: "require_approval",
          message: "Nobody has looked the order up.",
        },
      ];
      const limit = { id: "daily", kinds: ["refund"], per: ["target"], within_s: 86_400, max_count: 5, then: "deny" };
      const { refund } = await shop(team, { facts: { order: { from: ["orders.get"] } }, rules }, [limit]);
      const request = await refund();
      await pause(team.operator, { tool: "payments", then: "deny", reason: "Provider outage" });
      await signIn("approver");
      await openCard(page, request);
      await expectOnFirstScreen(
        page,
        card(page).getByRole("heading", { name: "Refund $75.00 to payment pay_1" }),
        card(page).getByText("Nobody has looked the order up."),
        card(page).getByTitle(request.input_hash),
        card(page).getByText("Paused", { exact: true }),
      );
      await expect(card(page)).toContainText("amount$75.00 sent as 7500");
      await expect(card(page)).toContainText(/What the record says.*no such result.*Where the totals stand.*1 of 5/);
      await page.getByRole("button", { name: /^Approve/ }).click();
      await expect(page.getByRole("dialog")).toContainText("it will not run until someone resumes");
    });

    test("a mail to 800 people and a long field name make a short, readable card", async ({ page, team, signIn }) => {
      const { agent } = await shop(team);
      const to = Array.from({ length: 800 }, (_, n) => `c${n}@example.com`);
      const options = { [`delivery_${"preferences_".repeat(8)}`]: { fallback_channel_when_bounced: "letter by post" } };
      const request = await gate.propose(agent, {
        tool: "mail",
        operation: "send",
        input: { to, subject: "Recall", options },
      });
      await signIn("approver");
      await openCard(page, request);
      await expectOnFirstScreen(
        page,
        card(page).getByRole("heading", { level: 2 }),
        card(page).getByTitle(request.input_hash),
      );
      expect((await card(page).boundingBox()).height).toBeLessThan(1400);
      expect((await card(page).getByText("letter by post").boundingBox()).height).toBeLessThan(25);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      await expect(card(page)).toContainText("800 items");
      await card(page)
        .getByRole("button", { name: /Uncover/ })
        .click();
      await expect(card(page)).toContainText("c799@example.com");
      expect((await card(page).boundingBox()).height).toBeLessThan(1600);
      await expectAccessible(page);
    });
  });
}

test("a denial being typed outlives a colleague's approval, and stops the action", async ({ page, team, signIn }) => {
  const { refund, now } = await shop(team);
  const [request, ann] = [await refund(), await team.person("approver", { name: "Ann" })];
  await signIn("approver", { name: "Bob" });
  await openCard(page, request);
  await page.getByRole("button", { name: /^Deny/ }).click();
  await page.getByLabel("Reason").fill("Ask mia@example.com first");
  await decide(ann, request, "approved");
  await expect(page.getByText(/new event/)).toBeAttached();

  await page.getByRole("button", { name: "Deny $75.00 refund" }).click();
  await expect(page.getByRole("dialog")).toContainText("the agent would be told: “Ask [masked email] first”");
  expect((await now(request)).state).toBe("approved");
  await page.getByRole("button", { name: "Deny $75.00 refund" }).click();
  await expect(page.getByText("Denied: Refund $75.00")).toBeVisible();
  expect(await now(request)).toMatchObject({ state: "denied", reason: "Ask [masked email] first" });

  await openCard(page, request);
  await expect(card(page)).toContainText("Denied by Bob. Ann had approved it.");
  await expect(card(page)).not.toContainText("Approved by");
});

test("a request for three counts those still needed, and once approved it can be stopped", async ({
  page,
  team,
  signIn,
}) => {
  const { refund, now } = await shop(team, { approval: { approvers: 3 } });
  const [request, ...others] = [await refund(), await team.person("approver"), await team.person("approver")];
  await signIn("approver");
  await openCard(page, request);
  await page.getByRole("button", { name: /^Approve/ }).click();
  await page.getByRole("button", { name: "Approve $75.00 refund" }).click();
  await expect(page.getByText("You approved, and it needs 2 more approvals")).toBeVisible();

  for (const other of others) await decide(other, request, "approved");
  await signIn("approver");
  await openCard(page, request);
  await page.getByRole("button", { name: /^Stop/ }).click();
  await page.getByLabel("Reason").fill("The wrong order");
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await now(request)).state).toBe("denied");
});

test("an amount is edited in its currency, and must be one that can be paid", async ({ page, team, signIn }) => {
  const { refund } = await shop(team);
  const request = await refund();
  await signIn("approver");
  await openCard(page, request);
  await page.getByRole("button", { name: /^Edit/ }).click();
  const amount = page.getByLabel("amount, in USD");
  await expect(amount).toHaveValue("75.00");
  const answers = { "25.505": "such as 25.50", 0: "above zero", "-100": "above zero", "25.50": "Refund $25.50" };
  for (const typed of ["0", "25.505", "-100", "25.50"]) {
    await amount.fill(typed);
    await page.getByRole("button", { name: "Review the edit" }).click();
    await expect(page.getByRole("dialog")).toContainText(answers[typed]);
  }
});

test("an expired request is on a tab, and can be asked again", async ({ page, team, signIn }) => {
  const { refund, now } = await shop(team);
  const [request, approver] = [await refund(), await signIn("approver")];
  await expect(atTime(Date.now() + 3_601_000, () => decide(approver, request, "approved"))).rejects.toThrow("expired");
  await open(page, "/approvals");
  await page.getByRole("link", { name: "Expired" }).click();
  await expect(page.getByRole("region", { name: "Expired requests" })).toContainText("Refund $75.00");
  await page.getByRole("button", { name: "Ask again" }).click();
  await expect.poll(async () => (await now(request)).state).toBe("awaiting_approval");
});
