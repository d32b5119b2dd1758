import { links } from "@/lib/links";
import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { countVerdicts, reviewTrace } from "@/lib/server/features/review/verdicts";
import { call } from "../support/findings";
import { refundCall, shopWithTools } from "../support/shop";
import { expect, expectAccessible, test } from "./fixtures";

test("a resolution typed on a stale page is kept, and becomes a correction", async ({ page, team, signIn }) => {
  await shopWithTools(team);
  const agent = await team.key(undefined, ["refunds:write"]);
  const refund = refundCall("pay_1", 1500);
  await gate.propose(agent, { ...refund, action_id: "a" });
  await gate.begin(agent, "a", { input: refund.input, attempt_id: "1" });
  await gate.finish(agent, "a", "1", { result: "timeout_unknown" });
  const colleague = await team.person("approver", { name: "Ann" });
  await signIn("finance", { name: "Bob" });

  await page.goto("/findings");
  await page.getByRole("link", { name: "Outcome unknown", exact: true }).click();
  await page.getByRole("radio", { name: "It happened" }).check();
  await expect(page.getByRole("button", { name: "Resolve", exact: true })).toHaveCount(0);
  await page.getByLabel("How do you know?").fill("It is on the statement");
  await gate.resolve(colleague, "a", { resolution: "did_not_happen", reason: "Not in the dashboard" });
  await page.getByRole("button", { name: "Record the outcome" }).click();
  await expect(page.getByText("It has been recorded that it did not happen.")).toBeVisible();
  await expect(page.getByText("Changed by Ann")).toBeVisible();

  await page.getByRole("button", { name: "Show the latest" }).click();
  await expect(page.getByText("It is on record that it did not happen.")).toBeVisible();
  await expect(page.getByLabel("How do you know?")).toHaveValue("It is on the statement");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Record the correction" }).click();
  await expect(page.getByText("Bob corrected the earlier word, and recorded that it did happen")).toBeVisible();
  await expect(page.getByText("Ann looked, and recorded that it did not happen")).toBeVisible();
  await expect(page.getByRole("button", { name: "Correct the recorded outcome" })).toBeVisible();
});

test("a held key gives one verdict, and a colleague's verdict is shown before it is replaced", async ({
  page,
  team,
  signIn,
}) => {
  await applyCatalogue(team.operator, {
    tools: [{ tool: "orders", kind: "read", review_mode: "sample", sample_rate: 1 }],
  });
  await recordEvents(
    team.operator,
    ["a", "b", "c"].map((id) => call(id, "orders.get", { id })),
  );
  const colleague = await team.person("support", { name: "Ann" });
  await signIn("support");
  await page.goto("/review");
  await page.waitForURL(/action=c/);

  await page.keyboard.down("f");
  await page.waitForURL(/action=b/);
  await expect(page.getByText("You called the last one fine.")).toBeVisible();
  await page.keyboard.down("f");
  await page.keyboard.up("f");

  await page.getByLabel("Note").fill("Looks right to me");
  await reviewTrace(colleague, "b", "wrong", "Wrong order");
  await page.getByRole("button", { name: "Fine" }).click();
  await expect(page.getByText("This trace has just been called wrong: “Wrong order”.")).toBeVisible();
  expect(await countVerdicts(colleague)).toEqual({ fine: 1, wrong: 1 });
  await expect(page.getByLabel("Note")).toHaveValue("Looks right to me");

  await page.goto("/review?verdict=wrong");
  await page.getByRole("link", { name: "Review again" }).click();
  await expect(page.getByText("Ann called it wrong")).toBeVisible();
  await expect(page.getByLabel("Note")).toHaveValue("Wrong order");
});

test("odd ids, a masked customer and a late message all open", async ({ page, team, signIn }) => {
  const said = (conversation_id, text, more = {}) => ({
    event_type: "message.recorded",
    conversation_id,
    role: "customer",
    text,
    ...more,
  });
  await recordEvents(team.operator, [
    said("..", "Two dots", { customer_id: "mia@example.com" }),
    said("%", "Per cent"),
    ...Array.from({ length: 250 }, (_, n) => said("long", n === 249 ? "A dented samovar" : `Turn ${n}`)),
  ]);
  await signIn("support");
  await page.goto(links.conversation("%"));
  await expect(page.getByText("Per cent")).toBeVisible();
  expect((await page.request.get("/conversations/%E0%A4%A")).status()).toBe(404);
  expect(await (await page.request.get("/conversations/%")).text()).toContain("Per cent");

  await page.goto("/conversations");
  await page.getByRole("link", { name: "Two dots" }).click();
  await page.getByRole("link", { name: "[masked email]" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Customer [masked email]");

  await page.goto(links.search("samovar"));
  await page.getByRole("link", { name: /samovar/ }).click();
  await expect(page.getByText("Part 3 of 3")).toBeVisible();
  await expect(page.getByText("A dented samovar")).toBeInViewport();
});
