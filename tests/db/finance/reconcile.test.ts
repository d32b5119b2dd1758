import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { writeStatement } from "@/bench/reconcile";
import { sql } from "@/db/client";
import { confirmClearPairs, confirmPairs, pairByHand } from "@/lib/server/features/finance/pairs";
import { applyRun, discardDraft, reconcileFile } from "@/lib/server/features/finance/reconcile";
import { getRun, listRuns } from "@/lib/server/features/finance/runs";
import { casePath } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { runCli } from "../../support/server";
import { fileWith, julyBooks } from "./books";

await openTestInstall();

const MONTH = casePath("month.csv");
const month = readFileSync(MONTH, "utf8");
const JULY = { from: "2026-07-01", to: "2026-07-31" };
const ANSWERS = { matched: 6, duplicate: 2, amount_differs: 1, only_at_provider: 1, only_in_log: 1 };
const CASES = [
  ["act_also-by-staff_1", 4800],
  ["act_retried_1", 4800],
];

const withRows = (...rows) => fileWith([month.split("\n")[0], ...rows].join("\n"));

describe("the command", () => {
  test("gives the worked month's answers, and a second run changes nothing", async () => {
    const books = await julyBooks();
    const args = ["reconcile", MONTH, "--from", JULY.from, "--to", JULY.to, "--workspace", books.workspace.name];
    const first = await runCli([...args, "--json"]);
    expect(first).toMatchObject({ code: 0, json: { counts: ANSWERS, period: JULY, time_zone: "UTC", events: 4 } });
    expect(first.json.totals.map(({ currency, provider, log }) => [currency, provider, log])).toEqual([
      ["EUR", 4800, 4800],
      ["JPY", 4800, 4800],
      ["USD", 36099, 28800],
    ]);
    expect((await books.action("act_unknown_1")).state).toBe("reconciled");
    expect(await books.cases()).toEqual(CASES);

    const size = await books.logSize();
    const out = fileWith("", "result.csv");
    const second = await runCli([...args, "--out", out]);
    expect(second.stdout).toMatch(/Matched\s+6[\s\S]+Duplicate\s+2[\s\S]+Added 0 events/);
    expect(await books.logSize()).toBe(size);
    expect(await listRuns(books.finance)).toHaveLength(1);
    expect(readFileSync(out, "utf8")).toMatch(/"duplicate",3,"rf_retried_1",.*,48\.00,"USD",-48\.00,.*"act_retried_1"/);
  });

  test("exits with 1 on a question or an unreadable row, and says what to do", async () => {
    const books = await julyBooks();
    const run = (content) => runCli(["reconcile", fileWith(content), "--workspace", books.workspace.name]);
    const [asked, damaged] = await Promise.all([
      run(month.replaceAll("2026-07-15", "01/07/2026")),
      run(month.replace("-19.99", "n/a")),
    ]);
    expect(asked).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Line 2 has "01\/07\/2026.*--dates day-first/),
    });
    expect(damaged).toMatchObject({ code: 1, stdout: expect.stringContaining('Line 11: "gross" is not a number.') });
    expect(await books.cases()).toEqual(CASES);
  });
});

test("a dry run changes nothing, and a kept one can be applied without its file", async () => {
  const books = await julyBooks();
  const size = await books.logSize();
  expect((await reconcileFile(books.finance, MONTH, { mode: "dry" })).summary.counts).toEqual(ANSWERS);
  expect(await listRuns(books.finance)).toEqual([]);
  const draft = await reconcileFile(books.finance, MONTH, { mode: "draft" });
  expect([draft.fromDay, draft.toDay, await books.logSize()]).toEqual(["2026-07-15", "2026-07-15", size]);

  const applied = await applyRun(books.finance, draft.id);
  expect(await listRuns(books.finance)).toMatchObject([{ id: applied.id, draft: false, summary: { counts: ANSWERS } }]);
  expect(await books.cases()).toEqual(CASES);
  await expect(discardDraft(books.finance, applied.id)).rejects.toMatchObject({ code: "run_applied" });
});

test("overlapping files, even at the same time, record each refund once", async () => {
  const books = await julyBooks();
  const part = withRows(...month.split("\n").slice(2, 6));
  const runs = await Promise.all([MONTH, part, MONTH].map((path) => reconcileFile(books.finance, path, JULY)));
  expect(runs.reduce((sum, { events }) => sum + events, 0)).toBe(4);
  expect(runs[2].summary.counts).toEqual(ANSWERS);
  expect(await books.cases()).toEqual(CASES);
});

test("a later month finds July's action, for a duplicate and for a failure that flags its receipt", async () => {
  const books = await julyBooks();
  await books.record({ event_type: "receipt.issued", action_id: "act_plain_1", external_reference: "rf_plain_1" });
  const august = withRows(
    "txn_a,2026-08-20 09:00:00,usd,48.00,0,48.00,refund_failure,,rf_plain_1,pay_plain,48.00,usd,",
    "txn_b,2026-08-20 09:00:00,usd,-48.00,0,-48.00,refund,,rf_by_hand,pay_missing,-48.00,usd,",
  );
  expect((await reconcileFile(books.finance, august)).summary).toMatchObject({
    reversed: 1,
    counts: { duplicate: 1, only_in_log: 0 },
  });
  expect(await books.cases()).toEqual([["act_missing_1", 4800]]);
  expect(await books.open("unbacked_receipt")).toMatchObject([{ action: { actionId: "act_plain_1" } }]);

  await reconcileFile(books.finance, MONTH);
  expect((await books.action("act_plain_1")).state).toBe("reversed");
});

test("the period is cut in the zone asked for", async () => {
  const books = await julyBooks();
  const run = await reconcileFile(books.finance, MONTH, {
    from: "2026-07-15",
    to: "2026-07-31",
    timeZone: "Pacific/Honolulu",
  });
  expect(Object.values(run.summary.counts)).toEqual([0, 0, 0, 0, 0]);
  expect(run.summary.control).toMatchObject([{ part: "outside_period", rows: 10 }]);
  for (const bad of [{ timeZone: "Mars" }, { from: "2026-02-30" }, { from: "2026-08-01" }]) {
    await expect(reconcileFile(books.finance, MONTH, bad)).rejects.toMatchObject({ status: 400 });
  }
});

describe("an export with no references", () => {
  const bare = (...rows) =>
    fileWith(["balance_transaction_id,created,currency,gross,reporting_category", ...rows].join("\n"));
  const at = (seconds) => `2026-09-01T10:00:${seconds}Z`;

  /** One $75 refund, whose attempts all ended unknown. */
  async function withUnknown(attempts) {
    const books = await julyBooks();
    const call = {
      action_id: "act_sept",
      tool: "payments",
      operation: "create_refund",
      input: { payment_id: "pay_sept", amount: 7500, currency: "USD" },
    };
    await books.record(
      ...attempts.map((seconds) => ({
        ...call,
        event_type: "tool.attempt.finished",
        attempt_id: seconds,
        occurred_at: at(seconds),
        result: "timeout_unknown",
      })),
    );
    return books;
  }

  test("settles nothing until a person confirms, and then takes the real reference as the same refund", async () => {
    const books = await withUnknown(["00"]);
    const file = bare(`txn_1,${at("02")},usd,-75.00,refund`);
    const run = await reconcileFile(books.finance, file);
    expect([run.summary.suggested, (await books.action("act_sept")).state]).toEqual([1, "unknown"]);

    expect((await confirmClearPairs(books.finance, run.id)).summary).toMatchObject({
      suggested: 0,
      counts: { matched: 1 },
    });
    expect((await books.action("act_sept")).state).toBe("reconciled");
    await books.record({ event_type: "effect.confirmed", action_id: "act_sept", external_reference: "re_real" });
    expect(await reconcileFile(books.finance, file)).toMatchObject({ events: 0, summary: { counts: { matched: 1 } } });
    expect(await books.cases()).toEqual([]);
  });

  test("opens a case once both rows of a retry are confirmed", async () => {
    const books = await withUnknown(["00", "20"]);
    const run = await reconcileFile(
      books.finance,
      bare(`txn_1,${at("02")},usd,-75.00,refund`, `txn_2,${at("22")},usd,-75.00,refund`),
    );
    const { summary } = await confirmPairs(books.finance, run.id, await books.suggested(run));
    expect(summary.counts).toMatchObject({ matched: 1, duplicate: 1 });
    expect(await books.cases()).toEqual([["act_sept", 7500]]);
    expect(await applyRun(books.finance, run.id)).toMatchObject({ events: 0, summary: { totals: summary.totals } });
  });

  test("a suggestion that another file has overtaken is refused, and only a pair by hand makes it a duplicate", async () => {
    const books = await withUnknown(["00"]);
    const first = await reconcileFile(books.finance, bare(`txn_1,${at("02")},usd,-75.00,refund`));
    const second = await reconcileFile(books.finance, bare(`txn_2,${at("30")},usd,-75.00,refund`));
    const shown = await books.suggested(second);
    await books.confirmAll(first);
    await expect(confirmPairs(books.finance, second.id, shown)).rejects.toMatchObject({
      code: "run_changed",
    });
    expect(await books.cases()).toEqual([]);

    await pairByHand(books.finance, second.id, "txn_2", "act_sept");
    expect(await books.cases()).toEqual([["act_sept", 7500]]);
  });
});

test("a mapping is saved once it has been applied", async () => {
  const { finance } = await julyBooks();
  const file = fileWith("Day,Sum,Ref\n2026-07-15,48.00,rf_plain_1");
  const mapping = { time: "Day", amount: "Sum", fixed_currency: "USD", reference: "Ref", refunds: "all" };
  const draft = await reconcileFile(finance, file, { mapping, mode: "draft" });
  await expect(reconcileFile(finance, file)).rejects.toMatchObject({ code: "needs_answer" });
  await applyRun(finance, draft.id);
  const next = await reconcileFile(finance, fileWith("REF;DAY;SUM\nrf_missing_1;15.07.2026;48,00"));
  expect(next.summary.counts.matched).toBe(1);
});

test("a saved run holds nothing that erasure would have to find", async () => {
  const books = await julyBooks();
  const personal = month
    .replaceAll("Order refund", "Ana Silva")
    .replace("rf_staff-only_1", "ana@example.com")
    .replace("120.00", "Ana Silva");
  await reconcileFile(books.finance, fileWith(personal));
  const stored = await sql()`
    select body from statement_lines where workspace_id = ${books.workspace.id}
    union all select r::text from statement_runs r where workspace_id = ${books.workspace.id}`;
  expect(stored).toHaveLength(12);
  expect(JSON.stringify(stored)).not.toMatch(/Silva|example\.com|pay_|act_/);
});

test("only finance reconciles, auditors read, and other workspaces see nothing", async () => {
  const [books, other] = await Promise.all([julyBooks(), julyBooks()]);
  const run = await reconcileFile(books.finance, MONTH);
  const auditor = await books.person("auditor");
  expect((await getRun(auditor, run.id)).id).toBe(run.id);
  await expect(reconcileFile(auditor, MONTH)).rejects.toMatchObject({ status: 403 });
  await expect(listRuns(await books.person("support"))).rejects.toMatchObject({ status: 403 });
  await expect(applyRun(other.finance, run.id)).rejects.toMatchObject({ status: 404 });
  expect(await other.cases()).toEqual([]);
});

test("a long statement finds old refunds as a short one does", async () => {
  const books = await julyBooks();
  const path = fileWith("");
  const { expected } = await writeStatement(books.workspace, path, { rows: 600 });
  const later = fileWith(readFileSync(path, "utf8").replaceAll("2026-07-15", "2026-10-15"));
  expect(expected.matched).toBe(7);
  expect((await reconcileFile(books.finance, later)).summary.counts).toEqual({ ...expected, only_in_log: 0 });
});
