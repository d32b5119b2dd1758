import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { closeCase, recordCorrection, reopenCase, takeBackCorrection } from "@/lib/server/features/finance/case-work";
import { CASE_COLUMNS, getCase, listCases } from "@/lib/server/features/finance/cases";
import { reconcileFile } from "@/lib/server/features/finance/reconcile";
import { monthReport, reportColumns, reportCurrencies } from "@/lib/server/features/finance/report";
import { resolveFinding, sendToFinance } from "@/lib/server/features/findings/work";
import { casePath, usd } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { refund, UNKNOWN } from "../../support/refunds";
import { runCli } from "../../support/server";
import { julyBooks, newBooks, stripeFile } from "./books";

await openTestInstall();

const reason = "Checked";
const day = "2026-07-20";

async function reconciled() {
  const books = await julyBooks();
  await reconcileFile(books.finance, casePath("month.csv"));
  return { ...books, retried: await books.caseOf("act_retried_1"), byStaff: await books.caseOf("act_also-by-staff_1") };
}

const again = (id, at, more = {}) => ({
  event_type: "effect.confirmed",
  action_id: "a",
  external_reference: id,
  effect_at: `${at}Z`,
  ...more,
});

/** One $48 refund that was paid twice. */
async function paidTwice() {
  const books = await newBooks([refund("a", "2026-07-10T10:00:00", 4800), again("re_2", "2026-07-11T10:00:00")]);
  return { ...books, id: await books.caseOf("a") };
}

test("a case shows both refunds and the attempts behind them", async () => {
  const { finance, retried } = await reconciled();
  const { finding, refunds, attempts } = await getCase(finance, retried);
  expect([finding.amount, refunds.map(({ role }) => role)]).toEqual([usd(4800), ["intended", "excess"]]);
  expect(refunds.sort((a, b) => a.reference.localeCompare(b.reference))).toMatchObject([
    { reference: "rf_retried_1", source: "provider", amount: usd(4800) },
    { reference: "rf_retried_2", source: "reported", attempt: 2 },
  ]);
  expect(attempts).toMatchObject([
    { result: "timeout_unknown", hadKey: false, checked: false },
    { result: "succeeded" },
  ]);
});

test("the excess is the refund that was paid last, not the one confirmed last", async () => {
  const books = await newBooks([
    refund("a", "2026-07-10T10:00:00", 4800),
    again("re_early", "2026-07-10T09:59:00", { amount: usd(5000) }),
  ]);
  const { finding, refunds, balance } = await getCase(books.finance, await books.caseOf("a"));
  expect([finding.amount, balance.open, refunds.find(({ role }) => role === "excess").reference]).toEqual([
    usd(4800),
    4800,
    "re_a",
  ]);
});

test("a correction is an action of its own, recorded once, and the original is untouched", async () => {
  const { finance, retried, action } = await reconciled();
  const before = await action("act_retried_1");
  for (const amount of ["20.00", "20"]) await recordCorrection(finance, retried, { amount, reference: "ch_back" });
  await expect(recordCorrection(finance, retried, { amount: "1", reference: "ch_back" })).rejects.toMatchObject({
    status: 409,
  });

  const { corrections } = await getCase(finance, retried);
  expect(corrections).toMatchObject([
    { amount: usd(2000), references: ["ch_back"], traceId: "tr_retried", state: "completed" },
  ]);
  const { compensates } = await action(corrections[0].actionId);
  expect(await action(compensates)).toEqual(before);
  const { stdout } = await runCli(["explain", "rf_retried_1", "--workspace", finance.workspace.name]);
  expect(stdout).toMatch(/correction.*Finance recovered \$20\.00/);
  const ownChapter = stdout.split("\n\n").find((block) => block.includes(`(${corrections[0].actionId}, `));
  expect(ownChapter).toMatch(/Recorded: .+ recorded it, to correct/);
  expect(ownChapter).not.toMatch(/agent|Proposed/);
});

test.each([
  [{ amount: "4800" }, "$4,800.00 is more than the $48.00 that is left to recover. Write $48.00 as 48.00."],
  [{ amount: "1,000" }, "in USD"],
  [{ amount: "1", day: "2026-07-10" }, "before the money was paid"],
  [{ amount: "1", day: "2099-01-01" }, "has not come yet"],
])("a correction of %j is refused", async (given, message) => {
  const { finance, id } = await paidTwice();
  await expect(recordCorrection(finance, id, { reference: "ch_1", ...given })).rejects.toThrow(message);
});

test("the month's report follows the outcomes, and keeps currencies apart", async () => {
  const { finance, retried, byStaff, figures } = await reconciled();
  const report = await monthReport(finance, "2026-07");
  const { refunded, refunded_count } = reportColumns(report);
  expect(
    reportCurrencies(report).map((currency) => [currency, refunded(currency).minor, refunded_count(currency)]),
  ).toEqual([
    ["EUR", 4800, 1],
    ["JPY", 4800, 1],
    ["USD", 38900, 8],
  ]);
  expect(await figures()).toEqual({ net: 38900, duplicated: 9600, still_open: 9600 });

  await resolveFinding(finance, retried, { outcome: "recovered", amount: usd(2000), note: "Part came back" });
  expect(await figures()).toEqual({
    net: 38900,
    duplicated: 9600,
    recovered: 2000,
    written_off: 2800,
    still_open: 4800,
  });
  await resolveFinding(finance, byStaff, { outcome: "not_a_fault", note: "A second item" });
  expect(await figures()).toEqual({ net: 38900, duplicated: 4800, recovered: 2000, written_off: 2800 });
  expect((await monthReport(finance, "2026-06")).figures).toEqual([]);
  await expect(monthReport(finance, "2026-13")).rejects.toMatchObject({ status: 400 });
});

test("a correction after a partial recovery ends the write-off, and the cases' export says so", async () => {
  const { finance, id, figures } = await paidTwice();
  await closeCase(finance, id, { outcome: "recovered_in_part", amount: "20", reason });
  await recordCorrection(finance, id, { amount: "28", reference: "ch_rest", day });
  expect(await figures()).toEqual({ net: 9600, duplicated: 4800, recovered: 4800 });
  const [row] = (await listCases(finance, { all: true })).items;
  const { recovered, written_off, corrections } = CASE_COLUMNS;
  expect([recovered(row), written_off(row), corrections(row)]).toEqual([usd(4800), usd(0), "ch_rest"]);
});

test("a correction and an outcome can be taken back", async () => {
  const { finance, id, figures, cases } = await paidTwice();
  const untouched = await figures();
  await closeCase(finance, id, { outcome: "written_off", reason });
  await reopenCase(finance, id, { reason });
  expect([await figures(), await cases()]).toEqual([untouched, [["a", 4800]]]);
  await expect(reopenCase(finance, id, { reason })).rejects.toThrow(/no outcome to take back/);

  await recordCorrection(finance, id, { amount: "48", reference: "ch_1", day });
  await closeCase(finance, id, { outcome: "recovered", reason });
  await takeBackCorrection(finance, id, (await getCase(finance, id)).corrections[0].actionId, { reason });
  expect([await figures(), await cases()]).toEqual([untouched, [["a", 4800]]]);
  await recordCorrection(finance, id, { amount: "4.80", reference: "ch_1", day });
  expect((await figures()).recovered).toBe(480);
});

test("a duplicate that was written off and then fails is no loss", async () => {
  const { finance, id, figures } = await paidTwice();
  await closeCase(finance, id, { outcome: "written_off", reason });
  await reconcileFile(finance, stripeFile("txn_f,2026-07-20 10:00:00,usd,48.00,refund_failure,re_2,"));
  expect(await figures()).toEqual({ net: 4800, returned: 4800 });
});

test("after “not a duplicate”, a third refund is $48 too much", async () => {
  const { finance, id, figures, record } = await paidTwice();
  await closeCase(finance, id, { outcome: "not_a_fault", reason });
  await record(again("re_3", "2026-07-12T10:00:00"));
  expect(await getCase(finance, id)).toMatchObject({
    isOpen: true,
    balance: { duplicated: 4800, open: 4800, owed: 4800 },
  });
  await closeCase(finance, id, { outcome: "recovered", reason });
  expect(await figures()).toEqual({ net: 14400, duplicated: 4800, recovered: 4800 });
});

test("a case is closed only as its author saw it", async () => {
  const { finance, id, record, figures } = await paidTwice();
  const close = (basedOn) => closeCase(finance, id, { outcome: "written_off", reason, basedOn });
  const seen = (await getCase(finance, id)).version;
  await record(again("re_3", "2026-07-12T10:00:00"));
  await expect(close(seen)).rejects.toThrow("This case has changed, and $96.00 is now open.");
  expect((await figures()).written_off).toBeUndefined();
  const latest = (await getCase(finance, id)).version;
  await close(latest);
  await expect(close(latest)).rejects.toThrow("closed meanwhile");
});

test("money counts in the month in which it was paid, not proposed", async () => {
  const call = refund("a", "2026-02-01T00:00:01", 4800);
  const proposal = {
    ...call,
    event_type: "action.proposed",
    occurred_at: "2026-01-31T23:59:56Z",
    result: undefined,
    external_reference: undefined,
  };
  const { figures } = await newBooks([proposal, call, again("re_2", "2026-02-01T00:00:09")]);
  expect([await figures("2026-01"), await figures("2026-02")]).toEqual([
    {},
    { net: 9600, duplicated: 4800, still_open: 4800 },
  ]);
});

test("a refund that failed counts in neither a run's totals nor the report, unless it came back in a later month", async () => {
  const books = await newBooks([refund("a", "2026-07-10T10:00:00", 4800), refund("b", "2026-07-10T10:00:00", 700)]);
  const july = stripeFile(
    "txn_a,2026-07-10 10:00:01,usd,-48.00,refund,re_a,",
    "txn_b,2026-07-10 10:00:01,usd,-7.00,refund,re_b,",
    "txn_f,2026-07-12 10:00:00,usd,48.00,refund_failure,re_a,",
  );
  await reconcileFile(books.finance, stripeFile("txn_g,2026-08-02 10:00:00,usd,7.00,refund_failure,re_b,"));
  const { summary } = await reconcileFile(books.finance, july);
  expect(summary).toMatchObject({ counts: { matched: 1 }, totals: [{ matched: 700, provider: 700, log: 700 }] });
  expect([await books.figures(), await books.figures("2026-08")]).toEqual([
    { net: 700, returned: 4800 },
    { net: -700, returned: 700 },
  ]);
});

test("a twin becomes a duplicate through the earlier action's events, and a correction of either counts once", async () => {
  const input = { payment_id: "pay", amount: 4800, currency: "USD" };
  const books = await newBooks([
    refund("a", "2026-07-10T10:00:00", 0, { input, ...UNKNOWN }),
    refund("b", "2026-07-10T10:05:00", 0, { input }),
  ]);
  expect(await books.figures()).toEqual({ net: 4800 });
  await books.record(again("re_a", "2026-07-10T10:00:01"));
  expect(await books.figures()).toEqual({ net: 9600, duplicated: 4800, still_open: 4800 });
  await books.record(
    refund("back", "2026-07-12T10:00:00", 0, { operation: "charge", input: {}, amount: usd(4800), compensates: "a" }),
  );
  expect(await books.figures()).toEqual({ net: 9600, duplicated: 4800, recovered: 4800 });
});

test("a closed case is open again if the agent's correction that it rested on fails", async () => {
  const { finance, id, record, figures } = await paidTwice();
  await record(
    refund("back", "2026-07-12T10:00:00", 0, { operation: "charge", input: {}, amount: usd(4800), compensates: "a" }),
  );
  await closeCase(finance, id, { outcome: "recovered", reason });
  expect((await listCases(finance)).items).toEqual([]);
  await record({ event_type: "effect.reversed", action_id: "back", external_reference: "re_back" });
  expect((await listCases(finance)).items).toMatchObject([{ open: usd(4800) }]);
  await closeCase(finance, id, { outcome: "written_off", reason });
  expect(await figures()).toEqual({ net: 9600, duplicated: 4800, written_off: 4800 });
});

test("a finding that is sent to finance is among the cases, and money can come back on it", async () => {
  const books = await newBooks([refund("a", "2026-07-10T10:00:00", 200_000)]);
  const { finance } = books;
  const [{ id }] = await books.open("missing_approval");
  await sendToFinance(await books.person("support"), id);
  expect((await listCases(finance)).items).toMatchObject([{ finding: { id } }]);
  await recordCorrection(finance, id, { amount: "1000", reference: "ch_1", day });
  await closeCase(finance, id, { outcome: "handled", reason });
  expect([(await listCases(finance)).items, await books.figures()]).toEqual([
    [],
    { net: 200_000, recovered_otherwise: 100_000 },
  ]);
});

test("what the gate prevented counts each action once", async () => {
  const books = await reconciled();
  const [agent, approver] = [await books.key(undefined, ["refunds:write"]), await books.person("approver")];
  const input = { payment_id: "pay_gate", amount: 1500, currency: "USD" };
  const propose = (action_id, input) =>
    gate.propose(agent, { action_id, tool: "payments", operation: "create_refund", input });
  await propose("paid", input);
  const { attempt_id } = await gate.begin(agent, "paid", { input });
  await gate.finish(agent, "paid", attempt_id, { result: "succeeded", external_reference: "re_gate" });
  for (const _ of [1, 2])
    await expect(gate.begin(agent, "paid", { input })).rejects.toMatchObject({ code: "already_completed" });
  const { input_hash } = await propose("twin", input);
  await gate.decide(approver, "twin", { decision: "denied", input_hash, reason: "Paid already" });
  await propose("huge", { ...input, payment_id: "pay_huge", amount: 200_000 });
  const month = new Date().toISOString().slice(0, 7);
  const { stopped } = await monthReport(books.finance, month);
  expect(Object.fromEntries(stopped.map(({ measure, minor }) => [measure, minor]))).toEqual({
    repeats_prevented: 3000,
    denied: 200_000,
  });
  expect((await books.figures(month, "USD")).net).toBe(1500);
});
