import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { getAction } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { listFindings } from "@/lib/server/features/findings/list";
import { replayErasures } from "@/lib/server/features/privacy/carry-out";
import { erase } from "@/lib/server/features/privacy/erase";
import { placeHold, releaseHold } from "@/lib/server/features/privacy/holds";
import { previewErasure } from "@/lib/server/features/privacy/preview";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { lookup } from "@/lib/server/features/search/lookup";
import { noteBackup } from "@/lib/server/platform/backup-history";
import { config } from "@/lib/server/platform/config";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { caseLines } from "../../support/cases";
import { openTestInstall, scratchFolder } from "../../support/install";
import { runCli } from "../../support/processes";
import { exportLines, message, newLog, postgresTool, readTables, storiesLog } from "./support";

await openTestInstall();

const reason = "Ticket 4411";
const refund = (id, more = {}) => ({
  event_type: "tool.attempt.finished",
  action_id: id,
  tool: "payments",
  operation: "create_refund",
  input: { payment_id: `pay_${id}`, amount: 500, currency: "USD" },
  result: "succeeded",
  ...more,
});

async function expectSameAfterRebuild(log) {
  const before = await readTables(log);
  await rebuild(log.operator);
  expect(await readTables(log)).toEqual(before);
  expect((await verifyLog(log.operator)).failure).toBeUndefined();
}

test("a customer's words and ids go, their states, amounts and findings stay, and nothing returns", async () => {
  const log = await storiesLog();
  const facts = async () => {
    const { state, effects, attempts } = await getAction(log.operator, "act_double-refund_1");
    const { items } = await listFindings(log.operator, { status: "open" });
    return [state, effects, attempts.length, items.map(({ id, kind, amount }) => [id, kind, amount])];
  };
  const before = await facts();
  const others = (await log.bodies()).split("\n").filter((body) => !body.includes("_double-refund"));
  expect(await lookup(log.operator, "order_double-refund")).not.toEqual([]);

  const preview = await previewErasure(log.operator, { who: "cus_double-refund" });
  expect(preview).toMatchObject({
    matched: "customer",
    customers: ["cus_double-refund"],
    obstacle: null,
    other_customers: { count: 0 },
  });
  expect(await log.bodies()).toContain("cus_double-refund");
  const certificate = await erase(log.operator, {
    who: "cus_double-refund",
    reason: "cus_double-refund asked, from zed@example.com",
  });
  expect(certificate.counts).toEqual(preview.counts);
  expect(JSON.stringify(certificate)).not.toMatch(/double-refund|zed@/);
  expect(
    await sql()`select from evidence where workspace_id = ${log.id} and seq = ${certificate.event.seq}`,
  ).toHaveLength(0);

  await recordEvents(log.operator, caseLines("stories.jsonl"));
  await log.record(
    message("conv_double-refund", "A late word"),
    refund("late", { trace_id: "tr_double-refund", result: "rejected" }),
  );
  await log.record({
    event_type: "status.checked",
    action_id: "late",
    status: "not_found",
    reason: "Another late word",
  });
  await expectSameAfterRebuild(log);
  expect(await facts()).toEqual(before);
  expect(`${await log.bodies()} ${JSON.stringify(await readTables(log))}`).not.toMatch(
    /(cus|conv|tr|act|pay)_double-refund|late word|pay_late/,
  );
  expect((await log.bodies()).split("\n")).toEqual(expect.arrayContaining(others));
  expect(await lookup(log.operator, "order_double-refund")).toEqual([]);
  expect((await previewErasure(log.operator, { who: "cus_double-refund" })).earlier_erasures).toMatchObject([
    { erasure_id: certificate.erasure_id },
  ]);
});

test("it follows events that never named the customer, and corrections, but stops at other people's", async () => {
  const log = await newLog();
  await log.record(
    message("conv_a", "ERASE one", { customer_id: "cus_1" }),
    { event_type: "message.recorded", trace_id: "tr_conv_a", role: "agent", text: "ERASE by its trace alone" },
    refund("ERASE_a", { trace_id: "tr_conv_a" }),
    { event_type: "status.checked", action_id: "ERASE_a", status: "found", reason: "ERASE by its action alone" },
    refund("ERASE_alone", { customer_id: "cus_1" }),
    refund("ERASE_correction", { compensates: "ERASE_a" }),
    message("conv_b", "KEEP first", { customer_id: "cus_10" }),
    message("conv_b", "KEEP: my sister is cus_1."),
    message("conv_b", "KEEP cus_1x and xcus_1"),
    message("conv_b", "ERASE a request for her", { trace_id: "tr_for_her" }),
    refund("ERASE_for_her", { trace_id: "tr_for_her", customer_id: "cus_1" }),
  );
  expect(await previewErasure(log.operator, { who: "cus_1" })).toMatchObject({
    other_customers: { count: 0 },
    staying: { events: 1, places: [{ kind: "conversation", id: "conv_b", customers: ["cus_10"] }] },
  });
  await erase(log.operator, { who: "cus_1", reason });
  expect((await log.bodies()).match(/ERASE|KEEP/g)).toEqual(["KEEP", "KEEP", "KEEP"]);
  expect((await readTables(log)).conversations.map((row) => row.customerId).sort()).toEqual(["cus_10", null]);
  await expectSameAfterRebuild(log);
});

test("an id such as 42 is not hunted in other people's text", async () => {
  const log = await newLog();
  await log.record(
    message("a", "ERASE", { customer_id: "42" }),
    message("b", "KEEP size 42"),
    refund("KEEP", { target: "42" }),
  );
  await erase(log.operator, { who: "42", reason });
  expect(new Set((await log.bodies()).match(/ERASE|KEEP/g))).toEqual(new Set(["KEEP"]));
});

test("a conversation goes alone, and the customer's others stay", async () => {
  const log = await newLog();
  await log.record(
    message("conv_a", "ERASE", { customer_id: "cus_1" }),
    message("conv_b", "KEEP", { customer_id: "cus_1" }),
  );
  expect((await erase(log.operator, { who: "conv_a", reason })).matched).toBe("conversation");
  expect((await log.bodies()).match(/ERASE|KEEP/g)).toEqual(["KEEP"]);
});

describe("by e-mail address", () => {
  test("it takes the one customer whom it appears with, in any case, and no longer address", async () => {
    const log = await newLog();
    await log.record(
      message("conv_a", "ERASE I am Ada@Example.com", { customer_id: "cus_1" }),
      message("conv_b", "ERASE without the address", { customer_id: "cus_1" }),
      refund("ERASE_read", {
        conversation_id: "conv_c",
        tool: "orders",
        operation: "get",
        input: { email: "ada@example.com" },
      }),
      message("conv_c", "ERASE in a conversation that names no customer"),
      message("conv_d", "KEEP I am nada@example.com", { customer_id: "cus_2" }),
    );
    expect(await previewErasure(log.operator, { who: " ADA@example.com " })).toMatchObject({
      matched: "address",
      customers: ["cus_1"],
    });
    await erase(log.operator, { who: "ada@example.com", reason });
    expect((await log.bodies()).match(/ERASE|KEEP/g)).toEqual(["KEEP"]);
    expect(await lookup(log.operator, "ada@example.com")).toEqual([]);
  });

  test.each([
    ["of several customers", (n) => ({ customer_id: `cus_${n}` }), 3],
    ["where only the agent says it", () => ({ role: "agent" }), 3],
    ["beyond one person's number", () => ({}), 26],
  ])("the shop's own address, in conversations %s, erases nothing until a reach is chosen", async (_, more, count) => {
    const log = await newLog();
    const pairs = Array.from({ length: count }, (_, n) => [
      message(`c${n}`, "KEEP"),
      message(`c${n}`, "ERASE help@example.com", more(n)),
    ]);
    await log.record(...pairs.flat());
    const who = "help@example.com";
    expect(await previewErasure(log.operator, { who })).toMatchObject({
      shared: { conversations: count },
      obstacle: { code: "shared_identifier" },
    });
    await expect(erase(log.operator, { who, reason })).rejects.toThrow(`appears in ${count} conversations`);
    expect((await previewErasure(log.operator, { who, reach: "conversations" })).counts.details).toBe(2 * count);
    await erase(log.operator, { who, reason, reach: "mentions" });
    expect((await log.bodies()).match(/ERASE|KEEP/g)).toEqual(Array(count).fill("KEEP"));
    await expectSameAfterRebuild(log);
  });
});

test("the certificate lists the exports that held the data and the backups that may, and no others", async () => {
  const log = await newLog();
  await noteBackup({ at: "2020-01-01T00:00:00.000Z", file: "/backups/too-early.age" });
  await exportLines(log.operator);
  await log.record(message("conv_a", "Hello", { occurred_at: "2026-04-10T00:00:00Z" }), message("conv_b", "Hello"));
  for (const scope of [
    {},
    { trace: "tr_conv_a" },
    { trace: "tr_conv_b" },
    { to: "2026-04-30" },
    { to: "2026-03-31" },
  ]) {
    await exportLines(log.operator, scope);
  }
  await noteBackup({ at: new Date().toISOString(), file: "/backups/nightly.age" });
  const { exports, backups } = await erase(log.operator, { who: "conv_a", reason });
  expect([exports.map(({ scope }) => scope), backups.map(({ file }) => file)]).toEqual([
    ["everything", "trace", "period"],
    ["nightly.age"],
  ]);
});

test("a hold stops it until released, and an unknown id or a missing reason is refused", async () => {
  const log = await newLog();
  await log.record(message("conv_a", "Hello", { customer_id: "cus_1" }));
  await placeHold(log.operator, "tr_conv_a", "Lawsuit");
  await expect(erase(log.operator, { who: "cus_1", reason })).rejects.toThrow("1 trace on hold");
  await expect(erase(log.operator, { who: "cus_2", reason })).rejects.toThrow("Check the spelling");
  await expect(erase(log.operator, { who: "a\0b", reason })).rejects.toThrow("printable");
  await expect(erase(log.operator, { who: "cus_1", reason: " " })).rejects.toThrow("Give a reason");
  await expect(erase((await newLog()).operator, { who: "cus_1", reason })).rejects.toThrow("Check the spelling");
  expect(await log.bodies()).toContain("Hello");
  await releaseHold(log.operator, "tr_conv_a", "Settled");
  await erase(log.operator, { who: "cus_1", reason });
  expect(await log.bodies()).not.toMatch(/Hello|Lawsuit/);
});

test("the command previews, erases and prints a certificate", async () => {
  const log = await storiesLog();
  const run = (...args) => runCli(["erase", "--workspace", log.workspace.name, ...args, "--", "cus_double-refund"]);
  expect(await run("--dry-run")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Would erase 1 conversation"),
  });
  expect((await run()).code).toBe(2);
  expect(await log.bodies()).toContain("cus_double-refund");
  expect(await run("--reason", reason)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Certificate of erasure era_"),
  });
  expect(await log.bodies()).not.toContain("cus_double-refund");
});

test("any node journals the log's erasures, and repeats them once on a dump from before", async () => {
  const log = await newLog();
  await log.record(
    message("conv_a", "ERASE", { customer_id: "cus_1" }),
    message("conv_b", "KEEP", { customer_id: "cus_2" }),
    message("conv_b", "ERASE cus_1"),
  );
  const dump = join(scratchFolder(), "old.sql");
  await postgresTool("pg_dump", "--clean", "--file", dump);
  const { erasure_id } = await erase(log.operator, { who: "cus_1", reason, reach: "everywhere" });
  const journal = join(config().home, "erasures", log.workspace.logId);
  rmSync(journal, { recursive: true });
  expect([await replayErasures(log.workspace), readdirSync(journal)]).toEqual([0, [`${erasure_id}.json`]]);

  await postgresTool("psql", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1", "--file", dump);
  expect([await replayErasures(log.workspace), await replayErasures(log.workspace)]).toEqual([1, 0]);
  expect((await log.bodies()).match(/ERASE|KEEP/g)).toEqual(["KEEP"]);
});
