import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { listFindings } from "@/lib/server/features/findings/list";
import { resolveFinding } from "@/lib/server/features/findings/work";
import { applyRetention } from "@/lib/server/features/privacy/expiry";
import { listHolds, placeHold, releaseHold } from "@/lib/server/features/privacy/holds";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { lookup } from "@/lib/server/features/search/lookup";
import { setRetention } from "@/lib/server/features/two-person/kinds/retention";
import { atTime } from "@/lib/server/platform/clock";
import { job } from "@/lib/server/runtime/jobs/retention";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { runCli } from "../../support/processes";
import { exportLines, message, newLog, readTables, verifyLines } from "./support";

await openTestInstall();

const daysAgo = (days, work) => atTime(Date.now() - days * 86_400_000, work);
const withEvidence = (id) => message(id, `Words of ${id}, from ${id}@example.com`);
const attempt = (more) => ({
  event_type: "tool.attempt.finished",
  action_id: "act_1",
  trace_id: "tr_doubt",
  tool: "other",
  ...more,
});

const having = async ({ id }, table) =>
  (
    await sql()`select from ${sql()(table)} join events e using (workspace_id, seq) where workspace_id = ${id} and conversation_key is not null`
  ).length;

test("by default the job deletes evidence after 60 days from its recording, and keeps detail", async () => {
  const log = await newLog();
  await daysAgo(61.1, () => log.record(withEvidence("old")));
  await daysAgo(59, () => log.record(withEvidence("young")));
  await log.record({ ...withEvidence("imported"), occurred_at: "2020-01-01T00:00:00Z" });
  await job.run({ ...log.operator, id: "system" }, new AbortController().signal);
  expect([await having(log, "evidence"), await having(log, "details")]).toEqual([2, 3]);
  const size = await log.size();
  expect([await applyRetention(log.operator), await log.size()]).toEqual([{ evidence: 0, detail: 0, held: 0 }, size]);
  expect((await verifyLog(log.operator)).ok).toBe(true);
});

test("holds and open findings keep their traces, until released or resolved", async () => {
  const log = await newLog();
  await daysAgo(100, () =>
    log.record(...["plain", "held", "doubt", "last"].map(withEvidence), attempt({ result: "timeout_unknown" })),
  );
  await placeHold(log.operator, "tr_held", "Lawsuit");
  await expect(placeHold(log.operator, "tr_held", "Again")).rejects.toThrow("already on hold");
  await setRetention(log.operator, { evidence_days: 30, detail_days: 90 }, "Policy");
  expect(await applyRetention(log.operator)).toEqual({ evidence: 2, detail: 2, held: 5 });
  expect((await log.bodies()).match(/Words of \w+/g).sort()).toEqual(["Words of doubt", "Words of held"]);
  expect(await listHolds(log.operator)).toMatchObject([{ trace_id: "tr_held", reason: "Lawsuit" }]);
  expect((await verifyLog(log.operator)).failure).toBeUndefined();

  await releaseHold(log.operator, "tr_held", "Settled");
  const [finding] = (await listFindings(log.operator, { status: "open" })).items;
  await resolveFinding(await log.person("support"), finding.id, { outcome: "handled", note: "Checked" });
  expect(await applyRetention(log.operator)).toEqual({ evidence: 2, detail: 3, held: 0 });
  expect((await verifyLog(log.operator)).failure).toBeUndefined();
});

test("expired detail leaves search, the read tables and exports, over several steps", async () => {
  const log = await newLog();
  const old = Array.from({ length: 1200 }, (_, n) =>
    message(`c${n % 40}`, "Zebrawood", { customer_id: `cus_${n % 40}` }),
  );
  await daysAgo(100, () =>
    log.record(...old, attempt({ result: "rejected", conversation_id: "c1", customer_id: "cus_1", target: "old" })),
  );
  await log.record(message("c2", "Recent"), attempt({ result: "rejected", attempt_id: "2", target: "new" }));
  expect(await lookup(log.operator, "Zebrawood")).not.toEqual([]);
  await setRetention(log.operator, { evidence_days: 30, detail_days: 90 }, "Policy");
  expect((await applyRetention(log.operator)).detail).toBe(1201);

  expect(await lookup(log.operator, "Zebrawood")).toEqual([]);
  const tables = await readTables(log);
  expect(tables.actions).toMatchObject([{ actionId: "act_1", target: "new", customerId: null }]);
  expect(tables.conversations.flatMap((row) => row.customerId ?? row.conversationId ?? [])).toEqual(["c2"]);
  await rebuild(log.operator);
  expect(await readTables(log)).toEqual(tables);
  const lines = await exportLines(log.operator, { trace: "tr_c2" });
  expect(await verifyLines(lines)).toMatchObject({ ok: true, withheld: 30 });
  expect(lines.join()).toContain('"why":"retention"');
});

test("the command sets each period apart, and refuses evidence that would outlive its detail", async () => {
  const { workspace, operator } = await newLog();
  const set = (...args) =>
    runCli(["retention", "set", ...args, "--reason", "Policy", "--workspace", workspace.name, "--json"]);
  expect((await set("--detail-days", "365")).json).toEqual({ evidence_days: 60, detail_days: 365, holds: [] });
  expect(await set("--evidence-days", "unlimited")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("longer than detail"),
  });
  await expect(setRetention(operator, { evidence_days: 0, detail_days: null }, "Policy")).rejects.toThrow("from 1 to");
});
