import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { sql } from "@/db/client";
import { dataTables } from "@/db/tables";
import { begin, propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { createWorkspace } from "@/lib/server/core/workspaces";
import { authenticate } from "@/lib/server/features/access/authenticate";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { listBackups } from "@/lib/server/platform/backup-history";
import { backUp } from "@/lib/server/runtime/backup/backup";
import { gateStatus, openGate } from "@/lib/server/runtime/backup/closed-gate";
import { restore } from "@/lib/server/runtime/backup/restore";
import { closeInstall, openInstall, restoreMarker } from "@/lib/server/runtime/install";
import { startJobs } from "@/lib/server/runtime/jobs/runner";
import { asOwner, newInstall, openTestInstall, scratchFolder } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { runCli, until } from "../../support/processes";

const PASSPHRASE = "correct horse battery staple";
const AWKWARD = "tab\there, a line\n\\.\nand 😀";
const message = (conversation_id: string, text: string) => ({
  event_type: "message.recorded",
  conversation_id,
  role: "customer",
  text,
});
const small = {
  action_id: "a",
  tool: "payments",
  operation: "create_refund",
  input: { payment_id: "p", amount: 5, currency: "USD" },
};

/** A digest of each table that a restore does not itself add to. */
const contents = () =>
  asOwner(async (owner) => {
    const digests = {};
    for (const table of await dataTables(owner)) {
      if (["log_heads", "settings", "checkpoints", "tree_nodes"].includes(table)) continue;
      const before = table === "events" ? owner`where event_type <> 'backup.restored'` : owner``;
      [digests[table]] =
        await owner`select md5(string_agg(t::text, '' order by t::text)) from ${owner(table)} t ${before}`;
    }
    return digests;
  });

const holds = async (text: string) => (await sql()`select from details where strpos(body, ${text}) > 0`).count > 0;

process.env.DEEDBOOK_BACKUP_KEY = PASSPHRASE;
const { env: original } = await openTestInstall();
const team = await newWorkspace("shop");
const [agent, admin, support] = [
  await team.key(undefined, ["refunds:write"]),
  await team.person("admin"),
  await team.person("support"),
];
await applyCatalogue(team.operator, JSON.parse(readFileSync("tests/fixtures/cases/tools.json", "utf8")));
await recordEvents(agent, [message("kept", AWKWARD), message("forget-me", "Zebrawood table, for ada@example.com")]);
await recordEvents(
  agent,
  Array.from({ length: 1000 }, (_, n) => message(`bulk-${n}`, "Enough for many frames. ".repeat(30))),
);
await propose(agent, small);
const file = join(scratchFolder(), "deedbook.age");
const backup = await backUp(file);
const backedUp = await contents();

async function switchTo(env) {
  await closeInstall();
  Object.assign(process.env, env);
}

beforeEach(() => switchTo({ ...original, DEEDBOOK_BACKUP_KEY: PASSPHRASE }));

test("a backup is one private age file, and is listed", async () => {
  expect(readFileSync(file, "latin1")).toMatch(/^age-encryption.org\/v1\n-> scrypt /);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await listBackups()).toEqual([{ at: backup.at, file }]);
});

test("with no passphrase, or nowhere to write, there is no backup", async () => {
  const folder = scratchFolder();
  const result = await runCli(["backup", "--out", join(folder, "x")], { DEEDBOOK_BACKUP_KEY: "" });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("DEEDBOOK_BACKUP_KEY must hold") });
  await expect(backUp(folder)).rejects.toThrow("must name a file");
  expect(readdirSync(folder)).toEqual([]);
});

test("a new machine gets all of it back, is told that it has no journal, and keeps the gate closed for an admin", async () => {
  await switchTo(await newInstall({ empty: true }));
  writeFileSync(join(process.env.DEEDBOOK_HOME, "keyring.json"), '{"digest": "cut sho');
  expect(await runCli(["restore", file])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("no erasure journal"),
  });
  await openInstall();
  expect(await contents()).toEqual(backedUp);
  expect(await verifyLog(team.operator)).toMatchObject({ ok: true });
  expect(await authenticate(agent.token)).toMatchObject({ id: agent.id });
  expect((await createWorkspace("later")).id).toBeGreaterThan(team.workspace.id);
  await expect(sql()`delete from events`).rejects.toMatchObject({ code: "42501" });

  expect(await gateStatus(admin)).toMatchObject({
    open: false,
    last_restore: { backup_at: backup.at, lost_events: null },
  });
  await expect(begin(agent, "a", { input: small.input })).rejects.toMatchObject({ code: "gate_closed" });
  await expect(openGate(support)).rejects.toMatchObject({ status: 403 });
  await openGate(admin, "Checked with the provider.");
  expect(await begin(agent, "a", { input: small.input })).toHaveProperty("idempotency_key");
  await expect(openGate(admin)).rejects.toMatchObject({ code: "gate_open" });
});

test("a wrong passphrase, a cut file, a changed file and another kind of file change nothing", async () => {
  const bytes = readFileSync(file);
  const changed = Buffer.from(bytes);
  changed[bytes.length - 100] ^= 1;
  const broken = join(scratchFolder(), "broken");
  for (const [content, cause] of [
    [bytes.subarray(0, bytes.length / 2), "damaged"],
    [changed, "damaged"],
    ["{}\n", "not a Deedbook backup"],
  ]) {
    writeFileSync(broken, content);
    await expect(restore(broken, { replace: true })).rejects.toThrow(cause);
    await closeInstall();
  }
  await expect(restore(`${broken}-missing`)).rejects.toThrow("no such file");
  process.env.DEEDBOOK_BACKUP_KEY = "another";
  await expect(restore(file, { replace: true })).rejects.toThrow("DEEDBOOK_BACKUP_KEY does not open");
  await openInstall();
  expect(await contents()).toEqual(backedUp);
});

test("an install that is served, or has a log, is not overwritten unasked", async () => {
  await openInstall();
  const stopJobs = startJobs({});
  await until("the lease", async () => (await sql()`table job_lease`).count);
  expect(await runCli(["restore", file, "--replace"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Stop every node"),
  });
  await stopJobs();
  expect(await runCli(["restore", file])).toMatchObject({ code: 1, stderr: expect.stringContaining("--replace") });
});

test("an install that was only started takes a backup, and nothing opens it while a restore is unfinished", async () => {
  await switchTo(await newInstall());
  await openInstall();
  await closeInstall();
  await restore(file);
  await closeInstall();
  await openInstall();
  expect(await runCli(["verify"])).toMatchObject({ code: 0 });
  writeFileSync(restoreMarker(process.env.DEEDBOOK_HOME), file);
  await closeInstall();
  await expect(openInstall()).rejects.toThrow("A restore did not finish");
  await restore(file);
  expect(existsSync(restoreMarker(process.env.DEEDBOOK_HOME))).toBe(false);
});

test("on the same machine, later erasures are replayed and the gap is recorded", async () => {
  await openInstall();
  await recordEvents(agent, [message("lost", "After the backup")]);
  expect(await runCli(["erase", "forget-me", "--reason", "Asked", "--workspace", "shop"])).toMatchObject({ code: 0 });
  await closeInstall();

  const { workspaces } = await restore(file, { replace: true });
  const gap = workspaces.find(({ name }) => name === "shop");
  expect(gap).toMatchObject({ erasure_journal: true, erasures_replayed: 1 });
  expect(gap.lost_events).toBeGreaterThanOrEqual(2);
  expect([await holds("Zebrawood"), await holds("After the backup"), await holds("a line")]).toEqual([
    false,
    false,
    true,
  ]);
  expect(await verifyLog(team.operator)).toMatchObject({ ok: true });
});
