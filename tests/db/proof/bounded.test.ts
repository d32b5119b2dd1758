import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { storeOf } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import { countOf } from "@/lib/log/ranges";
import { PAGE_BYTES, storedPages } from "@/lib/server/core/log/stored";
import { revealEvidence } from "@/lib/server/features/evidence/reveal";
import { replayErasures } from "@/lib/server/features/privacy/carry-out";
import { recentCertificates } from "@/lib/server/features/privacy/certificate";
import { erase } from "@/lib/server/features/privacy/erase";
import { applyRetention } from "@/lib/server/features/privacy/expiry";
import { STEP_EVENTS } from "@/lib/server/features/privacy/forget";
import { staffEnvelopes } from "@/lib/server/features/proof/staff-events";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { setRetention } from "@/lib/server/features/two-person/kinds/retention";
import { atTime } from "@/lib/server/platform/clock";
import { asOwner, openTestInstall, scratchFolder } from "../../support/install";
import { CLI, runCli, start, until } from "../../support/processes";
import { exportLines, message, newLog, verifyLines } from "./support";

await openTestInstall();

const reason = "Ticket 4411";

async function customerWith(conversations) {
  const log = await newLog();
  const events = Array.from({ length: conversations }, (_, n) => message(`c${n}`, "ERASE", { customer_id: "cus_1" }));
  for (const [batch] of inBatches(events, 500)) await log.record(...batch);
  await log.record(message("other", "KEEP", { customer_id: "cus_2" }));
  return log;
}

/** How many events each commit removed the detail of, going by the transactions that logged it. */
async function removedByCommit({ id }, type) {
  const rows =
    await sql()`select xmin::text as commit, envelope from events where workspace_id = ${id} and event_type = ${type} order by seq`;
  expect(new Set(rows.map(({ commit }) => commit)).size).toBe(rows.length);
  return rows.map(({ envelope }) => countOf(JSON.parse(envelope).data.removed.detail ?? []));
}

test("a large erasure takes many small commits, and one that breaks off is finished, with its reason", async () => {
  const log = await customerWith(1200);
  await asOwner(async (owner) => {
    await owner`create function crash() returns trigger language plpgsql as $$ begin raise 'crash'; end $$`;
    await owner`create trigger crash before delete on details for each row when (strpos(old.body, '"c700"') > 0) execute function crash()`;
  });
  await expect(erase(log.operator, { who: "cus_1", reason })).rejects.toThrow();
  await asOwner((owner) => owner`drop function crash cascade`);
  expect([(await log.bodies()).match(/ERASE/g).length, await recentCertificates(log.operator, 9)]).toEqual([700, []]);
  expect((await verifyLog(log.operator)).failure).toBeUndefined();

  await Promise.all([replayErasures(log.workspace), replayErasures(log.workspace)]);
  expect((await log.bodies()).match(/ERASE|KEEP/g)).toEqual(["KEEP"]);
  expect(await removedByCommit(log, "erasure.applied")).toEqual([0, STEP_EVENTS, STEP_EVENTS, 200]);
  expect(await recentCertificates(log.operator, 9)).toMatchObject([
    { reason, replayed: false, counts: { conversations: 1200, details: 1200 } },
  ]);
  expect((await verifyLog(log.operator)).failure).toBeUndefined();
  expect((await verifyLines(await exportLines(log.operator))).ok).toBe(true);
});

test("retention takes many small commits", async () => {
  const log = await atTime("2020-01-01T00:00:00.000Z", () => customerWith(1200));
  await setRetention(log.operator, { evidence_days: 1, detail_days: 1 }, reason);
  await applyRetention(log.operator);
  const removed = await removedByCommit(log, "retention.applied");
  expect([removed.length, Math.max(...removed)]).toEqual([3, STEP_EVENTS]);
  expect(await log.bodies()).not.toMatch(/ERASE|KEEP/);
});

test("with more text in the log than the heap holds, it is indexed, searched, verified, rebuilt, exported and erased", async () => {
  const log = await newLog();
  const output = { order_id: "A-1187", lines: Array(80).fill("ab ".repeat(3400)) };
  const size = 200;
  for (let n = 0; n < size; n++) {
    const ids = { action_id: `a${n}`, trace_id: "large", customer_id: "cus_1" };
    await log.record({ event_type: "tool.attempt.finished", ...ids, tool: "read", result: "succeeded", output });
  }
  const pages = [];
  for await (const page of storedPages(storeOf(log.workspace), [...Array(30).keys()]))
    pages.push(page.reduce((sum, { body }) => sum + (body?.length ?? 0), 0));
  expect([pages.length, Math.max(...pages) < PAGE_BYTES + 1_000_000]).toEqual([3, true]);

  const small = { NODE_OPTIONS: "--max-old-space-size=150" };
  const out = join(scratchFolder(), "log.jsonl");
  for (const args of [
    ["explain", "A-1187"],
    ["verify"],
    ["rebuild"],
    ["export", "--out", out],
    ["erase", "cus_1", "--reason", reason],
  ]) {
    const { code, stderr } = await runCli([...args, "--workspace", log.workspace.name], small);
    expect(code, stderr).toBe(0);
  }
  const steps = await staffEnvelopes(log.workspace, ["erasure.applied"]);
  expect(Math.max(...steps.map(({ data }) => countOf(data.removed.detail)))).toBe(11);
}, 180_000);

test("evidence that is larger than one reply is opened in several", async () => {
  const log = await newLog();
  const reader = await log.person(["support", "evidence"]);
  const check = {
    event_type: "status.checked",
    action_id: "a",
    tool: "read",
    status: "found",
    output: "ab ".repeat(270_000),
  };
  for (let n = 0; n < 14; n++) await log.record(check);
  const first = await revealEvidence(reader, { action_id: "a", reason });
  const rest = await revealEvidence(reader, { action_id: "a", reason, from: first.next });
  expect([first.payloads.length, rest.payloads.length, rest.next]).toEqual([11, 3, undefined]);
  expect(rest.payloads[2].output).toBe(check.output);
});

test("a backup that is killed leaves no file", async () => {
  const folder = scratchFolder();
  await asOwner((owner) =>
    owner.begin(async (tx) => {
      // It gets as far as this table, and waits.
      await tx`lock table traces`;
      const { child, done } = start([...CLI, "backup", "--out", join(folder, "b.age")], {
        DEEDBOOK_BACKUP_KEY: "a long passphrase",
      });
      await until("its draft", () => readdirSync(folder).length > 0);
      child.kill("SIGKILL");
      await done;
    }),
  );
  await until("the draft to go", () => readdirSync(folder).length === 0);
});
