import fc from "fast-check";
import { expect, test } from "vitest";
import { NET_PAID, OUTSTANDING, sumOf } from "@/lib/domain/ledger/figures";
import { journalOf } from "@/lib/domain/ledger/journal";
import { looseEndsOf } from "@/lib/domain/matching/loose-ends";
import * as work from "@/lib/server/features/finance/case-work";
import { getCase, listCases } from "@/lib/server/features/finance/cases";
import { CARRIED, closeMonth, isIntact, reopenMonth } from "@/lib/server/features/finance/close";
import { explainLines } from "@/lib/server/features/finance/explain";
import { listEntries, refundedFrom } from "@/lib/server/features/finance/ledger";
import { pairByHand, unpair } from "@/lib/server/features/finance/pairs";
import { applyRun, reconcileFile } from "@/lib/server/features/finance/reconcile";
import { carriedForwardIn, monthReport } from "@/lib/server/features/finance/report";
import { linesOf, listRuns } from "@/lib/server/features/finance/runs";
import { periodOf } from "@/lib/server/features/finance/statement-file";
import { takeBackRun } from "@/lib/server/features/finance/take-back";
import { isRefusal } from "@/lib/server/platform/errors";
import { openTestInstall } from "../../support/install";
import { refund, UNKNOWN } from "../../support/refunds";
import { fileWith, newBooks, stripeFile } from "./books";

await openTestInstall();

const reason = "Played";
const JULY = { from: "2026-07-01", to: "2026-07-31" };

/** What the provider really did. `twice` was paid a second time, and that second payment is the one that may fail. */
const PAID = [
  { id: "plain", action: "plain", at: "2026-07-05 10:00:03", minor: 1100 },
  { id: "lost", action: "lost", at: "2026-07-08 10:00:07", minor: 2200 },
  { id: "twice", action: "twice", at: "2026-07-11 10:00:02", minor: 4800 },
  { id: "again", action: "twice", at: "2026-07-11 10:04:09", minor: 4800 },
  { id: "staff", action: "none", at: "2026-07-14 10:00:11", minor: 1100 },
];
const ACTIONS = ["plain", "lost", "twice"];
const dollars = ({ minor }) => (minor / 100).toFixed(2);
const FAILURE = "txn_failed,2026-07-20 10:00:05,usd,48.00,refund_failure,re_again,pay_twice";

const full = (one) => `txn_${one.id},${one.at},usd,-${dollars(one)},refund,re_${one.id},pay_${one.action}`;
const mapped = (timeZone, more = {}) => [
  fileWith(["At,Sum,Payment", ...PAID.map((one) => `${one.at},${dollars(one)},pay_${one.action}`)].join("\n")),
  { timeZone, mapping: { time: "At", amount: "Sum", fixed_currency: "USD", refunds: "all", ...more } },
];
const STATEMENTS = [
  [stripeFile(...PAID.map(full))],
  [stripeFile(...PAID.map(full), FAILURE)],
  [stripeFile(...PAID.slice(2).map(full))],
  [stripeFile(...PAID.map((one) => `txn_${one.id},${one.at},usd,-${dollars(one)},refund,,`))],
  mapped("UTC", { payment: "Payment" }),
  mapped("Europe/Berlin"),
];

const pick = (items, n) => items[n % items.length];
const standingRuns = async ({ finance }) =>
  (await listRuns(finance)).filter(({ takenBackSeq }) => takenBackSeq === null).sort((a, b) => a.runAt - b.runAt);

async function onRun(books, n, step) {
  const run = pick(await standingRuns(books), n);
  if (!run) return;
  const lines = [];
  for await (const batch of linesOf(books.finance, run.id)) lines.push(...batch.filter(({ row }) => row));
  await step(run, lines);
}

async function onCase({ finance }, n, step) {
  const row = pick((await listCases(finance, { all: true })).items, n);
  if (row) await step(await getCase(finance, row.finding.id), row.finding.id);
}

const STEPS = {
  statement({ finance }, n) {
    const [path, options] = pick(STATEMENTS, n);
    return reconcileFile(finance, path, options);
  },
  lateReport({ record }, n) {
    const { id, action } = pick([PAID[1], PAID[3]], n);
    return record({
      event_type: "effect.confirmed",
      action_id: action,
      external_reference: `re_${id}`,
      effect_at: "2026-07-11T10:04:09Z",
    });
  },
  confirm: (books, n) => onRun(books, n, (run) => books.confirmAll(run)),
  pair: (books, n) =>
    onRun(books, n, async (run, lines) => {
      const line = pick(
        lines.filter(({ by }) => !by),
        n >> 2,
      );
      if (line) await pairByHand(books.finance, run.id, line.row.id, pick(ACTIONS, n >> 4));
    }),
  unpair: (books, n) =>
    onRun(books, n, async (run, lines) => {
      const line = pick(
        lines.filter(({ by }) => by && by !== "reference"),
        n >> 2,
      );
      if (line) await unpair(books.finance, run.id, line.row.id, { reason });
    }),
  takeBack: (books, n) => onRun(books, n, (run) => takeBackRun(books.finance, run.id, { reason })),
  outcome: (books, n) =>
    onCase(books, n, (_, id) =>
      work.closeCase(books.finance, id, { outcome: pick(work.CASE_OUTCOMES, n >> 2), amount: "5", reason }),
    ),
  reopen: (books, n) => onCase(books, n, (_, id) => work.reopenCase(books.finance, id, { reason })),
  correct: (books, n) =>
    onCase(books, n, (_, id) =>
      work.recordCorrection(books.finance, id, {
        amount: "7",
        reference: `ch_${n}`,
        day: pick(["2026-07-25", "2026-08-03"], n >> 2),
      }),
    ),
  uncorrect: (books, n) =>
    onCase(books, n, ({ corrections }, id) =>
      work.takeBackCorrection(books.finance, id, pick(corrections, n >> 2)?.actionId ?? "none", { reason }),
    ),
  async close(books) {
    for (const run of await standingRuns(books)) {
      for (const { part, explainedSeq } of looseEndsOf(run))
        if (!explainedSeq) await explainLines(books.finance, run.id, part, { reason });
    }
    await closeMonth(books.finance, "2026-07", { carry: CARRIED, note: reason });
  },
  unclose: ({ finance }) => reopenMonth(finance, "2026-07", { reason }),
};

const total = (items) => items.reduce((sum, item) => sum + (item?.minor ?? 0), 0);

async function expectBooksToAgree(books) {
  const { finance } = books;
  const [july, august] = [await monthReport(finance, "2026-07"), await monthReport(finance, "2026-08")];
  const figures = [...july.figures, ...august.figures];
  const sum = (weights) => sumOf(figures, weights, { currency: "USD" });

  const journal = journalOf(figures);
  expect(total(journal.map(({ debit }) => debit))).toBe(total(journal.map(({ credit }) => credit)));
  const { items } = await listEntries(finance, july.span, {});
  expect(total(items)).toBe(total(july.figures));
  if (july.seal) expect(await isIntact(finance, july)).toBe(true);

  const effects = (await Promise.all(ACTIONS.map(books.action))).flatMap((action) => action.effects);
  expect(sum(NET_PAID)).toBe(total(effects.map(({ amount }) => amount)));

  const cases = (await listCases(finance, { all: true })).items;
  expect(carriedForwardIn(august, "USD")).toBe(total(cases.map(({ open }) => open)));
  expect(sum(OUTSTANDING)).toBeGreaterThanOrEqual(0);
  for (const { finding, open, recovered, writtenOff } of cases) {
    const { balance } = await getCase(finance, finding.id);
    expect([open, recovered, writtenOff].map(({ minor }) => minor)).toEqual([
      balance?.open ?? 0,
      balance?.recovered ?? 0,
      balance?.writtenOff ?? 0,
    ]);
  }
  return { paid: sum(NET_PAID), payments: effects.length };
}

const name = fc.oneof(fc.constantFrom("statement", "statement", "confirm"), fc.constantFrom(...Object.keys(STEPS)));
const steps = fc.array(fc.tuple(name, fc.noBias(fc.nat(255))), { minLength: 8, maxLength: 16 });

test("in any order of refunds, failures, statements, undos and corrections, the books balance and agree", {
  timeout: 3_600_000,
}, async () => {
  const property = fc.asyncProperty(steps, async (played) => {
    const books = await newBooks(
      PAID.slice(0, 3).map(({ id, at, minor }) =>
        refund(id, at.replace(" ", "T"), minor, id === "lost" ? UNKNOWN : {}),
      ),
    );
    for (const [step, n] of played) {
      await STEPS[step](books, n).catch((error) => (isRefusal(error) ? undefined : Promise.reject(error)));
    }
    // What an agent reports late reaches a run when that is matched again. After that, nothing is left to learn.
    const runs = await standingRuns(books);
    for (const { id } of runs) await applyRun(books.finance, id);
    for (const { id } of runs) expect((await applyRun(books.finance, id)).events).toBe(0);

    // However wrong the pairs, no row of the provider's counts twice. A wrong one may still sit beside a late report.
    const { payments } = await expectBooksToAgree(books);
    const isHandMade = played.some(([step]) => step === "pair");
    expect(payments).toBeLessThanOrEqual(isHandMade ? PAID.length + 3 : PAID.length - 1);

    // The whole statement, with its references, leaves the truth once the other runs are taken back.
    for (const { id } of runs) await takeBackRun(books.finance, id, { reason });
    await books.confirmAll(await reconcileFile(books.finance, STATEMENTS[1][0], JULY));
    const [run] = await standingRuns(books);
    expect([(await expectBooksToAgree(books)).paid, run.summary.totals[0].log]).toEqual([8100, 8100]);
    expect(await refundedFrom(books.finance, "default", periodOf(run))).toEqual([{ minor: 8100, currency: "USD" }]);
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 5),
    numRuns: Number(process.env.RUNS ?? 8),
    endOnFailure: true,
  });
});
