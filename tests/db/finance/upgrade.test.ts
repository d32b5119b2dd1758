import { expect, test } from "vitest";
import { findWorkspace } from "@/lib/server/core/workspaces";
import { takeBackCorrection } from "@/lib/server/features/finance/case-work";
import { getCase } from "@/lib/server/features/finance/cases";
import { unpair } from "@/lib/server/features/finance/pairs";
import { applyRun, reconcileFile } from "@/lib/server/features/finance/reconcile";
import { listRuns } from "@/lib/server/features/finance/runs";
import { previewTakeBack, takeBackRun } from "@/lib/server/features/finance/take-back";
import { operator } from "@/lib/server/platform/caller";
import { openInstall } from "@/lib/server/runtime/install";
import { casePath } from "../../support/cases";
import { newInstall } from "../../support/install";
import { runCli } from "../../support/processes";
import { FIXTURE_PASSPHRASE } from "../../support/stored-format";
import { booksIn, statementPath } from "./books";

// Version 0.2.0 wrote this backup. It had applied no-refund-id.csv in two zones, and stripe-full.csv after confirming
// the pairs of stripe-default.csv. In the worked month it had paired a refund with an e-mail, taken a correction of
// $4,800 on a $48 case, and closed the other case with $20 recovered.
const env = { ...(await newInstall({ empty: true })), DEEDBOOK_BACKUP_KEY: FIXTURE_PASSPHRASE };
const restored = await runCli(["restore", statementPath("misreconciled-0.2.0.age")], env);
if (restored.code !== 0) throw new Error(restored.stderr);
Object.assign(process.env, env);
await openInstall();

const workspace = await findWorkspace("default");
const finance = operator(workspace);
const books = booksIn({ workspace, operator: finance }, finance);
const runs = await listRuns(finance);
const reason = "A mistake";

test("a month that was doubled by a second time zone is mended by taking that run back", async () => {
  expect((await books.figures("2026-04", "EUR")).net).toBe(43300);
  const { id } = runs.find(({ timeZone }) => timeZone === "Europe/Berlin");
  expect((await previewTakeBack(finance, id)).paid).toEqual([{ minor: -21650, currency: "EUR" }]);
  await takeBackRun(finance, id, { reason });
  const april = { net: 21650, duplicated: 3000, still_open: 3000 };
  expect(await books.figures("2026-04", "EUR")).toEqual(april);
  expect((await reconcileFile(finance, statementPath("no-refund-id.csv"), { timeZone: "Europe/Berlin" })).events).toBe(
    0,
  );
});

test("rows that were crossed are mended by matching again", async () => {
  expect((await books.figures("2025-10")).net).toBe(13200);
  await applyRun(finance, runs.findLast(({ fromDay }) => fromDay.startsWith("2025-10")).id);
  expect(await books.figures("2025-10")).toEqual({ net: 9900, duplicated: 3300, still_open: 3300 });
});

test("a pair with an e-mail and a correction that was far too large can be taken back", async () => {
  expect(await books.figures("2026-07", "USD")).toMatchObject({ net: 38900, recovered: 2000, written_off: 2800 });
  const run = await reconcileFile(finance, casePath("month.csv"));
  expect([run.events, (await books.action("act_mail")).state]).toEqual([0, "reconciled"]);
  await unpair(finance, run.id, "txn_staff-only_1", { reason });
  expect((await books.action("act_mail")).state).toBe("unknown");

  const id = await books.caseOf("act_retried_1");
  const { balance, corrections } = await getCase(finance, id);
  expect(balance).toMatchObject({ recovered: 4800, beyond: 475_200 });
  await takeBackCorrection(finance, id, corrections[0].actionId, { reason });
  expect((await getCase(finance, id)).balance).toMatchObject({ recovered: 0, open: 4800, beyond: 0 });
});
