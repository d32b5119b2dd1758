import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { getCase } from "@/lib/server/features/finance/cases";
import { forgetMapping, listMappings } from "@/lib/server/features/finance/mappings";
import { confirmClearPairs, pairByHand, previewPair, previewUnpair, unpair } from "@/lib/server/features/finance/pairs";
import { applyRun, reconcileFile } from "@/lib/server/features/finance/reconcile";
import { getRun } from "@/lib/server/features/finance/runs";
import { previewTakeBack, takeBackRun } from "@/lib/server/features/finance/take-back";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { casePath, usd } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { refund, UNKNOWN } from "../../support/refunds";
import { runCli } from "../../support/server";
import { refundCall } from "../../support/shop";
import { fileWith, julyBooks, NO_ID_MAPPING, newBooks, statementPath, stripeFile } from "./books";

await openTestInstall();

const reason = "A mistake";
const MONTH = casePath("month.csv");
const AT = "2026-07-10T10:00:00";
const bareRow = (id, time = "10:00:02", amount = "48.00") => `${id},2026-07-10 ${time},usd,-${amount},refund,,`;

test("a pair by hand shows its consequence first, and refuses what makes no sense", async () => {
  const call = { event_type: "action.proposed", occurred_at: `${AT}Z` };
  const books = await newBooks([
    refund("paid", AT, 4800),
    refund("later", "2026-07-20T10:00:00", 4800, UNKNOWN),
    refund("mail", AT, 0, { tool: "mail", operation: "send", input: { to: "a", subject: "b" } }),
    { ...call, action_id: "denied", ...refundCall("pay_big", 200_000) },
    { ...call, action_id: "denied", event_type: "approval.denied" },
  ]);
  const { finance } = books;
  const run = await reconcileFile(
    finance,
    stripeFile("txn_0,2026-07-10 10:00:01,usd,-48.00,refund,re_paid,", bareRow("txn_1")),
  );
  const size = await books.logSize();
  await expect(pairByHand(finance, run.id, "txn_1", "mail")).rejects.toThrow(
    /mail.send, which the catalogue does not call a refund/,
  );
  await expect(pairByHand(finance, run.id, "txn_1", "denied")).rejects.toThrow(
    /never sent to the provider: it is denied/,
  );
  await expect(pairByHand(finance, run.id, "txn_1", "later")).rejects.toThrow(/from before that refund was sent/);
  await expect(previewUnpair(finance, run.id, "txn_0")).rejects.toThrow(/this very reference/);

  const preview = await previewPair(finance, run.id, "txn_1", "paid");
  expect(preview).toMatchObject({
    paid: [usd(4800)],
    actions: [{ before: [usd(4800)], after: [usd(4800), usd(4800)] }],
  });
  expect(await books.logSize()).toBe(size);
  await books.record({ event_type: "effect.reversed", action_id: "paid", external_reference: "re_paid" });
  await expect(pairByHand(finance, run.id, "txn_1", "paid", preview.version)).rejects.toMatchObject({
    code: "changed_meanwhile",
  });
});

test("a pair that is taken back leaves the trace, the findings and the gate as they were", async () => {
  const books = await newBooks();
  const { finance } = books;
  const agent = await books.key(undefined, ["refunds:write"]);
  const call = refundCall("pay_1", 1500);
  await gate.propose(agent, { action_id: "lost", ...call });
  await gate.begin(agent, "lost", { input: call.input, attempt_id: "1" });
  await gate.finish(agent, "lost", "1", { result: "timeout_unknown" });
  const refusal = () => gate.begin(agent, "lost", { input: call.input }).catch(({ code }) => code);
  const standing = async () => [
    (await books.action("lost")).state,
    (await books.open("unresolved_unknown")).length,
    await refusal(),
  ];
  const run = await reconcileFile(finance, stripeFile(`txn_1,${new Date().toISOString()},usd,-15.00,refund,,`));
  await books.confirmAll(run);
  expect(await standing()).toEqual(["reconciled", 0, "already_completed"]);

  const { version, paid } = await previewUnpair(finance, run.id, "txn_1");
  expect(paid).toEqual([usd(-1500)]);
  await expect(unpair(finance, run.id, "txn_1", { reason: " " })).rejects.toThrow(/Write a note/);
  const { summary } = await unpair(finance, run.id, "txn_1", { reason, basedOn: version });
  expect(summary).toMatchObject({ suggested: 0, counts: { matched: 0, only_at_provider: 1 } });
  expect(await standing()).toEqual(["unknown", 1, "check_status_first"]);
  const { stdout } = await runCli(["explain", "lost", "--workspace", books.workspace.name]);
  expect(stdout).toMatch(/Nobody knows yet whether the \$15.00 refund went through/);
  await rebuild(books.operator);
  expect((await books.action("lost")).state).toBe("unknown");

  await pairByHand(finance, run.id, "txn_1", "lost");
  expect((await books.action("lost")).state).toBe("reconciled");
});

test("a case that rests on a wrong pair goes with it, and Refunded is no longer doubled", async () => {
  const books = await julyBooks();
  await reconcileFile(books.finance, MONTH);
  const { refunds } = await getCase(books.finance, await books.caseOf("act_also-by-staff_1"));
  const { runId, rowId } = refunds.find(({ pair }) => pair).pair;
  await unpair(books.finance, runId, rowId, { reason });
  expect(await books.figures()).toEqual({ net: 34100, duplicated: 4800, still_open: 4800 });
  expect((await reconcileFile(books.finance, MONTH)).summary.counts).toMatchObject({
    duplicate: 1,
    only_at_provider: 2,
  });
  expect(await books.cases()).toEqual([["act_retried_1", 4800]]);
});

test("what follows from a pair for other rows is shown with it, and goes with it", async () => {
  const books = await newBooks([refund("mug", AT, 2500, UNKNOWN)]);
  const { finance } = books;
  const rows = [
    "txn_own,2026-07-10 10:00:02,usd,-25.00,refund,re_1,pay_mug",
    bareRow("txn_staff", "16:00:00", "15.00"),
  ];
  const run = await reconcileFile(finance, stripeFile(...rows));
  expect((await previewPair(finance, run.id, "txn_staff", "mug")).paid).toEqual([usd(4000)]);
  await pairByHand(finance, run.id, "txn_staff", "mug");
  const { summary } = await unpair(finance, run.id, "txn_staff", { reason });
  expect([summary.suggested, await books.figures()]).toEqual([1, {}]);
  await books.confirmAll(run);
  expect(await books.figures()).toEqual({ net: 2500 });
});

test("confirming all pairs with no rival leaves out one that was unticked", async () => {
  const books = await newBooks([refund("a", AT, 1100, UNKNOWN), refund("b", AT, 2200, UNKNOWN)]);
  const run = await reconcileFile(
    books.finance,
    stripeFile(bareRow("txn_a", "10:00:02", "11.00"), bareRow("txn_b", "10:00:02", "22.00")),
  );
  await confirmClearPairs(books.finance, run.id, { except: ["txn_b"], shown: 2 });
  expect([(await books.action("a")).state, (await books.action("b")).state]).toEqual(["reconciled", "unknown"]);
});

test("a run is taken back but for what another run bears out, and can be applied again", async () => {
  const books = await julyBooks();
  const { finance } = books;
  const before = await books.figures();
  const lines = readFileSync(MONTH, "utf8").split("\n");
  const whole = await reconcileFile(finance, MONTH);
  const after = await books.figures();
  const part = await reconcileFile(finance, fileWith([lines[0], lines[4]].join("\n")));

  const preview = await previewTakeBack(finance, whole.id);
  expect(preview).toMatchObject({ changed: 3, paid: [usd(-10100)] });
  await takeBackRun(finance, whole.id, { reason, basedOn: preview.version });
  expect([await books.figures(), await books.cases()]).toEqual([{ net: before.net + 4800 }, []]);
  await expect(applyRun(finance, whole.id)).rejects.toMatchObject({ code: "run_taken_back" });
  await takeBackRun(finance, part.id, { reason });
  expect([await books.figures(), (await books.action("act_unknown_1")).state]).toEqual([before, "unknown"]);

  expect((await reconcileFile(finance, MONTH)).events).toBe(4);
  expect(await books.figures()).toEqual(after);
});

test("a dry run is applied only if it still does what it showed, and then leads to its run", async () => {
  const books = await julyBooks();
  const draft = await reconcileFile(books.finance, MONTH, { mode: "draft" });
  await books.record({
    event_type: "effect.confirmed",
    action_id: "act_unknown_1",
    external_reference: "rf_unknown_1",
  });
  await expect(applyRun(books.finance, draft.id, draft.summary.change.version)).rejects.toMatchObject({
    code: "changed_meanwhile",
  });
  const fresh = await getRun(books.finance, draft.id);
  const run = await applyRun(books.finance, draft.id, fresh.summary.change.version);
  expect([fresh.events, await getRun(books.finance, draft.id)]).toMatchObject([3, { id: run.id, draft: false }]);
});

test("a saved mapping can be forgotten, and one for a recognised file is never saved", async () => {
  const { finance } = await julyBooks();
  await reconcileFile(finance, MONTH, {
    mapping: { time: "created_utc", amount: "gross", currency: "currency", refunds: "negative" },
  });
  expect(await listMappings(finance)).toEqual([]);
  expect((await reconcileFile(finance, MONTH)).summary.totals.map(({ currency }) => currency)).toEqual([
    "EUR",
    "JPY",
    "USD",
  ]);

  await reconcileFile(finance, statementPath("no-refund-id.csv"), { mapping: NO_ID_MAPPING });
  const [{ signature, version }] = await listMappings(finance);
  await forgetMapping(finance, signature, { reason, basedOn: version });
  await expect(reconcileFile(finance, statementPath("no-refund-id.csv"))).rejects.toMatchObject({
    code: "needs_answer",
  });
});
