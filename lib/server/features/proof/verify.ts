import { max, min, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events, logHeads } from "@/db/schema/log";
import { catalogues } from "@/db/schema/settings";
import { inTransaction, type Store } from "@/db/store";
import { type Key, timeAt } from "@/lib/domain/envelope";
import { type Failure, fail, failureOf } from "@/lib/log/verdict";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { checkActionsAfter, checkNoActionIsHidden } from "./check-actions";
import { checkpointNow, signedSoFar } from "./checkpoints";
import { Scan, START } from "./scan";
import { clearAlarm, raiseAlarm, writeState } from "./seal";
import { staffEnvelopes } from "./staff-events";

const ACTIONS_AT_ONCE = 5000;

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

async function checkRules(workspace: Workspace, store: Store): Promise<void> {
  const stored = await store
    .select({ version: catalogues.version, digest: sql<Buffer>`sha256(convert_to(${catalogues.body}, 'UTF8'))` })
    .from(catalogues);
  const digests = new Map(stored.map(({ version, digest }) => [version, digest.toString("base64url")]));
  for (const { seq, data } of await staffEnvelopes(workspace, ["tools.applied"], store)) {
    if (digests.get(data.version) !== data.digest)
      fail("rules_changed", seq, `Version ${data.version} of the tool catalogue is not what event ${seq} applied.`);
    digests.delete(data.version);
  }
  for (const version of digests.keys())
    fail("rules_changed", null, `Version ${version} of the tool catalogue was never applied by anyone.`);
}

async function checkEnds(store: Store): Promise<void> {
  const ends = query
    .select({ low: min(events.seq).as("low"), high: max(events.seq).as("high") })
    .from(events)
    .as("ends");
  const [found] = await store
    .select({ size: logHeads.size, low: ends.low, high: ends.high })
    .from(logHeads)
    .crossJoin(ends);
  const stray = [found?.low, found?.high].find(
    (seq) => typeof seq === "number" && (seq < 0 || seq >= (found?.size ?? 0)),
  );
  if (typeof stray === "number") fail("event_added", stray, `Event ${stray} is stored, but is not in the log.`);
}

/** What a pass over the events in order cannot see. */
export function checkBeyondTheEvents(workspace: Workspace): Promise<void> {
  async function check(store: Store): Promise<void> {
    await checkEnds(store);
    await checkRules(workspace, store);
    await checkNoActionIsHidden(store);
  }
  return inTransaction(workspace, check, "isolation level repeatable read read only");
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
    for (let after: Key | null | undefined = null; after !== undefined; )
      after = await checkActionsAfter(workspace, after, ACTIONS_AT_ONCE);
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
