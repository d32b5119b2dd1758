import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { caseJson } from "../support/cases";
import { refund, twoProviders, UNKNOWN } from "../support/refunds";
import { applyRun, counts, exported, upload, withReason } from "./finance-pages";
import { expect, expectAccessible, test } from "./fixtures";

// Worked out beforehand. Stripe paid 120 + 48 + 48 (the same refund again) + 30, and gave the 30 back: 216.
// PayPal paid 65 + 25 = 90, and 15 that staff refunded by hand, which is no agent's. Store credit is 10.
// So July has 306 of refunds and 316 in all, with 48 duplicated. In August 20 comes back, and 28 is written off.
const EVENTS = [
  refund("boots", "2026-07-03T10:00:00", 12000),
  refund("lamp", "2026-07-09T10:00:00", 4800),
  refund("vase", "2026-07-14T10:00:00", 3000),
  refund("coat", "2026-07-06T10:00:00", 6500, { tool: "paypal" }),
  refund("mug", "2026-07-21T10:00:00", 2500, { tool: "paypal", ...UNKNOWN }),
  refund("sorry", "2026-07-22T10:00:00", 0, {
    tool: "wallet",
    operation: "issue_credit",
    input: { account: "cus_1", amount: 1000, currency: "USD" },
  }),
];

const STRIPE = `balance_transaction_id,created_utc,currency,gross,reporting_category,source_id,charge_id
txn_1,2026-07-03 10:00:01,usd,-120.00,refund,re_boots,pay_boots
txn_2,2026-07-09 10:00:01,usd,-48.00,refund,re_lamp,pay_lamp
txn_3,2026-07-09 10:02:00,usd,-48.00,refund,re_lamp_2,pay_lamp
txn_4,2026-07-14 10:00:01,usd,-30.00,refund,re_vase,pay_vase
txn_5,2026-07-18 08:00:00,usd,30.00,refund_failure,re_vase,pay_vase
txn_6,2026-07-20 08:00:00,usd,-900.00,payout,po_1,`;

const PAYPAL = `Date,Time,Time Zone,Description,Currency,Gross,Transaction ID,Reference Txn ID
7/6/2026,03:00:02,America/Los_Angeles,Payment Refund,USD,-65.00,re_coat,pay_coat
7/21/2026,03:00:02,America/Los_Angeles,Payment Refund,USD,-25.00,8XY21,pay_mug
7/21/2026,09:12:00,America/Los_Angeles,Payment Refund,USD,-15.00,9AB77,pay_other`;

const JULY = { From: "2026-07-01", To: "2026-07-31", "Time zone": "UTC" };

async function expectFigures(page, figures) {
  const table = page.getByRole("region", { name: "Money" });
  for (const [label, amount] of Object.entries(figures)) {
    const row = table.getByRole("row").filter({ has: page.getByRole("rowheader", { name: label, exact: true }) });
    await expect(row.last().getByRole("link")).toHaveText(amount);
  }
}

test("a month with two providers, a failed refund, a wrong pair and a late recovery closes", async ({
  page,
  team,
  signIn,
}) => {
  test.slow();
  page.setDefaultTimeout(20_000);
  await applyCatalogue(team.operator, { tools: twoProviders(caseJson("tools.json").tools) });
  await recordEvents(team.operator, EVENTS);
  await signIn("finance");

  await upload(page, STRIPE, { account: "stripe", ...JULY });
  await applyRun(page);
  await expect(counts(page)).toHaveText(["2", "1", "0", "0", "0"]);
  await upload(page, PAYPAL, { account: "paypal", ...JULY });
  await applyRun(page);
  await expect(counts(page)).toHaveText(["1", "0", "0", "2", "0"]);

  await test.step("a wrong pair is made and taken back", async () => {
    await page.getByRole("link", { name: /^Only at provider \d/ }).click();
    await page.getByRole("button", { name: "Choose action for line 4" }).click();
    await page.getByLabel("Action id").fill("lamp");
    await page.getByRole("button", { name: "Show what would change" }).click();
    await expect(page.getByRole("dialog")).toContainText("paid from the account stripe");
    await page.getByLabel("Action id").fill("mug");
    await page.getByRole("button", { name: "Show what would change" }).click();
    await expect(page.getByRole("dialog")).toContainText("The action is for $25.00, and the row for $15.00.");
    await expect(page.getByRole("dialog")).toContainText("Opens a case");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Pair $15.00 refund" }).click();
    await expect(counts(page)).toHaveText(["1", "1", "1", "0", "0"]);
    await page.getByRole("link", { name: /^Amount differs \d/ }).click();
    await withReason(
      page,
      "Take back the pair of line 4",
      "Take back the pair",
      "The books then show $40.00 less paid.",
    );
    await page.getByRole("link", { name: /^To confirm/ }).click();
    await page.getByLabel("Line 3 is mug").check();
    await page.getByRole("button", { name: "Confirm 1 ticked pair" }).click();
    await expect(counts(page)).toHaveText(["2", "0", "0", "1", "0"]);
    await page.goto("/traces/mug");
    await expect(page.getByText(/took back what a statement had said/).first()).toBeAttached();
  });

  const july = {
    Refunds: "$306.00",
    Credits: "$10.00",
    "Net paid out": "$316.00",
    stripe: "$216.00",
    paypal: "$90.00",
    "Returned by the provider": "-$30.00",
    Duplicated: "$48.00",
    "Still open": "$48.00",
  };
  await test.step("July is signed off, with its case carried", async () => {
    await page.goto("/finance/close");
    await expect(page.getByRole("button", { name: "Sign off July 2026" })).toBeDisabled();
    await expectAccessible(page);
    await withReason(page, "Explain only at provider", "Explain 1 line");
    await page.getByLabel("Carry 1 open case").check();
    await page.getByLabel("Note").fill("The customer has been asked to pay it back.");
    await page.getByRole("button", { name: "Sign off July 2026" }).click();
    await expect(page.getByRole("heading", { name: "Close report for July 2026" })).toBeVisible();
    await expect(page.getByText("The ledger's entries match it.")).toBeVisible();
    await expectFigures(page, july);
    await expect(page.getByRole("row", { name: /^Total, USD/ })).toHaveText(/\$424\.00\$424\.00/);
    expect(await exported(page, "Export the journal")).toContain(
      '"DB-2026-07-USD","2026-07-31","Provider clearing: stripe",,246.00',
    );
    await expectAccessible(page);
  });

  await test.step("the late recovery and the write-off are August's", async () => {
    await upload(page, STRIPE, { account: "stripe", ...JULY });
    await expect(page.getByText(/counts as an adjustment in August 2026/)).toBeVisible();
    await page.goto("/finance/cases");
    await page.getByRole("link", { name: /pay_lamp/ }).click();
    await page.getByRole("button", { name: "Record a correction" }).click();
    await page.getByLabel("Amount, in USD").fill("20");
    await page.getByLabel("Received on").fill("2026-08-06");
    await page.getByRole("textbox", { name: "Reference" }).fill("ch_back");
    await page.getByRole("button", { name: "Record correction" }).click();
    await page.getByRole("radio", { name: /^Written off/ }).check();
    await page.getByLabel("Note").fill("The rest is not worth chasing.");
    await page.getByRole("button", { name: "Close $28.00 case" }).click();
    await expect(page.getByRole("button", { name: "Take back the outcome" })).toBeVisible();

    await page.goto("/finance/report?month=2026-07");
    await expectFigures(page, july);
    await page.goto("/finance/report");
    await expectFigures(page, {
      "Brought forward": "$48.00",
      Recovered: "-$20.00",
      Adjusted: "-$28.00",
      "Still open": "$0.00",
      "Written off": "$28.00",
    });
    await expectAccessible(page);
    await page.getByRole("link", { name: "$28.00", exact: true }).click();
    await expect(page.getByRole("region", { name: "Entries" }).locator("tbody tr")).toHaveText([
      /Written off Adjustment.*\$28\.00.*for 2026-07-09/,
    ]);
    await expectAccessible(page);
  });
});
