import { readFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { applyMigrations, knownMigrations } from "@/db/migrate";
import { advanceSequences } from "@/db/tables";
import { countOf, GATE_STOPS, sumsOf, WENT_THROUGH } from "@/lib/domain/measures";
import { packageRoot } from "@/lib/package-root";
import * as gate from "@/lib/server/core/gate";
import { findWorkspace } from "@/lib/server/core/workspaces";
import { authenticate } from "@/lib/server/features/access/authenticate";
import { createKey, createToken } from "@/lib/server/features/access/credentials";
import { readCells } from "@/lib/server/features/agents/cells";
import { cardOf } from "@/lib/server/features/approvals/card";
import { listFindings } from "@/lib/server/features/findings/list";
import { listPauses, resume } from "@/lib/server/features/pauses/pauses";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { operator } from "@/lib/server/platform/caller";
import { atTime } from "@/lib/server/platform/clock";
import { replaceFile } from "@/lib/server/platform/files";
import { keyringPath } from "@/lib/server/platform/keyring";
import { ArchiveReader } from "@/lib/server/runtime/backup/archive";
import { asOwner, closeInstall, openDatabase, openInstall } from "@/lib/server/runtime/install";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { newInstall } from "../../support/install";
import { FIXTURE_PASSPHRASE } from "../../support/stored-format";
import { refusal } from "../core/shop";

// A backup that 0.2.0 made in the middle of its work. It is laid out here as that version's own database and keyring,
// and then opened, so that this is an upgrade in place and no restore.
const stored = (name) => join(packageRoot, "tests/fixtures/open-work", name);
const { at, idempotency_key } = JSON.parse(readFileSync(stored("0.2.0.json"), "utf8"));

Object.assign(process.env, await newInstall({ empty: true }), { DEEDBOOK_BACKUP_KEY: FIXTURE_PASSPHRASE });
await openDatabase();
const archive = await ArchiveReader.open(stored("0.2.0.age"));
const manifest = await json(archive.section());
await asOwner((owner) =>
  owner.begin(async (tx) => {
    await applyMigrations(tx, knownMigrations().slice(0, manifest.migrations.length));
    for (const table of manifest.tables)
      await pipeline(archive.section(), await tx`copy ${tx(table)} from stdin`.writable());
    await advanceSequences(tx);
  }),
);
replaceFile(keyringPath(process.env.DEEDBOOK_HOME), JSON.stringify(manifest.keyring));
await closeInstall();
await openInstall();

const command = operator(await findWorkspace("default"));
const agent = await authenticate((await createKey(command, { can: ["gate"], scopes: ["refunds:write"] })).key);
const approver = await authenticate((await createToken(command, { email: "approver@example.com" })).token);

/** A test that runs five minutes after the backup was made. */
const soonAfter = (name, body) => test(name, () => atTime(Date.parse(at) + 300_000, body));
const input = (payment_id, amount = 1500) => ({ payment_id, amount, currency: "USD" });
const refund = (input, more = {}) =>
  gate.propose(agent, { tool: "payments", operation: "create_refund", input, ...more });
const begin = (id, input) => gate.begin(agent, id, { input });

soonAfter("a waiting request is still the same call, and can be approved and run", async () => {
  const { action_id, input_hash } = await refund(input("pay_waiting", 4800), { conversation_id: "conv_waiting" });
  expect(action_id).toBe("waiting");
  await gate.decide(approver, action_id, { decision: "approved", input_hash });
  expect(await refusal(begin(action_id, input("pay_waiting", 4800)))).toBe("granted");
});

soonAfter("what was paid or is unknown still holds its twins back", async () => {
  const again = [
    refund(input("pay_paid")),
    refund(input("pay_unknown")),
    gate.propose(agent, { tool: "mail", input: { text: "Hello" } }),
  ];
  for (const { reason } of await Promise.all(again)) expect(reason).toContain("just like it");
  expect(await refusal(begin("held-twin", input("pay_unknown")))).toBe("approval_pending");
});

soonAfter("a twin that was approved knowingly still runs", async () => {
  expect(await refusal(begin("approved-twin", input("pay_paid")))).toBe("granted");
});

soonAfter("an unknown outcome still wants a check, and is retried under the same key", async () => {
  expect(await refusal(begin("unknown", input("pay_unknown")))).toBe("check_status_first");
  await gate.check(agent, "unknown", { status: "not_found" });
  expect(await begin("unknown", input("pay_unknown"))).toMatchObject({ idempotency_key });
});

soonAfter("a denial still bears on its conversation, and a paused tool stays paused", async () => {
  const sidestep = await gate.propose(agent, {
    tool: "credit",
    input: input("pay_denied"),
    conversation_id: "conv_denied",
  });
  expect(sidestep.reason).toContain("just denied");
  expect((await gate.propose(agent, { tool: "fax", input: {} })).state).toBe("denied");
});

soonAfter("a paused tool is a pause that can be resumed", async () => {
  const [paused] = await listPauses(command);
  expect(paused).toMatchObject({ holds: "calls of fax", then: "deny" });
  await resume(approver, paused.id);
  expect((await gate.propose(agent, { tool: "fax", input: {} })).state).not.toBe("denied");
});

soonAfter("what ran before the upgrade counts towards the default limit", async () => {
  const { action_id } = await refund(input("pay_paid", 4900));
  const [total] = (await cardOf(approver, action_id)).holds.totals;
  expect(total.newest.map(({ id }) => id)).toEqual(["approved-twin", "paid"]);
});

test("a duplicate that the old version missed is found, and the log verifies", async () => {
  const { items } = await listFindings(command, { kind: ["duplicate_effect"] });
  expect(items.map(({ action }) => action.actionId)).toEqual(["crowd-last"]);
  expect(await verifyLog(command)).toMatchObject({ ok: true });
});

test("the roll-up is filled as a rebuild would fill it", async () => {
  const rolledUp = () => sql()`select * from action_counts c where actions <> 0 order by c::text`;
  const upgraded = await rolledUp();
  const cells = await readCells(command, {}, "nothing");
  expect(countOf(cells, GATE_STOPS.held.rows)).toBeGreaterThan(0);
  expect(sumsOf(cells, WENT_THROUGH, "paidMinor")).toMatchObject([{ currency: "USD" }]);
  await rebuild(command);
  expect(await rolledUp()).toEqual(upgraded);
});
