import { recordEvents } from "@/lib/server/core/record/record";
import { erase } from "@/lib/server/features/privacy/erase";
import { call } from "../support/findings";
import { shopWithTools } from "../support/shop";
import { exported } from "./finance-pages";
import { at, expect, expectAccessible, open, test } from "./fixtures";

test.use({ timezoneId: "Asia/Tokyo" });

const ids = (n) => ({ conversation_id: `zd-${n}`, customer_id: n === 0 ? "mia@example.com" : `cus_${n}` });
const day = (n) => new Date(Date.UTC(2026, 4, 1 + n, 20, 30)).toISOString();

/** A refund a day for 60 days. The oldest, on the second page, is the largest. */
test.beforeEach(async ({ team }) => {
  await shopWithTools(team);
  const refunds = Array.from({ length: 60 }, (_, n) => {
    const input = { payment_id: `pay_${n}`, order_id: `${7000 + n}`, amount: n === 0 ? 1900 : 100, currency: "USD" };
    return call(`act_${n}`, "payments.create_refund", input, {
      ...ids(n),
      occurred_at: day(n),
      external_reference: `rf_${n}`,
    });
  });
  await recordEvents(team.operator, [
    ...refunds,
    call("look", "orders.get", { order_id: "7000" }, { ...ids(0), occurred_at: day(0).replace(":30", ":45") }),
  ]);
});

const rows = (page) => page.locator("tbody tr");

test("the whole list is sorted, its columns are chosen, and both are in the address and the CSV", async ({
  page,
  signIn,
}) => {
  await signIn("support");
  await open(page, "/actions");
  await page.getByRole("button", { name: "Amount" }).click();
  await expect(rows(page).first()).toContainText("$19.00");
  await expect(page.getByRole("columnheader", { name: "Amount" })).toHaveAttribute("aria-sort", "descending");
  await expect(rows(page).first().locator("time")).toHaveText(/^May 2,( 2026,)? 05:30$/);
  await expect(rows(page).first().locator("time")).toHaveAttribute("title", "May 1, 2026, 20:30:00 UTC");

  await page.getByRole("button", { name: "Sort and columns" }).click();
  await page.getByRole("checkbox", { name: "Reference" }).check();
  await page.getByRole("checkbox", { name: "Agent", exact: true }).uncheck();
  await expectAccessible(page);
  await expect(page).toHaveURL(at("/actions?sort=-amount&columns=state%2Camount%2Ccustomer%2Creference%2Cwhen"));
  await page.reload();
  expect(await exported(page)).toMatch(/^[^\n]*\n"act_0"/);
  await page.getByRole("link", { name: "Next" }).click();
  await expect(rows(page)).toHaveCount(11);
  await expect(page.getByRole("columnheader")).toHaveText([
    "Action",
    "State",
    "Amount",
    "Customer",
    "Reference",
    "When",
    "Preview",
  ]);
});

test("dragging across the chart sets the range, and the totals follow", async ({ page, signIn }) => {
  await signIn("support");
  await open(page, "/actions");
  const totals = page.getByRole("list", { name: "Totals" });
  await expect(totals).toContainText("$78.00 Refund · 60 actions");
  const middleOf = async (name) => {
    const { x, y, width, height } = await page.getByRole("link", { name }).boundingBox();
    return [x + width / 2, y + height / 2];
  };
  await page.mouse.move(...(await middleOf("May 10, 2026: 1")), { steps: 3 });
  await page.mouse.down();
  await page.mouse.move(...(await middleOf("May 14, 2026: 1")), { steps: 8 });
  await expect(page.locator("rect.fill-accent\\/15")).toBeVisible();
  await page.mouse.move((await middleOf("May 14, 2026: 1"))[0], 5);
  await page.mouse.up();
  await expect(page).toHaveURL(at("/actions?from=2026-05-09T15%3A00%3A00Z&to=2026-05-14T15%3A00%3A00Z"));
  await expect(rows(page)).toHaveCount(5);
  await expect(totals).toContainText("$5.00 Refund · 5 actions");

  await page.getByRole("button", { name: /^Range/ }).click();
  await expect(page.getByLabel("To, day")).toHaveValue("2026-05-14");
  await page.getByLabel("From, day").fill("2026-05-20");
  await expect(page.getByText("“From” must come before “To”.")).toBeVisible();
  await expect(page.getByRole("button", { name: "Show this range" })).toBeDisabled();
  await page.getByLabel("To, day").fill("2026-05-22");
  await page.getByLabel("To, time").fill("05:31");
  await page.getByRole("button", { name: "Show this range" }).click();
  await expect(rows(page)).toHaveCount(3);
  await page.goBack();
  await expect(rows(page)).toHaveCount(5);
});

test("an order number and Enter opens the order, which leads to its customer and their ticket", async ({
  page,
  signIn,
  team,
}) => {
  await signIn("admin");
  await open(page, "/settings/helpdesk");
  await page.getByLabel("The address of a ticket").fill("javascript:alert({number})");
  await page.getByRole("button", { name: "Save the link" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("must begin with https://");
  await page.getByLabel("The address of a ticket").fill("https://help.example.com/t/{number}");
  await page.getByRole("button", { name: "Save the link" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();

  await page.getByRole("combobox", { name: "Search" }).fill("7000");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Order 7000");
  await expect(page.getByText("The $19.00 refund went through")).toBeVisible();
  await expect(page.getByRole("region", { name: "What you can say" })).toContainText("rf_0");
  await page.getByRole("link", { name: /masked email/ }).click();
  await expect(page).toHaveURL(/\/customers\/~[\w-]{16}$/);
  await expect(page.getByRole("link", { name: "Ticket" })).toHaveAttribute("href", "https://help.example.com/t/0");

  const address = page.url();
  await page.goto("/conversations/zd-0");
  await page.getByRole("link", { name: /masked email/ }).click();
  await expect(page).toHaveURL(address);
  await page.goto("/customers/mia%40example.com");
  await expect(page).toHaveURL(address);

  await erase(team.operator, { who: "mia@example.com", reason: "She asked" });
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("An erased customer");
  await expect(page.getByText("This customer’s data was erased on")).toBeVisible();
  await expect(page.getByRole("list", { name: "Totals" })).toContainText("$19.00");
  await expect(page.getByRole("link", { name: "Ticket" })).toHaveCount(0);
});

test("on a phone every list has its times, and can be sorted", async ({ page, signIn, team }) => {
  await recordEvents(team.operator, [call("lost", "mail.send", {}, { result: "timeout_unknown" })]);
  await signIn("support");
  await page.setViewportSize({ width: 360, height: 740 });
  for (const list of ["/findings", "/conversations", "/actions"]) {
    await open(page, list);
    await expect(rows(page).first().locator("time")).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
  await page.getByRole("button", { name: "Sort and columns" }).click();
  await page.getByLabel("Sort by").selectOption("Amount, largest first");
  await expect(rows(page).first()).toContainText("$19.00");
});
