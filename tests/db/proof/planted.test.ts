import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { sql } from "@/db/client";
import { openEvidence } from "@/lib/server/core/log/evidence";
import { erase } from "@/lib/server/features/privacy/erase";
import { listActivity } from "@/lib/server/features/proof/activity";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { logger } from "@/lib/server/platform/logger";
import { job as search } from "@/lib/server/runtime/jobs/search";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { asOwner, openTestInstall } from "../../support/install";
import { startApi } from "../../support/server";
import { CONTACT, CUSTOMER, NAME, SECRETS, waysIn } from "./planting";
import { exportLines, message, newLog, postgresTool } from "./support";

const { home } = await openTestInstall();
const api = await startApi();
const log = await newLog();
const { machines, people } = await waysIn(log, api);

const printed = [];
logger.level = "debug";
vi.spyOn(process.stderr, "write").mockImplementation((text) => printed.push(String(text)) > 0);

/** A full dump with its byte columns decoded, the planner's samples, the server's log and files, and an export. */
async function readable() {
  await search.run(log.operator, new AbortController().signal);
  const dump = await postgresTool("pg_dump");
  const bytes = [...dump.matchAll(/\\\\x([0-9a-f]+)/g)].map(([, hex]) => Buffer.from(hex, "hex").toString());
  const statistics = await asOwner((owner) =>
    owner`select s::text from pg_stats s where schemaname = 'public'`.values(),
  );
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const contents = files.map(({ parentPath, name }) => `${name} ${readFileSync(join(parentPath, name), "utf8")}`);
  return [
    ...dump.split("\n"),
    ...bytes,
    ...statistics.flat(),
    ...printed,
    ...contents,
    ...(await exportLines(log.operator)),
  ];
}

const decrypted = async () =>
  (await sql()`select sealed from evidence`).map(({ sealed }) => openEvidence(log.workspace, sealed));

/** Each place where one of the values occurs, with a little of what surrounds it. */
const leaks = (lines, values) =>
  lines.flatMap((line) =>
    values.flatMap((value) => {
      const at = line.toLowerCase().indexOf(value.toLowerCase());
      return at < 0 ? [] : line.slice(Math.max(0, at - 120), at + 60);
    }),
  );

const [secrets, contact] = [Object.values(SECRETS), Object.values(CONTACT)];

async function expectNothingLeft() {
  expect(leaks([...(await readable()), ...(await decrypted())], [...secrets, ...contact, NAME, CUSTOMER])).toEqual([]);
  expect(await log.bodies()).toContain("Someone else");
  expect((await verifyLog(log.operator)).failure).toBeUndefined();
}

test("before erasure, secrets are nowhere, and contact details only in encrypted evidence", async () => {
  await log.record(message("conv_other", "Someone else", { customer_id: "cus_other" }));
  for (const send of [...Object.values(machines), people]) await send();
  await asOwner((owner) => owner`analyze`);
  logger.error({ err: new Error(`Could not reach ${CONTACT.email} with ${SECRETS.key}`) }, "a failure");
  expect(printed.join()).toContain("Could not reach");

  const [plain, evidence] = [await readable(), await decrypted()];
  expect(leaks(plain, [...secrets, ...contact])).toEqual([]);
  expect(leaks(evidence, secrets)).toEqual([]);
  expect(leaks(printed, [NAME, CUSTOMER])).toEqual([]);
  for (const value of contact) expect(leaks(evidence, [value])).not.toEqual([]);
  for (const value of [NAME, CUSTOMER]) expect(leaks(plain, [value])).not.toEqual([]);
});

test("auditors can read what people did, with their reasons masked", async () => {
  const { items } = await listActivity(log.operator);
  expect(items.map(({ what }) => what)).toEqual(
    expect.arrayContaining(["Unmasked contact details", "Closed a finding as recovered"]),
  );
  expect(leaks([JSON.stringify(items)], [...secrets, ...contact, "undefined"])).toEqual([]);
});

test("after erasure nothing is left", async () => {
  const reason = `${CUSTOMER} asked, from ${CONTACT.email}`;
  await erase(log.operator, { who: CUSTOMER, reason });
  // The transcripts name no customer, so only the address leads to them.
  await erase(log.operator, { who: CONTACT.email, reason: "Ticket 4411", reach: "conversations" });
  await expectNothingLeft();
});

test("nothing returns when it is all sent again, or on a rebuild", async () => {
  for (const send of Object.values(machines)) await send();
  await expectNothingLeft();
  await rebuild(log.operator);
  await expectNothingLeft();
});
