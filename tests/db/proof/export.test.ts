import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { canonicalJson } from "@/lib/log/canonical";
import { verifyExport } from "@/lib/log/export-verifier";
import { leafHash } from "@/lib/log/merkle";
import { openEvidence } from "@/lib/server/core/log/evidence";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { erase } from "@/lib/server/features/privacy/erase";
import { listActivity } from "@/lib/server/features/proof/activity";
import { exportLog, fetchExport, prepareExport } from "@/lib/server/features/proof/export";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { atTime } from "@/lib/server/platform/clock";
import { keyring, publicKeys } from "@/lib/server/platform/keyring";
import { caseJson } from "../../support/cases";
import { damaged } from "../../support/damage";
import { openTestInstall, scratchFolder } from "../../support/install";
import { runCli, until } from "../../support/processes";
import { exportLines, message, newLog, storiesLog, verifyLines } from "./support";

await openTestInstall();

const parsed = (lines, type) => lines.map((line) => JSON.parse(line)).filter((line) => line.type === type);
const texts = (lines) => parsed(lines, "event").flatMap(({ detail }) => detail?.text ?? []);

test("a trace's export holds its events and the rules then in force, and nothing of anyone else", async () => {
  const log = await storiesLog();
  await applyCatalogue(log.operator, { tools: caseJson("tools.json").tools.slice(0, 1) });
  const lines = await exportLines(log.operator, { trace: "act_double-refund_1" });
  expect(await verifyLines(lines)).toMatchObject({ ok: true, scope: { kind: "trace" } });
  expect(new Set(parsed(lines, "event").flatMap(({ detail }) => detail?.trace_id ?? []))).toEqual(
    new Set(["tr_double-refund"]),
  );
  expect(parsed(lines, "rules").map(({ version, text }) => [version, JSON.parse(text).tools.length])).toEqual([[1, 4]]);
});

test("a period goes by when things happened, with both days included", async () => {
  const log = await newLog();
  const times = ["03-31T23:59:59Z", "04-30T23:59:59Z", "05-01T00:00:00Z", "04-01T00:00:00Z"];
  await log.record(...times.map((time) => message("c", time, { occurred_at: `2026-${time}` })));
  const lines = await exportLines(log.operator, { from: "2026-04-01", to: "2026-04-30" });
  expect([texts(lines), (await verifyLines(lines)).ok]).toEqual([[times[1], times[3]], true]);
  expect(texts(await exportLines(log.operator, { to: "2026-04-01T02:00:00+02:00" }))).toEqual([times[0]]);
  expect(await verifyLines(await exportLines(log.operator, { from: "2020-01-01", to: "2020-01-02" }))).toMatchObject({
    ok: true,
    events: 0,
  });
  await expect(exportLines(log.operator, { from: "2026-02-30" })).rejects.toThrow("must be a day");
  await expect(exportLines(log.operator, { from: "2026-05-02", to: "2026-05-01" })).rejects.toThrow(
    "ends before it starts",
  );
  await expect(exportLines(log.operator, { trace: "none" })).rejects.toThrow("no such trace");
});

test("a period that is scattered over the log is exported whole", async () => {
  const log = await newLog();
  const month = (n) => (n % 2 ? "04" : "05");
  await log.record(
    ...Array.from({ length: 2100 }, (_, n) =>
      message("c", `${month(n)} ${n}`, { occurred_at: `2026-${month(n)}-10T00:00:00Z` }),
    ),
  );
  const lines = await exportLines(log.operator, { from: "2026-04-01", to: "2026-04-30" });
  expect([
    texts(lines).length,
    texts(lines).every((text) => text.startsWith("04")),
    (await verifyLines(lines)).ok,
  ]).toEqual([1050, true, true]);
});

test("an export says what it withholds and why, and carries the erasure that accounts for it", async () => {
  const log = await storiesLog();
  const { event } = await erase(log.operator, { who: "ada@example.com", reason: "Asked" });
  await log.record(message("conv_first", "And again"));
  const lines = await exportLines(log.operator, { trace: "tr_conv_first" });
  expect(await verifyLines(lines)).toMatchObject({ ok: true, withheld: 2 });
  expect(parsed(lines, "event").flatMap(({ withheld }) => withheld ?? [])).toEqual([
    { detail: { why: "erased", event: event.seq - 1 }, evidence: { why: "restricted" } },
    { detail: { why: "never_stored" } },
  ]);
  expect(Object.keys(parsed(lines, "export")[0].withheld)).toEqual(
    expect.arrayContaining(["erased", "never_stored", "restricted"]),
  );
});

test("an erasure in mid-export leaves a file that verifies", async () => {
  const log = await newLog();
  await log.record(...Array.from({ length: 600 }, (_, n) => message(n < 500 ? "early" : "late", `Message ${n}`)));
  const chunks = [];
  for await (const chunk of await exportLog(log.operator)) {
    if (chunks.push(chunk) === 2) await erase(log.operator, { who: "late", reason: "Asked" });
  }
  expect(await verifyLines(chunks.join("").split("\n"))).toMatchObject({ ok: true, withheld: 100 });
});

describe("a changed file fails", async () => {
  const log = await storiesLog();
  const lines = await exportLines(log.operator);
  const place = lines.findIndex((line) => line.includes('"seq":4,'));
  const edit = (change, at = place) => lines.with(at, change(lines[at]));
  const rehashed = (line) => {
    const event = JSON.parse(line.replace('"minor":4800', '"minor":48'));
    return JSON.stringify({ ...event, leaf_hash: leafHash(canonicalJson(event.envelope)).toString("base64") });
  };
  const withhold = (withheld) => (line) => JSON.stringify({ ...JSON.parse(line), detail: undefined, withheld });

  test.each([
    ["an amount", edit((line) => line.replace('"minor":4800', '"minor":48')), "event_changed", 4],
    ["an amount, with its leaf hash", edit(rehashed), "log_rewritten", null],
    ["detail", edit((line) => line.replace("pay_double", "pay_single")), "detail_changed", 4],
    ["detail left out", edit(withhold(undefined)), "detail_missing", 4],
    ["detail said to be erased", edit(withhold({ detail: { why: "erased", event: 9 } })), "detail_missing", 4],
    [
      "detail said to be erased by no event",
      edit(withhold({ detail: { why: "erased", event: 900 } })),
      "detail_missing",
      4,
    ],
    ["a line removed", lines.toSpliced(place, 1), "event_missing", 4],
    ["two lines swapped", lines.with(place, lines[place + 1]).with(place + 1, lines[place]), "event_missing", 4],
    ["the last event removed", lines.toSpliced(-4, 1), "event_missing", 83],
    ["the end cut", lines.slice(0, place), "log_cut", 4],
    ["the signature cut", lines.slice(0, -1), "log_cut", null],
    ["half a line", edit((line) => line.slice(0, 90)), "file_changed", 4],
    ["a line that is null", edit(() => "null"), "file_changed", 4],
    [
      "the rules",
      lines.map((line) => (line.includes('"rules","v') ? line.replace("2000", "9000") : line)),
      "rules_changed",
      1,
    ],
    ["the header", edit((line) => line.replace(log.workspace.name, "other"), 0), "file_changed", null],
    ["a line added at the end", [...lines, lines[place]], "file_changed", null],
    ["nothing at all", [], "file_changed", null],
  ])("%s", async (_, changed, code, seq) => {
    expect(await verifyLines(changed)).toMatchObject({ ok: false, failure: { code, seq } });
  });

  test("an event of a trace replaced by its true hash", async () => {
    const trace = await exportLines(log.operator, { trace: "tr_double-refund" });
    const at = trace.findIndex((line) => line.includes('"seq":4,'));
    const hidden = JSON.stringify({ type: "omitted", first: 4, last: 4, hashes: [JSON.parse(trace[at]).leaf_hash] });
    expect((await verifyLines(trace.with(at, hidden))).failure).toMatchObject({ code: "file_changed" });
  });
});

test("people export with a reason, which auditors see, and only they can fetch it, soon", async () => {
  const log = await storiesLog();
  const [auditor, other, support] = [
    await log.person("auditor"),
    await log.person("auditor"),
    await log.person("support"),
  ];
  await expect(prepareExport(support, { reason: "Curious" })).rejects.toThrow("needs one of");
  await expect(prepareExport(auditor, { reason: " " })).rejects.toThrow("Give a reason");
  const { seq } = await prepareExport(auditor, { scope: { trace: "tr_double-refund" }, reason: "Dispute 77" });
  expect((await listActivity(other, { group: "exported" })).items).toMatchObject([
    { seq, who: auditor.email, why: "Dispute 77", about: { id: "tr_double-refund" } },
  ]);
  await expect(fetchExport(other, seq)).rejects.toThrow("no such export");
  await expect(atTime(Date.now() + 600_000, () => fetchExport(auditor, seq))).rejects.toThrow("expired");
  await expect(listActivity(support)).rejects.toThrow("needs one of");
});

test("the command verifies with only the file and a key, however the file was saved since", async () => {
  const log = await storiesLog();
  const folder = scratchFolder();
  const file = join(folder, "log.jsonl");
  const { public_key } = (await runCli(["export", "--out", file, "--workspace", log.workspace.name, "--json"])).json;
  const elsewhere = { DEEDBOOK_HOME: join(folder, "no-home"), DATABASE_URL: "", DATABASE_OWNER_URL: "" };
  const verify = (...args) => runCli(["verify", file, "--json", ...args], elsewhere);
  writeFileSync(file, `\ufeff${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}\r\n`);
  expect(await verify("--public-key", public_key)).toMatchObject({
    code: 0,
    json: { ok: true, events: 84, signed_by: public_key },
  });
  const stranger = "example.com/log/testdata+33d7b496+AeHTu4Q3hEIMHNqc6fASMsq3rKNx280NI+oO5xCFkkSx";
  expect(await verify("--public-key", stranger)).toMatchObject({
    code: 1,
    json: { failure: { code: "bad_signature" } },
  });
  expect((await verify()).code).toBe(2);
  expect(existsSync(elsewhere.DEEDBOOK_HOME)).toBe(false);
});

test("after a rotation by another process, old and new evidence, checkpoints and exports all work", async () => {
  const log = await storiesLog();
  const before = await exportLines(log.operator);
  const [oldKey] = publicKeys();
  const { public_key: newKey } = (await runCli(["keyring", "rotate", "--reason", "Yearly", "--json"])).json;
  await until("this process to take up the new keys", () => keyring().evidence.length === 2);
  await log.record(message("after", "Write to bo@example.com"));

  const sealed = (await sql()`select sealed from evidence where workspace_id = ${log.id} order by seq`).map(
    (row) => row.sealed,
  );
  expect(
    [sealed[0], sealed.at(-1)].map((bytes) => [
      bytes.readUInt16BE(0),
      JSON.parse(openEvidence(log.workspace, bytes)).text,
    ]),
  ).toEqual([
    [0, "Write to ada@example.com"],
    [1, "Write to bo@example.com"],
  ]);
  expect((await verifyLog(log.operator)).ok).toBe(true);
  const after = await exportLines(log.operator);
  const verdicts = [
    verifyLines(before),
    verifyExport(after, [oldKey]),
    verifyExport(after, [newKey]),
    verifyExport(before, [newKey]),
  ];
  expect((await Promise.all(verdicts)).map(({ ok }) => ok)).toEqual([true, true, true, false]);
  expect((await listActivity(log.operator, { group: "settings" })).items[0]).toMatchObject({
    byCommand: true,
    why: "Yearly",
  });
});

test("a damaged export gets a verdict, and passes only if what it says is unchanged", async () => {
  const log = await storiesLog();
  const lines = await exportLines(log.operator, { trace: "act_clean_1" });
  // A note needs one good signature, so damage to another of them is no fault.
  const unsigned = (name, value) => (name === "note" ? value.split("\n\n")[0] : value);
  const said = (all) => all.filter((line) => line.trim()).map((line) => JSON.parse(line, unsigned));
  await fc.assert(
    fc.asyncProperty(damaged(lines.join("\n")), async (text) => {
      const { ok, failure } = await verifyLines(text.split("\n"));
      if (ok) expect(said(text.split("\n"))).toEqual(said(lines));
      else expect(failure.message).not.toBe("");
    }),
    { seed: 6, numRuns: 1000 },
  );
});
