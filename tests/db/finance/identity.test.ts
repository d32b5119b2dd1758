import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { pairByHand } from "@/lib/server/features/finance/pairs";
import { applyRun, reconcileFile } from "@/lib/server/features/finance/reconcile";
import { getRun } from "@/lib/server/features/finance/runs";
import { caseJson } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { refund, twoProviders, UNKNOWN } from "../../support/refunds";
import { fileWith, NO_ID_MAPPING, newBooks, retriedBooks, statementPath, stripeFile } from "./books";

await openTestInstall();

const NO_ID = statementPath("no-refund-id.csv");
const WITH_PAYMENT = { ...NO_ID_MAPPING, payment: "Payment" };

test.each([
  ["in another zone", { timeZone: "Europe/Berlin" }, NO_ID],
  ["with one more column mapped", { mapping: { ...WITH_PAYMENT, action_id: "Text" } }, NO_ID],
  ["with one column fewer", { mapping: NO_ID_MAPPING }, NO_ID],
  ["exported two hours earlier", {}, fileWith(readFileSync(NO_ID, "utf8").replaceAll(" 10:", " 08:"))],
])("a statement with no ids that is applied again %s adds nothing", async (_, options, path) => {
  const books = await retriedBooks();
  const first = await reconcileFile(books.finance, NO_ID, { mapping: WITH_PAYMENT });
  expect(first.summary.suggested).toBe(5);
  await books.confirmAll(first);
  const april = { net: 21650, duplicated: 3000, still_open: 3000 };
  expect(await books.figures("2026-04")).toEqual(april);

  const draft = await reconcileFile(books.finance, path, { ...options, mode: "draft" });
  expect(draft).toMatchObject({
    events: 0,
    summary: { seen: 6, suggested: 0, counts: { matched: 4, duplicate: 1, only_in_log: 0 } },
  });
  expect((await applyRun(books.finance, draft.id)).events).toBe(0);
  expect([await books.figures("2026-04"), await books.cases()]).toEqual([april, [["act_mo4", 3000]]]);
});

test("a fuller export names the refunds that were paired, and adds none", async () => {
  const books = await retriedBooks();
  await books.confirmAll(await reconcileFile(books.finance, statementPath("stripe-default.csv")));
  const full = await reconcileFile(books.finance, statementPath("stripe-full.csv"));
  expect(full.summary).toMatchObject({ seen: 4, counts: { matched: 3, duplicate: 1 } });
  expect([await books.figures("2025-10"), await books.cases()]).toEqual([
    { net: 9900, duplicated: 3300, still_open: 3300 },
    [["act_sd3", 3300]],
  ]);
  const references = (await books.action("act_sd3")).effects.map(({ external_reference }) => external_reference);
  expect(references.sort()).toEqual(["re_sd3a", "re_sd3b"]);
  expect((await reconcileFile(books.finance, statementPath("stripe-default.csv"))).events).toBe(0);
});

test("a fuller export sets a wrong pair right, in the earlier run too", async () => {
  const books = await newBooks([
    refund("lost", "2026-07-10T10:00:00", 4800, UNKNOWN),
    refund("paid", "2026-07-10T10:01:00", 4800),
  ]);
  const bare = await reconcileFile(books.finance, stripeFile("txn_1,2026-07-10 10:00:30,usd,-48.00,refund,,"));
  await pairByHand(books.finance, bare.id, "txn_1", "lost");
  expect(await books.figures()).toEqual({ net: 9600 });

  await reconcileFile(books.finance, stripeFile("txn_1,2026-07-10 10:00:30,usd,-48.00,refund,re_paid,pay_paid"));
  expect([await books.figures(), (await books.action("lost")).state]).toEqual([{ net: 4800 }, "unknown"]);
  expect((await getRun(books.finance, bare.id)).summary.counts).toMatchObject({ matched: 1, only_in_log: 0 });
});

const BOTH = [refund("s", "2026-07-10T10:00:00", 4800), refund("p", "2026-07-10T10:00:00", 4800, { tool: "paypal" })];
const STRIPE = stripeFile("txn_s,2026-07-10 10:00:01,usd,-48.00,refund,re_s,pay_s");
const PAYPAL = fileWith(
  "Date,Time,Time Zone,Description,Currency,Gross,Transaction ID\n2026-07-10,10:00:01,UTC,Payment Refund,USD,-48.00,re_p",
);

test("two providers never accuse each other, and a statement under the wrong account says so", async () => {
  const { finance } = await newBooks(BOTH, twoProviders);
  const clean = { matched: 1, duplicate: 0, amount_differs: 0, only_at_provider: 0, only_in_log: 0 };
  expect((await reconcileFile(finance, STRIPE, { account: "stripe" })).summary.counts).toEqual(clean);
  expect((await reconcileFile(finance, PAYPAL, { account: "paypal" })).summary.counts).toEqual(clean);
  expect((await reconcileFile(finance, STRIPE, { account: "paypal", mode: "dry" })).summary).toMatchObject({
    counts: { matched: 0 },
    suggested: 0,
    elsewhere: { rows: 1, account: "stripe" },
  });
  await expect(reconcileFile(finance, STRIPE)).rejects.toThrow("The catalogue has paypal and stripe");
  await expect(reconcileFile(finance, STRIPE, { account: "adyen" })).rejects.toThrow(
    /No refund tool pays from "adyen"/,
  );
});

test("naming accounts later keeps the earlier runs' rows and pairs", async () => {
  const books = await retriedBooks();
  const first = await reconcileFile(books.finance, NO_ID, { mapping: WITH_PAYMENT });
  await books.confirmAll(first);
  await applyCatalogue(books.operator, { tools: twoProviders(caseJson("tools.json").tools) });
  expect((await applyRun(books.finance, first.id)).events).toBe(0);
  expect(await reconcileFile(books.finance, NO_ID, { account: "stripe" })).toMatchObject({
    events: 0,
    summary: { seen: 6 },
  });
  expect((await books.figures("2026-04")).net).toBe(21650);
});

test.each(["ISK", "UGX"])("a refund in %s, sent to Stripe in hundredths, matches its statement", async (currency) => {
  const input = { payment_id: "pay_a", amount: 500_000, currency };
  const books = await newBooks([refund("a", "2026-07-10T10:00:00", 0, { input })], twoProviders);
  const file = stripeFile(`txn_a,2026-07-10 10:00:01,${currency.toLowerCase()},-5000.00,refund,re_a,pay_a`);
  const { summary } = await reconcileFile(books.finance, file, { account: "stripe" });
  expect(summary.counts).toMatchObject({ matched: 1, amount_differs: 0 });
  expect(await books.figures()).toEqual({ net: 5000 });
});
