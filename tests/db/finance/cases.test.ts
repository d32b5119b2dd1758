import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { amountInCase, getCase, recordCorrection } from "@/lib/server/features/finance/cases";
import { reconcileFile } from "@/lib/server/features/finance/reconcile";
import { monthReport } from "@/lib/server/features/finance/report";
import { resolveFinding } from "@/lib/server/features/findings/work";
import { casePath, usd } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { runCli } from "../../support/server";
import { julyBooks } from "./books";

await openTestInstall();

async function reconciled() {
  const books = await julyBooks();
  await reconcileFile(books.finance, casePath("month.csv"));
  const cases = await books.open("duplicate_effect");
  const caseOf = (actionId) => cases.find(({ action }) => action.actionId === actionId).id;
  async function dollars(month = "2026-07") {
    const { currency: _, ...measures } = (await monthReport(books.finance, month)).rows.at(-1);
    return Object.fromEntries(Object.entries(measures).flatMap(([name, { minor }]) => (minor ? [[name, minor]] : [])));
  }
  return { ...books, retried: caseOf("act_retried_1"), byStaff: caseOf("act_also-by-staff_1"), dollars };
}

test("a case shows both refunds and the attempts behind them", async () => {
  const { finance, retried } = await reconciled();
  expect(await getCase(finance, retried)).toMatchObject({
    finding: { amount: usd(4800) },
    refunds: [
      { reference: "rf_retried_2", role: "intended", source: "reported", attempt: 2 },
      { reference: "rf_retried_1", role: "excess", source: "provider", amount: usd(4800) },
    ],
    attempts: [{ result: "timeout_unknown", hadKey: false, checked: false }, { result: "succeeded" }],
  });
});

test("a correction is an action of its own, recorded once, and the original is untouched", async () => {
  const { finance, retried, action } = await reconciled();
  const before = await action("act_retried_1");
  await recordCorrection(finance, retried, await amountInCase(finance, retried, "20.00"), "ch_back");
  await recordCorrection(finance, retried, usd(2000), "ch_back");
  await expect(recordCorrection(finance, retried, usd(1), "ch_back")).rejects.toMatchObject({ status: 409 });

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
  await expect(amountInCase(finance, retried, "1,000")).rejects.toThrow(/in USD/);
});

test("the month's report follows the outcomes, and keeps currencies apart", async () => {
  const { finance, retried, byStaff, dollars } = await reconciled();
  const { rows } = await monthReport(finance, "2026-07");
  expect(rows.map(({ currency, refunded }) => [currency, refunded.minor, refunded.count])).toEqual([
    ["EUR", 4800, 1],
    ["JPY", 4800, 1],
    ["USD", 38900, 8],
  ]);
  expect(await dollars()).toEqual({ refunded: 38900, duplicated: 9600, still_open: 9600 });

  await resolveFinding(finance, retried, { outcome: "recovered", amount: usd(2000), note: "Part came back" });
  expect(await dollars()).toEqual({
    refunded: 38900,
    duplicated: 9600,
    recovered: 2000,
    written_off: 2800,
    still_open: 4800,
  });
  await resolveFinding(finance, byStaff, { outcome: "not_a_fault", note: "A second item" });
  expect(await dollars()).toEqual({ refunded: 38900, duplicated: 4800, recovered: 2000, written_off: 2800 });
  expect((await monthReport(finance, "2026-06")).rows).toEqual([]);
  await expect(monthReport(finance, "2026-13")).rejects.toMatchObject({ status: 400 });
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
  expect(await books.dollars(new Date().toISOString().slice(0, 7))).toEqual({
    refunded: 1500,
    repeats_prevented: 3000,
    denied: 200_000,
  });
});
