import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { Frontier, leafHash } from "@/lib/log/merkle";
import { findWorkspace } from "@/lib/server/core/workspaces";
import { erase } from "@/lib/server/features/privacy/erase";
import { checkpointAll } from "@/lib/server/features/proof/checkpoints";
import { prepareExport } from "@/lib/server/features/proof/export";
import { Scan, START } from "@/lib/server/features/proof/scan";
import { sealOf } from "@/lib/server/features/proof/seal";
import { logStatus, proveTrace } from "@/lib/server/features/proof/status";
import { checkpointName, keptSizes, proofFolder } from "@/lib/server/features/proof/store";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { watchLog } from "@/lib/server/features/proof/watch";
import { logger } from "@/lib/server/platform/logger";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { asOwner, openTestInstall, scratchFolder } from "../../support/install";
import { runCli } from "../../support/processes";
import { exportLines, message, postgresTool, storiesLog, tamper } from "./support";

await openTestInstall();
logger.level = "silent";

/** The refund's proposal, which has every column. */
const SEQ = 4;
const EVIDENCE = 2;

const failureOf = async ({ operator }) => (await verifyLog(operator)).failure;

/** What a thorough forger does after changing events: makes everything else in the database agree. */
async function coverTracks(owner, id) {
  await owner`delete from tree_nodes where workspace_id = ${id}`;
  await owner`delete from checkpoints where workspace_id = ${id}`;
  const tree = new Frontier();
  const nodes = [];
  for (const {
    seq,
    envelope,
  } of await owner`select seq, envelope from events where workspace_id = ${id} order by seq`) {
    const leaf = leafHash(envelope);
    tree.append(leaf, (level, index, hash) => nodes.push({ workspace_id: id, level, index, hash }));
    await owner`update events set leaf_prefix = ${leaf.readInt32BE(0)} where workspace_id = ${id} and seq = ${seq}`;
  }
  for (const node of nodes) await owner`insert into tree_nodes ${owner(node)}`;
  await owner`update log_heads set size = ${tree.size}, frontier = ${tree.toBytes()} where workspace_id = ${id}`;
}

const swap = (owner, id, table) =>
  owner.unsafe(`
  update ${table} set seq = -seq where workspace_id = ${id} and seq in (10, 11);
  update ${table} set seq = 21 + seq where workspace_id = ${id} and seq < 0`);

const forgeFirst = (owner, id) =>
  owner`update events set envelope = replace(envelope, '"by":"system"', '"by":"command"') where workspace_id = ${id} and seq = 0`;

const cutTail = (owner, id) => owner`delete from events where workspace_id = ${id} and seq >= 70`;

test("a change to each column of an event is caught, and the event is named", async () => {
  const log = await storiesLog();
  const [original] = await asOwner(
    (owner) => owner`select * from events where workspace_id = ${log.id} and seq = ${SEQ}`,
  );
  expect(Object.values(original)).not.toContain(null);
  for (const [column, value] of Object.entries(original)) {
    const changed =
      column === "envelope"
        ? value.replace("4800", "480")
        : Number.isNaN(Number(value))
          ? `${value}x`
          : Number(value) ^ 4096;
    const set = (to, where) =>
      tamper((owner) => owner`update events set ${owner(column)} = ${to} where dedupe_key = ${where}`);
    await set(changed, original.dedupe_key);
    expect(await failureOf(log), column).toMatchObject({ seq: SEQ, message: expect.stringContaining(`Event ${SEQ} `) });
    await set(value, column === "dedupe_key" ? changed : original.dedupe_key);
    expect(await failureOf(log), `${column} put back`).toBeUndefined();
  }
});

describe("verify names the first bad event when the database's owner", () => {
  const at = (owner, id, seq) => owner`workspace_id = ${id} and seq = ${seq}`;
  const thoroughly = (work) => async (owner, id) => {
    await work(owner, id);
    await coverTracks(owner, id);
  };

  test.each([
    [
      "blanks a column",
      "event_changed",
      SEQ,
      (o, id) => o`update events set action_key = null where ${at(o, id, SEQ)}`,
    ],
    [
      "spoils an envelope",
      "event_changed",
      SEQ,
      (o, id) => o`update events set envelope = '{' where ${at(o, id, SEQ)}`,
    ],
    ["removes an event", "event_missing", 30, (o, id) => o`delete from events where ${at(o, id, 30)}`],
    [
      "removes one and covers the tracks",
      "event_missing",
      30,
      thoroughly((o, id) => o`delete from events where ${at(o, id, 30)}`),
    ],
    ["swaps two", "event_changed", 10, (o, id) => swap(o, id, "events")],
    [
      "swaps two, with their detail and numbers, and covers the tracks",
      "log_rewritten",
      10,
      thoroughly(async (o, id) => {
        for (const table of ["events", "details"]) await swap(o, id, table);
        await o`update events set envelope = regexp_replace(envelope, '"seq":\\d+', '"seq":' || seq) where workspace_id = ${id}`;
      }),
    ],
    ["forges the first", "event_changed", 0, forgeFirst],
    ["forges the first and covers the tracks", "log_rewritten", 0, thoroughly(forgeFirst)],
    [
      "changes an amount and covers the tracks",
      "log_rewritten",
      SEQ,
      thoroughly((o, id) => o`update events set envelope = replace(envelope, '4800', '48') where ${at(o, id, SEQ)}`),
    ],
    ["cuts the tail", "event_missing", 70, cutTail],
    ["cuts the tail and covers the tracks", "log_cut", 70, thoroughly(cutTail)],
    ["empties the log", "log_cut", 0, thoroughly((o, id) => o`delete from events where workspace_id = ${id}`)],
    [
      "adds an event past the head",
      "event_added",
      500,
      (o, id) =>
        o`insert into events (workspace_id, seq, event_type, source, leaf_prefix, envelope) values (${id}, 500, 'x', 'gate', 0, '{}')`,
    ],
    [
      "edits detail",
      "detail_changed",
      SEQ,
      (o, id) => o`update details set body = replace(body, '4800', '48') where ${at(o, id, SEQ)}`,
    ],
    ["drops detail", "detail_missing", SEQ, (o, id) => o`delete from details where ${at(o, id, SEQ)}`],
    ["adds detail", "detail_changed", 0, (o, id) => o`insert into details values (${id}, 0, '{"reason":"added"}')`],
    [
      "edits evidence",
      "evidence_changed",
      EVIDENCE,
      (o, id) => o`update evidence set sealed = sealed || 'x' where ${at(o, id, EVIDENCE)}`,
    ],
    ["drops evidence", "evidence_missing", EVIDENCE, (o, id) => o`delete from evidence where ${at(o, id, EVIDENCE)}`],
    [
      "edits the rules",
      "rules_changed",
      1,
      (o, id) => o`update catalogues set body = replace(body, '2000', '9000') where workspace_id = ${id}`,
    ],
    [
      "adds rules",
      "rules_changed",
      null,
      (o, id) => o`insert into catalogues values (${id}, 2, '{"tools":[]}', 'command', now())`,
    ],
    [
      "edits a node of the tree",
      "tree_changed",
      0,
      (o, id) => o`update tree_nodes set hash = sha256(hash) where workspace_id = ${id}`,
    ],
    [
      "edits the head",
      "tree_changed",
      null,
      (o, id) => o`update log_heads set frontier = '' where workspace_id = ${id}`,
    ],
    [
      "forges the checkpoint",
      "bad_signature",
      null,
      (o, id) => o`update checkpoints set note = replace(note, E'\\n84\\n', E'\\n70\\n') where workspace_id = ${id}`,
    ],
  ])("%s", async (_, code, seq, work) => {
    const log = await storiesLog();
    await tamper((owner) => work(owner, log.id));
    expect(await failureOf(log)).toMatchObject({ code, seq });
  });

  test("swaps the workspace's log for another", async () => {
    const log = await storiesLog();
    await tamper((owner) => owner`update workspaces set log_id = 'other' where id = ${log.id}`);
    const workspace = await findWorkspace(log.workspace.name);
    expect(await failureOf({ operator: { ...log.operator, workspace } })).toMatchObject({
      code: "log_rewritten",
      seq: 0,
    });
  });

  test("drops more detail than an erasure covers, or puts erased detail back", async () => {
    const log = await storiesLog();
    const [kept] = await asOwner((owner) => owner`select * from details where ${at(owner, log.id, SEQ)}`);
    await erase(log.operator, { who: "conv_double-refund", reason: "Asked" });
    expect(await failureOf(log)).toBeUndefined();
    await tamper((owner) => owner`delete from details where ${at(owner, log.id, 60)}`);
    expect(await failureOf(log)).toMatchObject({ code: "detail_missing", seq: 60 });
    await tamper((owner) => owner`insert into details ${owner(kept)}`);
    expect(await failureOf(log)).toMatchObject({ code: "detail_returned", seq: SEQ });
  });
});

test("a restored older dump is caught, also once the log has grown past the checkpoint again", async () => {
  const log = await storiesLog();
  const dump = join(scratchFolder(), "old.sql");
  await postgresTool("pg_dump", "--clean", "--file", dump);
  await log.record(message("later", "One"), message("later", "Two"));
  await checkpointAll();
  await postgresTool("psql", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1", "--file", dump);

  const { code, stdout } = await runCli(["verify", "--workspace", log.workspace.name]);
  expect([code, stdout]).toEqual([1, expect.stringContaining("Events 84 to 85 are missing from the end")]);

  await log.record(...["Three", "Four", "Five"].map((text) => message("other", text)));
  await checkpointAll();
  expect(await keptSizes(log.workspace), "a fork is never signed").not.toContain(87);
  expect(await failureOf(log)).toMatchObject({ code: "log_rewritten", seq: 84 });
  await expect(exportLines(log.operator)).rejects.toThrow("would not verify");
});

test("a checkpoint file that was edited fails, and without any the verdict says that a rollback would not show", async () => {
  const log = await storiesLog();
  const file = join(proofFolder(log.workspace), checkpointName(84));
  writeFileSync(file, readFileSync(file, "utf8").replace("\n84\n", "\n83\n"));
  expect(await failureOf(log)).toMatchObject({ code: "bad_signature" });
  rmSync(proofFolder(log.workspace), { recursive: true });
  expect(await verifyLog(log.operator)).toMatchObject({ ok: true, signed: 84, outside_checkpoint: false });
  expect(await verifyLog(log.operator)).toMatchObject({ ok: true, outside_checkpoint: true });
});

test("verify passes while events arrive and are erased", async () => {
  const log = await storiesLog();
  const writing = (async () => {
    for (let round = 0; round < 8; round++) {
      await log.record(...Array.from({ length: 50 }, (_, n) => message(`busy_${round}`, `Message ${n}`)));
      await erase(log.operator, { who: `busy_${round}`, reason: "Asked" });
    }
    return true;
  })();
  do {
    const [verdict] = await Promise.all([verifyLog(log.operator), watchLog(log.workspace)]);
    expect(verdict.failure ?? (await sealOf(log.operator)).failure).toBeUndefined();
  } while (!(await Promise.race([writing, false])));
});

test("the seal follows the log, finds a change to an old event unasked, and remembers it once mended", async () => {
  const log = await storiesLog();
  await log.record(message("later", "One"));
  expect(await sealOf(log.operator)).toMatchObject({ verified: 0 });
  await watchLog(log.workspace);
  expect(await sealOf(log.operator)).toMatchObject({ verified: 85, failure: undefined });

  const aMinuteLater = async () => {
    vi.setSystemTime(Date.now() + 60_000);
    await watchLog(log.workspace);
    return (await sealOf(log.operator)).failure;
  };
  const edit = (from, to) =>
    tamper(
      (owner) =>
        owner`update details set body = replace(body, ${from}, ${to}) where workspace_id = ${log.id} and seq = ${SEQ}`,
    );
  const [{ trace_key }] = await asOwner(
    (owner) => owner`select trace_key from events where workspace_id = ${log.id} and seq = ${SEQ}`,
  );
  expect((await proveTrace(log.operator, trace_key)).events.map(({ seq }) => seq)).toContain(SEQ);
  await edit("4800", "4801");
  expect(await aMinuteLater()).toMatchObject({ code: "detail_changed", seq: SEQ });
  expect((await proveTrace(log.operator, trace_key)).failure).toMatchObject({ seq: SEQ });
  await edit("4801", "4800");
  expect(await aMinuteLater()).toBeUndefined();
  expect((await logStatus(log.operator)).pastFailure).toMatchObject({ seq: SEQ });
  vi.useRealTimers();
  await tamper((owner) => owner`delete from details where workspace_id = ${log.id} and seq = ${SEQ}`);
  expect((await proveTrace(log.operator, trace_key)).failure).toMatchObject({ code: "detail_missing", seq: SEQ });
});

test("what pages show of an action is held to its events, by its trace's proof, the seal and a full verification", async () => {
  const log = await storiesLog();
  const [{ key, trace_key }] = await asOwner(
    (owner) =>
      owner`select key, trace_key from actions where workspace_id = ${log.id} and action_id = 'act_double-refund_1'`,
  );
  const changes = [
    "amount_minor = 100",
    "paid_minor = 100",
    "consequence = 'Refund $1.00'",
    "state = 'failed'",
    "target = 'pay_other'",
  ];
  for (const change of changes) {
    await tamper((owner) => owner.unsafe(`update actions set ${change} where key = $1`, [key]));
    expect((await proveTrace(log.operator, trace_key)).failure?.code, change).toBe("action_changed");
    if (change === changes[0]) {
      await watchLog(log.workspace);
      expect((await sealOf(log.operator)).failure.message).toContain("amount minor differs");
    }
    expect((await failureOf(log))?.code, change).toBe("action_changed");
    await rebuild(log.operator);
  }
  for (const statement of ["delete from actions", "update actions set key = 'forged'"]) {
    await tamper((owner) => owner.unsafe(`${statement} where key = $1`, [key]));
    expect((await failureOf(log))?.code, statement).toBe("action_changed");
    await rebuild(log.operator);
  }
  expect(await failureOf(log)).toBeUndefined();
});

test.each([
  ["a detail", "update details set body = replace(body, '4800', '100')"],
  ["an envelope", "update events set envelope = replace(envelope, '4800', '100')"],
  ["a deleted event", "delete from events"],
])("an export of a log that is damaged in %s fails, and leaves no file", async (_, statement) => {
  const log = await storiesLog();
  await tamper((owner) => owner.unsafe(`${statement} where workspace_id = ${log.id} and seq = ${SEQ}`));
  await expect(prepareExport(await log.person("auditor"), { reason: "Audit" })).rejects.toThrow("The log is damaged");
  expect((await sealOf(log.operator)).failure).toBeDefined();
  const folder = scratchFolder();
  const { code, stderr } = await runCli([
    "export",
    "--workspace",
    log.workspace.name,
    "--out",
    join(folder, "log.jsonl"),
  ]);
  expect([code, stderr, readdirSync(folder)]).toEqual([1, expect.stringContaining("The log is damaged"), []]);
});

test("a scan that stops short of the head still reports a changed node of the tree", async () => {
  const log = await storiesLog();
  await tamper((owner) => owner`update tree_nodes set hash = sha256(hash) where workspace_id = ${log.id}`);
  await expect(new Scan(log.workspace, START, "background").run(70)).rejects.toThrow("events 0 to 63 was changed");
});
