import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { pause } from "@/lib/server/features/pauses/pauses";
import { expect, expectAccessible, test } from "./fixtures";

const REFUND = {
  ...{ tool: "payments", operation: "create_refund", kind: "refund", review_mode: "sample" },
  consequence: "Refund {amount} on order {target}",
  target: "input.order_id",
  amount: { minor: "input.amount", currency: "USD" },
  facts: { order: { from: ["orders.get"] } },
  rules: [
    { id: "not-delivered", when: "has(facts.order) && facts.order.status != 'delivered'", then: "deny" },
    { id: "large", when: "input.amount > 50000", then: "require_approval", group: "finance" },
  ],
};
const TOOLS = [REFUND, { tool: "orders", operation: "get", kind: "read", review_mode: "sample" }];
const LIMITS = [{ id: "per-customer", per: ["customer"], within_s: 2_592_000, max_amount: { USD: 20_000 } }];

async function shop(team) {
  await applyCatalogue(team.operator, { tools: TOOLS, limits: LIMITS });
  const agent = await team.key();
  const context = { customer_id: "cus_1", conversation_id: "conv_1", agent: { id: "support", version: "4.1" } };
  async function refund(order_id, amount) {
    const input = { order_id, amount };
    const action = await gate.propose(agent, { tool: "payments", operation: "create_refund", input, ...context });
    const run = async () => {
      const { attempt_id } = await gate.begin(agent, action.action_id, { input });
      return (await gate.finish(agent, action.action_id, attempt_id, { result: "succeeded" })).state;
    };
    return { ...action, run };
  }
  const lookUp = (output) =>
    recordEvents(agent, [
      {
        event_type: "tool.attempt.finished",
        action_id: "look",
        tool: "orders",
        operation: "get",
        result: "succeeded",
        output,
        ...context,
      },
    ]);
  return { refund, lookUp };
}

const card = (page) => page.getByRole("article", { name: "The open request" });

test("the card says where the total stands and what the record says, and approving lifts the limit", async ({
  page,
  team,
  signIn,
}) => {
  const { refund, lookUp } = await shop(team);
  for (const [order, amount] of [
    ["1041", 12_000],
    ["1042", 7000],
  ])
    await (await refund(order, amount)).run();
  await lookUp({ id: "1043", status: "delivered" });
  const held = await refund("1043", 2500);
  await signIn("approver");
  await page.goto("/approvals");
  await page.waitForURL(/action=/);
  const totals = card(page).locator("section", { hasText: "Where the totals stand" });
  await expect(totals).toContainText("This makes $215 of $200 for this customer in 30 days.");
  await expect(totals.getByRole("link", { name: "Refund $120.00 on order 1041" })).toBeVisible();
  await expect(card(page).locator("section", { hasText: "What the record says" })).toContainText("delivered");
  await expectAccessible(page);
  await page.keyboard.press("a");
  await page.getByRole("button", { name: "Approve $25.00 refund" }).click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  expect(await held.run()).toBe("completed");
});

test("the inbox opens on what this approver may decide, and another group's request can only be denied", async ({
  page,
  team,
  signIn,
}) => {
  const { refund } = await shop(team);
  await refund("1041", 60_000);
  await signIn("approver");
  await page.goto("/approvals");
  await expect(page.getByText("Nothing is waiting for you")).toBeVisible();
  await page.getByRole("link", { name: "All waiting" }).click();
  await expect(card(page)).toContainText("Nobody in finance can approve this");
  await expect(card(page).getByRole("button", { name: "Deny" })).toBeVisible();
  await expect(card(page).getByRole("button", { name: "Approve" })).toHaveCount(0);
});

test("an approver pauses a release from any page, sees others' pauses arrive, and resumes", async ({
  page,
  team,
  signIn,
}) => {
  const { refund } = await shop(team);
  const approved = await refund("1041", 1000);
  await signIn("approver");
  await page.goto("/findings");
  await page.getByRole("button", { name: "Pause changes" }).click();
  await page.getByRole("combobox", { name: "Agent" }).fill("suport");
  await expect(page.getByText("No recent call has this name.")).toBeVisible();
  await page.getByRole("combobox", { name: "Agent" }).fill("support");
  await page.getByLabel("Version").fill("4.1");
  await page.getByLabel("Reason").fill("It refunds the wrong orders");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Pause all changes by support 4.1" }).click();

  const banner = page.getByRole("region", { name: "Pauses in force" });
  await expect(banner).toContainText("It refunds the wrong orders");
  await expect(approved.run()).rejects.toMatchObject({ code: "denied" });
  await pause(team.operator, { tool: "mail", reason: "The template is broken" });
  await expect(banner).toContainText("Paused: calls of mail");
  await expectAccessible(page);

  await banner.getByRole("button", { name: "Resume all changes by support 4.1" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
  await expect(banner).not.toContainText("support");
  expect(await approved.run()).toBe("completed");
});
