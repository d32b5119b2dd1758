import { expect, test } from "vitest";
import { ledgerEntries } from "@/db/schema/finance";
import { storeOf } from "@/db/store";
import { closeCase, recordCorrection } from "@/lib/server/features/finance/case-work";
import { closeMonth, getChecklist, isIntact, reopenMonth } from "@/lib/server/features/finance/close";
import { explainLines } from "@/lib/server/features/finance/explain";
import { monthJournal, nameAccounts } from "@/lib/server/features/finance/journal";
import { reconcileFile } from "@/lib/server/features/finance/reconcile";
import { kindsLeftOut, monthOf, monthReport } from "@/lib/server/features/finance/report";
import { takeBackRun } from "@/lib/server/features/finance/take-back";
import { csvChunks } from "@/lib/server/platform/csv";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { refund, UNKNOWN } from "../../support/refunds";
import { runCli } from "../../support/server";
import { newBooks, stripeFile } from "./books";

await openTestInstall();

const reason = "Checked";
const JULY = { from: "2026-07-01", to: "2026-07-31" };
const row = (id, day, amount, payment = id) =>
  `txn_${id},2026-${day} 10:00:01,usd,-${amount},refund,re_${id},pay_${payment}`;
const ROWS = [row("a", "07-10", "48.00"), row("again", "07-11", "48.00", "a"), row("staff", "07-12", "5.00")];

async function july() {
  const books = await newBooks([
    refund("a", "2026-07-10T10:00:00", 4800),
    refund("lost", "2026-07-20T10:00:00", 900, UNKNOWN),
  ]);
  const run = await reconcileFile(books.finance, stripeFile(...ROWS), JULY);
  return { ...books, run, id: await books.caseOf("a") };
}

async function closedJuly(settle = async (_) => {}) {
  const books = await july();
  await settle(books);
  await explainLines(books.finance, books.run.id, "only_at_provider", { reason });
  await closeMonth(books.finance, "2026-07", { carry: ["unknowns", "cases"], note: reason });
  return books;
}

test("a month closes only once its checklist is done or carried, on the figures that its signer saw", async () => {
  const books = await july();
  const { finance, run } = books;
  const close = (signOff) => closeMonth(finance, "2026-07", signOff);
  const all = { carry: ["unknowns", "cases"], note: reason };
  const seen = await getChecklist(finance, "2026-07");
  expect(seen).toMatchObject({
    open: { without_statement: [], unknowns: 1, cases: 1 },
    runs: [{ unexplained: [{ part: "only_at_provider", rows: 1 }] }],
  });
  await expect(close(all)).rejects.toThrow(/neither paired nor explained/);
  await explainLines(finance, run.id, "only_at_provider", { reason });
  await expect(close({ carry: ["cases"], note: reason })).rejects.toThrow(/still unknown/);
  await expect(close({ carry: all.carry })).rejects.toThrow(/Say in the note/);
  await expect(closeMonth(await books.person("auditor"), "2026-07", all)).rejects.toMatchObject({ status: 403 });

  // The statement was matched before this refund was reported.
  await books.record(refund("late", "2026-07-25T10:00:00", 700));
  await expect(close({ ...all, basedOn: seen.version })).rejects.toMatchObject({ code: "changed_meanwhile" });
  await expect(close(all)).rejects.toThrow(/neither paired nor explained/);
  await explainLines(finance, run.id, "only_in_log", { reason });
  await close({ ...all, basedOn: (await getChecklist(finance, "2026-07")).version });

  await expect(close(all)).rejects.toThrow("July 2026 is closed.");
  await expect(closeMonth(finance, "2026-09", all)).rejects.toThrow(/August 2026 is still open/);
  await expect(closeMonth(finance, new Date().toISOString().slice(0, 7), all)).rejects.toThrow(/has not ended/);
});

test("refunds on no statement's days must be carried by name", async () => {
  const { finance } = await newBooks([
    refund("a", "2026-07-10T10:00:00", 4800),
    refund("b", "2026-07-20T10:00:00", 100),
  ]);
  await reconcileFile(finance, stripeFile(ROWS[0]));
  await expect(closeMonth(finance, "2026-07")).rejects.toThrow(/on no statement's days/);
  await closeMonth(finance, "2026-07", { carry: ["without_statement"], note: reason });
  expect((await monthOf(finance, "2026-07")).seal.carried.without_statement).toEqual([
    { account: "default", refunds: 1 },
  ]);
});

test("what a close carried is on the next month's checklist, and so are the loose lines of a late statement", async () => {
  const books = await newBooks([
    refund("a", "2026-07-10T10:00:00", 4800),
    refund("lost", "2026-07-20T10:00:00", 900, UNKNOWN),
  ]);
  const { finance, workspace } = books;
  const carryAll = (month) => closeMonth(finance, month, { carry: ["without_statement", "unknowns"], note: reason });
  await carryAll("2026-07");
  await expect(closeMonth(finance, "2026-08")).rejects.toThrow(/on no statement's days/);
  await carryAll("2026-08");
  expect((await getChecklist(finance, "2026-09")).open).toEqual({
    without_statement: [{ account: "default", refunds: 1 }],
    unknowns: 1,
    cases: 0,
  });

  const late = stripeFile(ROWS[0], ROWS[2]);
  const { stdout } = await runCli(["reconcile", late, "--workspace", workspace.name]);
  expect(stdout).toContain("an adjustment in September 2026");
  await expect(carryAll("2026-09")).rejects.toThrow(/neither paired nor explained/);
  const { open, runs } = await getChecklist(finance, "2026-09");
  expect(open.without_statement).toEqual([]);
  await explainLines(finance, runs[0].run.id, "only_at_provider", { reason });
  await carryAll("2026-09");
  expect((await monthOf(finance, "2026-09")).seal.runs).toMatchObject([{ from: "2026-07-10" }]);
  expect((await getChecklist(finance, "2026-10")).runs).toEqual([]);
});

test("what is learned later is an adjustment in the open month, and goes back if the month is opened again", async () => {
  const books = await closedJuly();
  const { finance, id } = books;
  const sealed = { net: 9600, duplicated: 4800, still_open: 4800 };
  await books.record({ event_type: "effect.confirmed", action_id: "lost", effect_at: "2026-07-20T10:00:01Z" });
  await recordCorrection(finance, id, { amount: "20", reference: "ch_1", day: "2026-08-05" });
  await closeCase(finance, id, { outcome: "written_off", reason });
  await rebuild(books.operator);
  expect(await books.figures()).toEqual(sealed);
  expect(await books.figures("2026-08")).toEqual({ recovered: 2000, adjusted_paid: 900, adjusted_written_off: 2800 });
  expect(await isIntact(finance, await monthOf(finance, "2026-07"))).toBe(true);

  await reopenMonth(finance, "2026-07", { reason });
  expect(await books.figures()).toEqual({ net: 10500, duplicated: 4800, written_off: 2800, still_open: 2000 });
  expect(await books.figures("2026-08")).toEqual({ recovered: 2000 });
});

test("an adjustment that was sealed is itself adjusted, and never made twice", async () => {
  const books = await closedJuly(({ finance, id }) => closeCase(finance, id, { outcome: "written_off", reason }));
  const { finance, run } = books;
  await takeBackRun(finance, run.id, { reason });
  const undone = { adjusted_paid: -4800, adjusted_duplicated: -4800, adjusted_written_off: -4800 };
  expect(await books.figures("2026-08")).toEqual(undone);
  await closeMonth(finance, "2026-08", { carry: ["unknowns"], note: reason });
  await expect(reopenMonth(finance, "2026-07", { reason })).rejects.toThrow(/Only the latest/);
  expect(await books.figures("2026-09")).toEqual({});
  await reconcileFile(finance, stripeFile(...ROWS), JULY);
  expect(await books.figures("2026-08")).toEqual(undone);
  expect(await books.figures("2026-09")).toEqual({
    adjusted_paid: 4800,
    adjusted_duplicated: 4800,
    adjusted_written_off: 4800,
  });
});

test("entries that were changed in the database no longer match their seal", async () => {
  const { finance, workspace } = await closedJuly();
  await storeOf(workspace).update(ledgerEntries).set({ minor: 1 });
  expect(await isIntact(finance, await monthOf(finance, "2026-07"))).toBe(false);
});

test("the journal balances, under the accounting system's names", async () => {
  const { finance } = await closedJuly(({ finance, id }) =>
    closeCase(finance, id, { outcome: "recovered_in_part", amount: "20", reason }),
  );
  await nameAccounts(finance, { "Refund expense": "4100 Returns" });
  const { columns, lines } = await monthJournal(finance, await monthReport(finance, "2026-07"));
  let csv = "";
  for await (const chunk of csvChunks(columns, lines)) csv += chunk;
  const shown = csv
    .trim()
    .replaceAll('"', "")
    .split("\r\n")
    .map((line) => line.split(",").slice(0, 5).join());
  expect(shown).toEqual([
    "Journal No,Journal Date,Account Name,Debits,Credits",
    "DB-2026-07-USD,2026-07-31,Duplicates receivable,48.00,",
    "DB-2026-07-USD,2026-07-31,4100 Returns,,48.00",
    "DB-2026-07-USD,2026-07-31,4100 Returns,96.00,",
    "DB-2026-07-USD,2026-07-31,Provider clearing: default,,96.00",
    "DB-2026-07-USD,2026-07-31,Recoveries received,20.00,",
    "DB-2026-07-USD,2026-07-31,Duplicates receivable,,20.00",
    "DB-2026-07-USD,2026-07-31,Duplicates written off,28.00,",
    "DB-2026-07-USD,2026-07-31,Duplicates receivable,,28.00",
  ]);
});

test("vouchers and miles are in the books by kind, and miles in no journal", async () => {
  const tool = (name, kind, currency, more = {}) => ({
    tool: name,
    kind,
    review_mode: "sample",
    amount: { major: "input.value", currency },
    ...more,
  });
  const call = (name, value) =>
    refund(name, "2026-07-10T10:00:00", 0, { tool: name, operation: undefined, input: { value } });
  const { finance } = await newBooks([call("gift", 9000), call("miles", 5000), call("cancel", 70)], (tools) => [
    ...tools,
    tool("gift", "voucher", "USD"),
    tool("miles", "compensation", "MILES", { account: "loyalty" }),
    tool("cancel", "cancellation", "USD"),
  ]);
  const report = await monthReport(finance, "2026-07");
  expect(report.figures).toMatchObject([
    { kind: "compensation", account: "loyalty", minor: 5000, currency: "MILES" },
    { kind: "voucher", minor: 900_000, currency: "USD" },
  ]);
  expect((await monthJournal(finance, report)).lines.map(({ currency }) => currency)).toEqual(["USD", "USD"]);
  expect(await kindsLeftOut(finance, report)).toEqual(["cancellation"]);
});
