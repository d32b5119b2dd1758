import { sql } from "@/db/client";
import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { caseJson } from "../support/cases";
import { expect, expectAccessible, test } from "./fixtures";

async function shop(team) {
  await applyCatalogue(team.operator, caseJson("tools.json"));
  const agent = await team.key(undefined, ["refunds:write"]);
  const refund = (payment_id, amount, fields = {}, more = {}) =>
    gate.propose(agent, {
      tool: "payments",
      operation: "create_refund",
      input: { payment_id, amount, currency: "USD", ...more },
      ...fields,
    });
  return { agent, refund, stateOf: async ({ action_id }) => (await gate.getAction(agent, action_id)).state };
}

const card = (page) => page.getByRole("article", { name: "The open request" });

/** Keys do nothing until the page's script has loaded, which is when it pins the open request in the URL. */
async function openInbox(page) {
  await page.goto("/approvals");
  await page.waitForURL(/action=/);
}

test("an approver approves one refund and denies the next by keyboard, and waiting clients learn of each", async ({
  page,
  team,
  signIn,
  request,
}) => {
  const { agent, refund } = await shop(team);
  await recordEvents(agent, [
    { event_type: "message.recorded", conversation_id: "c", role: "customer", text: "The lamp came broken." },
  ]);
  const [first, second] = [await refund("pay_1", 4800, { conversation_id: "c" }), await refund("pay_2", 9900)];
  const waitFor = ({ action_id }) =>
    request
      .get(`/api/v1/actions/${action_id}?wait=60`, { headers: { authorization: `Bearer ${agent.token}` }, timeout: 0 })
      .then((reply) => reply.json());
  await signIn("approver");
  await openInbox(page);
  const [one, other] = [waitFor(first), waitFor(second)];

  await expect(card(page)).toContainText("Refund $48.00 to payment pay_1");
  await expect(card(page)).toContainText("The lamp came broken.");
  await expect(card(page).getByTitle(first.input_hash)).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("a");
  await expect(page.getByRole("button", { name: "Approve $48.00 refund" })).toBeVisible();
  await page.keyboard.press("Enter");
  expect(await one).toMatchObject({ state: "approved" });

  await expect(card(page)).toContainText("Refund $99.00 to payment pay_2");
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  await page.keyboard.press("r");
  await page.getByLabel("Category").selectOption("suspected_fraud");
  await page.getByLabel("Reason").fill("Third claim this week");
  await page.keyboard.press("Enter");
  expect(await other).toMatchObject({ state: "denied", reason: "Third claim this week" });
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
});

test("a more urgent request arrives live without replacing the open one", async ({ page, team, signIn }) => {
  const { agent, refund } = await shop(team);
  await gate.propose(agent, { tool: "mail", operation: "send", input: { to: "mia@example.com", subject: "Sorry" } });
  await signIn("approver");
  await openInbox(page);
  await refund("pay_1", 4800);
  await expect(page.getByRole("region", { name: "Waiting requests" }).getByRole("link")).toHaveText([
    /Refund \$48/,
    /Send "Sorry"/,
  ]);
  await expect(card(page)).toContainText('Send "Sorry"');
  await page.keyboard.press("k");
  await expect(card(page)).toContainText("Refund $48.00");
});

test("an approver uncovers a masked field, which is logged, and support can neither see it nor decide", async ({
  page,
  team,
  signIn,
}) => {
  const { agent } = await shop(team);
  await gate.propose(agent, { tool: "mail", operation: "send", input: { to: "mia@example.com", subject: "Sorry" } });
  await signIn("support");
  await openInbox(page);
  await expect(card(page)).toContainText("Only an approver can decide");
  await expect(card(page).getByRole("button", { name: /Approve|Uncover/ })).toHaveCount(0);
  expect(await page.content()).not.toContain("mia@example.com");

  const approver = await signIn("approver");
  await openInbox(page);
  expect(await page.content()).not.toContain("mia@example.com");
  await page.getByRole("button", { name: /Uncover to/ }).click();
  await expect(card(page)).toContainText("mia@example.com");
  const logged =
    await sql()`select envelope from events where workspace_id = ${team.workspace.id} and event_type = 'field.uncovered'`;
  expect(logged.map(({ envelope }) => JSON.parse(envelope).by)).toEqual([approver.id]);
});

test("on a phone, an approver edits an amount, reads what it comes to, approves it, and withdraws", async ({
  page,
  team,
  signIn,
}) => {
  const { refund, stateOf } = await shop(team);
  const original = await refund("pay_1", 4800);
  await page.setViewportSize({ width: 375, height: 700 });
  await signIn("approver");
  await openInbox(page);
  await expect(page.getByRole("button", { name: /^Approve/ })).toBeInViewport();
  await page.getByRole("button", { name: /^Edit/ }).click();
  await page.getByLabel("amount").fill("24");
  await page.getByRole("button", { name: "Review the edit" }).click();
  await expect(page.getByRole("dialog")).toContainText("Refund $24.00 to payment pay_1");
  await page.getByRole("button", { name: "Approve the edit" }).click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  expect(await stateOf(original)).toBe("superseded");

  await page.getByRole("link", { name: "Decided" }).click();
  await expect(card(page)).toContainText("$48.00 → $24.00");
  await page.getByRole("button", { name: "Withdraw my approval" }).click();
  await expect(card(page)).toContainText("Needs 1 approver");
});

test("a twin is shown with its outcome, so that approving it is enough to begin", async ({ page, team, signIn }) => {
  const { agent, refund, stateOf } = await shop(team);
  const input = { payment_id: "pay_1", amount: 4800, currency: "USD" };
  const [done, twin] = [await refund("pay_1", 4800), await refund("pay_1", 4800)];
  await gate.decide(await team.person("approver"), done.action_id, {
    decision: "approved",
    input_hash: done.input_hash,
  });
  const { attempt_id } = await gate.begin(agent, done.action_id, { input });
  await gate.finish(agent, done.action_id, attempt_id, { result: "succeeded", external_reference: "rf_1" });

  await signIn("approver");
  await openInbox(page);
  await expect(card(page)).toContainText(/This may be a duplicate.*Completed.*rf_1/);
  await page.keyboard.press("a");
  await page.getByRole("button", { name: "Approve $48.00 refund" }).click();
  await expect.poll(() => stateOf(twin)).toBe("approved");
  expect(await gate.begin(agent, twin.action_id, { input })).toHaveProperty("idempotency_key");
});

test("several requests are denied at once", async ({ page, team, signIn }) => {
  const { refund, stateOf } = await shop(team);
  const all = [await refund("pay_1", 4800), await refund("pay_2", 4800), await refund("pay_3", 4800)];
  await signIn("approver");
  await openInbox(page);
  await page.getByLabel("Select all").check();
  await page.getByLabel(/Select: .*pay_2/).uncheck();
  await page.getByRole("button", { name: "Deny 2…" }).click();
  await page.getByLabel("Reason").fill("A bad release");
  await page.getByRole("button", { name: "Deny 2 requests" }).click();
  await expect(page.getByText("Denied 2 requests.")).toBeVisible();
  await expect(card(page)).toContainText("pay_2");
  expect(await Promise.all(all.map(stateOf))).toEqual(["denied", "awaiting_approval", "denied"]);
});

test("finance resolves an unknown action from its trace", async ({ page, team, signIn }) => {
  const { agent, refund, stateOf } = await shop(team);
  const action = await refund("pay_1", 1500);
  const { attempt_id } = await gate.begin(agent, action.action_id, {
    input: { payment_id: "pay_1", amount: 1500, currency: "USD" },
  });
  await gate.finish(agent, action.action_id, attempt_id, { result: "timeout_unknown" });
  await signIn("finance");
  await page.goto(`/traces/${action.trace_id}`);
  await page.getByLabel(/^It happened/).check();
  await page.getByLabel("How do you know?").fill("It is in the provider's dashboard");
  await page.getByLabel("Its reference, if it happened").fill("rf_9");
  await page.getByRole("button", { name: "Record the outcome" }).click();
  await expect.poll(() => stateOf(action)).toBe("reconciled");
});
