import { links } from "@/lib/links";
import { recordEvents } from "@/lib/server/core/record/record";
import { refundCall, shopWithStories, shopWithTools } from "../support/shop";
import { expect, expectAccessible, open, test } from "./fixtures";

const DOUBLE = links.action("act_double-refund_1");

const steps = (page, column) => page.getByRole("button", { name: new RegExp(`^${column}:`) });
const detail = (page) => page.getByRole("region", { name: "The chosen step" });
const story = (page) => page.locator("section", { has: page.getByRole("heading", { name: "The story" }) });

async function record(team, events) {
  expect((await recordEvents(team.operator, events)).rejected).toEqual([]);
}

for (const [width, height] of [
  [1366, 650],
  [390, 660],
]) {
  test(`at ${width}×${height}, one approval, two attempts and two refunds are on the first screen`, async ({
    page,
    team,
    signIn,
  }) => {
    await shopWithStories(team);
    await signIn("support");
    await page.setViewportSize({ width, height });
    await open(page, DOUBLE);
    await expect(page.getByRole("heading", { level: 1 })).toBeInViewport({ ratio: 1 });
    for (const [column, count] of Object.entries({ intent: 1, approval: 1, attempt: 2, effect: 2 })) {
      await expect(steps(page, column)).toHaveCount(count);
      for (const step of await steps(page, column).all()) await expect(step).toBeInViewport({ ratio: 1 });
    }
    // Neither needs its colour.
    await expect(steps(page, "attempt").first()).toHaveCSS("border-top-style", "dashed");
    await expect(steps(page, "effect").last()).toHaveCSS("background-image", /gradient/);
    await expect(page.locator("[data-shape=diamond]")).toHaveCount(2);
    await expect(page.getByText("was sent with no status check")).toHaveCount(1);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });
}

test("a step is chosen by keyboard, and lives in the address", async ({ page, team, signIn }) => {
  await shopWithStories(team);
  await signIn("support");
  await open(page, DOUBLE);
  await steps(page, "intent").focus();
  await page.keyboard.press("Enter");
  await expect(detail(page)).toContainText("pay_double-refund");
  for (const key of ["ArrowRight", "ArrowRight", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  await expect(steps(page, "effect").last()).toBeFocused();
  await expect(detail(page)).toContainText("$48.00 more than was asked for");
  await expect(page).toHaveURL(/step=effect-\d+/);
  await expectAccessible(page);

  await page.reload();
  await expect(steps(page, "effect").last()).toHaveAttribute("aria-expanded", "true");
  await page.goBack();
  await expect(detail(page)).toHaveCount(0);

  await record(team, [
    { action_id: "changed", event_type: "action.proposed", ...refundCall("pay_1", 4800) },
    { action_id: "changed", event_type: "approval.granted", approver: { id: "ann" } },
    { action_id: "changed", event_type: "tool.attempt.finished", ...refundCall("pay_1", 9600), result: "succeeded" },
  ]);
  await open(page, links.action("changed"));
  await expect(page.locator("[data-line=broken]")).toHaveCount(1);
  await steps(page, "attempt").click();
  await expect(detail(page)).toContainText(/amount4800 → 9600.*Hash approved.*Hash sent/);
  await detail(page).getByRole("button", { name: "Close the step" }).press("Escape");
  await expect(steps(page, "attempt")).toBeFocused();
  await expect(page).not.toHaveURL(/step=/);
});

test("on paper the picture runs across, with its ids, and the story has room", async ({ page, team, signIn }) => {
  await shopWithStories(team);
  await signIn("support");
  // A4, less its margins.
  await page.setViewportSize({ width: 673, height: 1000 });
  await open(page, DOUBLE);
  await page.emulateMedia({ media: "print" });
  const [intent, effect] = [
    await steps(page, "intent").boundingBox(),
    await steps(page, "effect").first().boundingBox(),
  ];
  expect(effect.x).toBeGreaterThan(intent.x + intent.width);
  expect(effect.x + effect.width).toBeLessThan(673);
  await expect(page.getByText("job_act_double-refund_1").first()).toBeVisible();
  expect((await story(page).getByText("was sent with no status check").boundingBox()).width).toBeGreaterThan(400);
});

test("a read is drawn when it is chosen, with its evidence, and messages have their date", async ({
  page,
  team,
  signIn,
}) => {
  await shopWithTools(team);
  const ids = { conversation_id: "c", trace_id: "t" };
  const done = { ...ids, event_type: "tool.attempt.finished", result: "succeeded" };
  const said = (text, occurred_at) => ({ ...ids, event_type: "message.recorded", role: "customer", text, occurred_at });
  await record(team, [
    said("Where is it?", "2026-07-15T12:00:00Z"),
    {
      ...done,
      action_id: "look",
      tool: "orders",
      operation: "get",
      input: { order_id: "A-7" },
      output: { status: "lost" },
      occurred_at: "2026-07-15T12:00:05Z",
    },
    { ...done, ...refundCall("pay_1", 900), action_id: "pay", occurred_at: "2026-07-15T12:00:09Z" },
    said("Still nothing", "2026-07-18T12:00:00Z"),
  ]);
  await signIn("evidence");
  await open(page, "/traces/t");
  await expect(story(page).getByRole("listitem").filter({ hasText: "Still nothing" })).toContainText("Jul 18");
  await story(page)
    .getByRole("link", { name: /orders\.get/ })
    .click();
  await page
    .getByRole("article")
    .filter({ hasText: "It only reads" })
    .getByRole("button", { name: "Open evidence" })
    .click();
  await page.getByLabel("Reason").fill("Ticket 7");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toContainText('"status": "lost"');

  await open(page, "/conversations/c");
  await expect(page.locator("[id^=message-]")).toContainText(["Jul 15", "Jul 18"]);
});

test("at 5,000 events the page is small, draws only the lines in view, and prints whole", async ({
  page,
  team,
  signIn,
}) => {
  await shopWithTools(team);
  const at = (n) => ({ trace_id: "long", occurred_at: new Date(Date.UTC(2026, 6, 15) + 3000 * n).toISOString() });
  const turn = (_, n) => [
    { ...at(2 * n), event_type: "message.recorded", role: "agent", text: `Line ${n}.` },
    {
      ...at(2 * n + 1),
      event_type: "tool.attempt.finished",
      action_id: `a${n}`,
      tool: "reports",
      result: n === 2000 ? "timeout_unknown" : "succeeded",
    },
  ];
  const events = Array.from({ length: 2500 }, turn).flat();
  for (let from = 0; from < events.length; from += 1000) await record(team, events.slice(from, from + 1000));
  await signIn("support");
  await open(page, "/traces/long");
  const bytes = (await (await page.request.get(page.url())).body()).length;
  expect(bytes).toBeLessThan(1_500_000);
  await expect(steps(page, "attempt").first()).toContainText("No answer");

  const lines = story(page).getByRole("listitem");
  await expect(lines.first()).toContainText("Line 0.");
  expect(await lines.count()).toBeLessThan(100);
  await page.keyboard.press("End");
  await expect(story(page).getByText("Line 2499.")).toBeAttached();

  await page.emulateMedia({ media: "print" });
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  expect(await page.locator("ol > li").count()).toBe(5000);
  await expect(page.getByText("with personal data masked")).toBeVisible();
  await expect(page.locator("nav:visible")).toHaveCount(0);
});
