import { propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { catalogueInForce } from "@/lib/server/features/catalogue/catalogue";
import { call } from "../support/findings";
import { expect, expectAccessible, open, test } from "./fixtures";

const READ = { tool: "orders", operation: "get", kind: "read", review_mode: "sample" };
const REFUND = {
  tool: "refund",
  kind: "refund",
  review_mode: "pre_approval",
  consequence: "Refund {amount} on order {input.order_id}",
  amount: { minor: "input.amount", currency: "USD" },
  rules: [{ id: "small", when: "input.amount <= 10000", then: "allow" }],
};

const visit = (order_id, status, amount, daysAgo) => {
  const ids = (second) => ({
    conversation_id: order_id,
    customer_id: "cus_1",
    occurred_at: new Date(Date.now() - daysAgo * 86_400_000 + second * 1000).toISOString(),
  });
  return [
    call(`look-${order_id}`, "orders.get", { order_id }, { ...ids(0), output: { id: order_id, status } }),
    call(`refund-${order_id}`, "refund", { order_id, amount }, ids(1)),
  ];
};

test.beforeEach(async ({ team, signIn }) => {
  await applyCatalogue(team.operator, { tools: [READ, REFUND] });
  const visits = [visit("A", "delivered", 9000, 3), visit("B", "packed", 4800, 2), visit("C", "delivered", 8000, 1)];
  await recordEvents(team.operator, visits.flat());
  await signIn("admin");
});

test("a rule on what the record says is made by choosing, tried, and then holds at the gate", async ({
  page,
  team,
}) => {
  await open(page, "/tools/entry?tool=refund");
  await page.getByRole("button", { name: "Add a rule" }).click();
  await page.getByLabel("Rule 1: treatment").selectOption("Deny");
  await page.getByLabel("Rule 1: if or unless").selectOption("unless");
  await page.getByLabel("Rule 1, condition 1: field").selectOption("The order’s status");
  await page.getByLabel("Rule 1, condition 1: value").fill("delivered");
  await expect(page.getByRole("group", { name: "Rule 1" })).toContainText(
    "Deny unless the order’s status is “delivered”.",
  );
  await expect(page.getByRole("group", { name: "Fact 1" })).toContainText("where its id is the request’s order id");
  await page.getByRole("button", { name: "Try on past actions" }).click();
  await expect(page.getByText("Of 3 actions, it would have held 1 action, worth $48.00.")).toBeVisible();
  await expect(page.getByRole("list", { name: "What you changed" })).toContainText(/order-status.*Would have denied 1/);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save as version 2" }).click();
  await expect(page.getByText("Version 2 of the catalogue is in force")).toBeVisible();

  const again = { tool: "refund", input: { order_id: "B", amount: 100 }, conversation_id: "B" };
  expect(await propose(await team.key(), again)).toMatchObject({
    state: "denied",
    reason: expect.stringContaining("order-status"),
  });
  await page.reload();
  await expect(page.getByRole("group", { name: "Rule 1" })).toContainText("At the gate in 30 days: denied 1.");
});

// The API and the pages each have a copy of the CEL library, and only a running server has Next's globals.
test("a rule that reads times works at the running server's gate, and on its pages", async ({
  page,
  team,
  request,
}) => {
  const below = (amount) =>
    `now.getHours('Europe/Berlin') < 24 && now > timestamp('2020-01-01T00:00:00Z') && input.amount < ${amount}`;
  const rules = [{ id: "small", when: below(10_000), then: "allow" }];
  await applyCatalogue(team.operator, { tools: [READ, { ...REFUND, rules }] });
  const headers = { authorization: `Bearer ${(await team.key()).token}` };
  const data = { tool: "refund", input: { order_id: "D", amount: 100 } };
  expect(await (await request.post("/api/v1/actions", { headers, data })).json()).toMatchObject({ state: "approved" });

  await open(page, "/tools/entry?tool=refund");
  await page.getByRole("button", { name: "Edit Rule 1" }).click();
  await page.getByLabel("Rule 1: condition").fill(below(8500));
  await page.getByRole("button", { name: "Try on past actions" }).click();
  await expect(page.getByText("Of 4 actions, it would have held 1 action, worth $90.00.")).toBeVisible();
});

test("a limit of $200 a customer in 30 days is read back, tried and saved", async ({ page, team }) => {
  await open(page, "/tools/limits");
  await page.getByRole("link", { name: "Add a limit" }).click();
  const amount = page.getByLabel("Amount", { exact: true }).first();
  await amount.fill("-200");
  await expect(amount).toHaveAttribute("aria-invalid", "true");
  await expect(page.getByText("With neither, it only keeps totals.")).toBeVisible();
  await amount.fill("200");
  await expect(page.getByText("At most $200 per customer in 30 days, over refund actions.")).toBeVisible();
  await page.getByRole("button", { name: "Try on past actions" }).click();
  await expect(page.getByText("Of 3 actions, it would have held 1 action, worth $80.00.")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save as version 2" }).click();
  await expect(page.getByText("Version 2 of the catalogue is in force")).toBeVisible();
  expect((await catalogueInForce(team.operator)).limits).toMatchObject([
    { max_amount: { USD: 20_000 } },
    { id: "repeated-on-target" },
  ]);
});

test("a new limit that someone else got in ahead of is saved beside theirs", async ({ page, team }) => {
  await open(page, "/tools/limit");
  await page.getByLabel("Actions", { exact: true }).fill("5");
  const theirs = { id: "per-customer", per: ["customer"], within_s: 60, max_count: 1 };
  await applyCatalogue(team.operator, { tools: [READ, REFUND], limits: [theirs] });
  await page.getByRole("button", { name: /^Save as version/ }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText('"per-customer" has been added meanwhile');
  await page.getByRole("button", { name: "Show the latest" }).click();
  await page.getByRole("button", { name: "Save as version 3" }).click();
  await expect(page.getByText("Version 3 of the catalogue is in force")).toBeVisible();
  const { limits } = await catalogueInForce(team.operator);
  expect(limits).toEqual(
    expect.arrayContaining([theirs, expect.objectContaining({ id: "per-customer-2", max_count: 5 })]),
  );
});

test("a fault in CEL is marked at its place, as it is typed", async ({ page }) => {
  await open(page, "/tools/entry?tool=refund");
  await page.getByRole("button", { name: "Edit Rule 1" }).click();
  await page.getByRole("button", { name: "Write it in CEL" }).click();
  await page.getByLabel("Rule 1: condition").fill("input.amount < 5 && inptu.rush");
  await expect(page.getByRole("group", { name: "Rule 1" }).locator("mark")).toHaveText("inptu");
});

test("a draft outlasts a save in another tab, and a restore shows its changes first", async ({ page, team }) => {
  await open(page, "/tools/entry?tool=refund");
  await page.getByRole("button", { name: "Edit Rule 1" }).click();
  await page.getByLabel("Rule 1, condition 1: value").fill("49.50");
  const huge = { id: "huge", when: "input.amount > 100000", then: "deny" };
  await applyCatalogue(team.operator, { tools: [READ, { ...REFUND, rules: [huge, ...REFUND.rules] }] });
  await page.getByRole("button", { name: /^Save as version/ }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("refund has been changed since you opened it");
  await page.getByRole("button", { name: "Show the latest" }).click();
  await expect(page.getByRole("main").getByRole("status")).toContainText(
    "Deny if the request’s amount is more than $1,000.00",
  );
  await page.getByRole("button", { name: "Save as version 3" }).click();
  await expect(page.getByText("Version 3 of the catalogue is in force")).toBeVisible();
  expect((await catalogueInForce(team.operator)).entries[1].rules).toEqual([
    huge,
    { ...REFUND.rules[0], when: "input.amount <= 4950" },
  ]);

  await open(page, "/tools/versions?version=1");
  await page.getByRole("link", { name: "Compare and restore" }).click();
  await expect(page.getByRole("deletion")).toHaveText([/\$1,000\.00/, /\$49\.50/]);
  await page.getByRole("button", { name: "Restore it as version 4" }).click();
  await expect(page.getByRole("link", { name: /Version 4 \(in force\)/ })).toBeVisible();
});

test("with 2,000 tools, no Tools page is large", async ({ page, team }) => {
  const tools = Array.from({ length: 2000 }, (_, at) => ({ ...REFUND, operation: `op_${at}`, kind: `kind_${at}` }));
  await applyCatalogue(team.operator, { tools });
  for (const path of ["/tools", "/tools/versions", "/tools/limit", "/tools/entry?tool=refund&operation=op_1"]) {
    const response = await page.request.get(path);
    expect([path, response.ok(), (await response.body()).length < 600_000]).toEqual([path, true, true]);
  }
  await open(page, "/tools?q=op_1999");
  await expect(page.getByRole("rowheader")).toHaveText(["refund.op_1999"]);
});

test("a tool that asks for more approvers than there are says so, and so does its request", async ({ page, team }) => {
  await applyCatalogue(team.operator, { tools: [{ ...REFUND, approval: { approvers: 5 } }] });
  await Promise.all([team.person("approver"), team.person("approver")]);
  for (const path of ["/tools", "/tools/entry?tool=refund"]) {
    await page.goto(path);
    await expect(page.getByText("refund needs 5 approvers, but the workspace has 2.")).toBeVisible();
  }
  const { action_id } = await propose(await team.key(), { tool: "refund", input: { order_id: "A", amount: 20_000 } });
  await page.goto(`/approvals?action=${action_id}`);
  await expect(page.getByText("It waits until an admin adds 3 more approvers")).toBeVisible();
});
