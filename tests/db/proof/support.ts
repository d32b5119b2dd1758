import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { sql } from "@/db/client";
import { postgresBinaries } from "@/db/cluster/binaries";
import { verifyExport } from "@/lib/log/export-verifier";
import { recordEvents } from "@/lib/server/core/record/record";
import { checkpointNow } from "@/lib/server/features/proof/checkpoints";
import { exportLog } from "@/lib/server/features/proof/export";
import { publicKeys } from "@/lib/server/platform/keyring";
import { caseLines } from "../../support/cases";
import { asOwner } from "../../support/install";
import { shopWithTools } from "../../support/shop";

/** A customer's message, in a trace of its own. */
export const message = (conversation_id, text, more = {}) => ({
  event_type: "message.recorded",
  conversation_id,
  trace_id: `tr_${conversation_id}`,
  role: "customer",
  text,
  ...more,
});

export async function newLog() {
  const team = await shopWithTools();
  const { id } = team.workspace;

  async function record(...events) {
    expect((await recordEvents(team.operator, events)).rejected).toEqual([]);
  }
  const bodies = async () =>
    (await sql()`select body from details where workspace_id = ${id}`).map(({ body }) => body).join("\n");
  const size = async () => (await sql()`select size from log_heads where workspace_id = ${id}`)[0].size;
  return { ...team, id, record, bodies, size };
}

/** A signed log of the worked stories, with evidence at seq 2. */
export async function storiesLog() {
  const log = await newLog();
  await log.record(
    message("conv_first", "Write to ada@example.com", { event_id: "first" }),
    ...caseLines("stories.jsonl"),
  );
  await checkpointNow(log.workspace);
  return log;
}

/** Runs statements as the database's owner, past the trigger that keeps events append-only. */
export const tamper = (work) =>
  asOwner(async (owner) => {
    await owner`set session_replication_role = replica`;
    return work(owner);
  });

export async function exportLines(caller, scope = {}, reason = "For the test") {
  let text = "";
  for await (const chunk of await exportLog(caller, { scope, reason })) text += chunk;
  return text.trimEnd().split("\n");
}

export const verifyLines = (lines) => verifyExport(lines, publicKeys());

/** Runs `pg_dump` or `psql` on the open install, as its owner. */
export async function postgresTool(name, ...args) {
  const program = join(await postgresBinaries(), name);
  const options = { maxBuffer: 1 << 28 };
  return (await promisify(execFile)(program, ["--dbname", process.env.DATABASE_OWNER_URL, ...args], options)).stdout;
}

export async function readTables({ id }) {
  const rows = (table) => sql()`select * from ${sql()(table)} where workspace_id = ${id} order by key`;
  return {
    actions: [...(await rows("actions"))],
    traces: [...(await rows("traces"))],
    conversations: [...(await rows("conversations"))],
  };
}
