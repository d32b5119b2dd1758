import { sql } from "@/db/client";
import { timeAt } from "@/lib/domain/envelope";
import { sha256 } from "@/lib/log/sha256";
import { type Failure, fail, failureOf } from "@/lib/log/verdict";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { checkpointNow, signedSoFar } from "./checkpoints";
import { Scan, START } from "./scan";
import { clearAlarm, raiseAlarm, writeState } from "./seal";

export interface LogVerdict {
  ok: boolean;
  failure?: Failure;
  /** How many events were read, and how many of them an earlier checkpoint vouches for. */
  events: number;
  signed: number;
  /** False when this node has no checkpoint outside the database, and so cannot see a rollback. */
  outside_checkpoint: boolean;
  /** The checkpoint that now covers the whole log. */
  checkpoint?: string;
}

async function checkRules({ id }: Workspace): Promise<void> {
  const versions = await sql()<{ version: number; body: string | null; seq: number | null; digest: string | null }[]>`
    select version, body, seq, digest
    from (select version, body from catalogues where workspace_id = ${id}) stored
    full join (
      select seq, (envelope::json #>> '{data,version}')::integer as version, envelope::json #>> '{data,digest}' as digest
      from events where workspace_id = ${id} and source = 'person' and event_type = 'tools.applied'
    ) applied using (version) order by version`;
  for (const { version, body, seq, digest } of versions) {
    if (seq === null)
      fail("rules_changed", null, `Version ${version} of the tool catalogue was never applied by anyone.`);
    if (body !== null && sha256(body) === digest) continue;
    fail("rules_changed", seq, `Version ${version} of the tool catalogue is not what event ${seq} applied.`);
  }
}

/** What a pass over the events in order cannot see. */
export async function checkBeyondTheEvents(workspace: Workspace): Promise<void> {
  const [{ low, high, size }] = await sql()<[{ low: number; high: number; size: number }]>`
    select size, (select min(seq) from events where workspace_id = ${workspace.id}) as low,
      (select max(seq) from events where workspace_id = ${workspace.id}) as high
    from log_heads where workspace_id = ${workspace.id}`;
  const stray = low < 0 ? low : high !== null && high >= size ? high : undefined;
  if (stray !== undefined) fail("event_added", stray, `Event ${stray} is stored, but is not in the log.`);
  await checkRules(workspace);
}

/** Checks every stored event against the checkpoints, and shows the result on the seal. */
export async function verifyLog(
  caller: Caller,
  onProgress?: (done: number, total: number) => void,
): Promise<LogVerdict> {
  authorize(caller, "audit:read");
  const { workspace } = caller;
  const startedAt = timeAt(Date.now());
  const outside = (await signedSoFar(workspace)).signed > 0;
  const scan = new Scan(workspace, START);
  let checkpoint: string | undefined;
  let found = START;
  const failure = await failureOf(async () => {
    await scan.run(Number.POSITIVE_INFINITY, onProgress);
    await checkBeyondTheEvents(workspace);
    found = scan.position;
    checkpoint = (await checkpointNow(workspace)).note;
    await scan.run();
  });
  if (failure) {
    await raiseAlarm(workspace, failure);
    return {
      ok: false,
      failure,
      events: scan.position.size,
      signed: scan.position.signed,
      outside_checkpoint: outside,
    };
  }
  const now = timeAt(Date.now());
  await writeState(workspace, "progress", { tip: scan.position, checkedAt: now, sweptAt: now });
  await clearAlarm(workspace, startedAt);
  return { ok: true, events: found.size, signed: found.signed, outside_checkpoint: outside, checkpoint };
}
