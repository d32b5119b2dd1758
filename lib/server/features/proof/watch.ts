import { timeAt } from "@/lib/domain/envelope";
import { failureOf } from "@/lib/log/verdict";
import type { Workspace } from "@/lib/server/platform/caller";
import { checkActionsAfter } from "./check-actions";
import { checkpointNow, signedSoFar } from "./checkpoints";
import { BUSY_BUDGET, Scan, START } from "./scan";
import { clearAlarm, type Progress, raiseAlarm, readState, writeState } from "./seal";
import { checkBeyondTheEvents } from "./verify";

/** How many events one round may read, when the log is not growing. */
const IDLE_BUDGET = 20_000;
const SWEEP_BUDGET = 2500;
const SWEEP_ACTIONS = 250;
const SWEEP_PAUSE_MS = 30_000;

const isOlder = (time: string | undefined, ms: number): boolean => !time || Date.now() - Date.parse(time) >= ms;

/** Reads a little more of the old events, so that a change to one shows without anyone asking. */
async function sweepOn(workspace: Workspace, progress: Progress): Promise<void> {
  const sweep: Progress["sweep"] = progress.sweep ?? { ...START, startedAt: timeAt(Date.now()) };
  const { startedAt, lastAction: checked, ...from } = sweep;
  const scan = new Scan(workspace, from, "background");
  progress.sweep = undefined;
  const hasReadEvents = await scan.run(SWEEP_BUDGET);
  const lastAction = hasReadEvents ? await checkActionsAfter(workspace, checked ?? null, SWEEP_ACTIONS) : checked;
  if (!hasReadEvents || lastAction) {
    progress.sweep = { ...scan.position, startedAt, lastAction };
    return;
  }
  await checkBeyondTheEvents(workspace);
  progress.sweptAt = timeAt(Date.now());
  progress.checkedAt = progress.sweptAt;
  progress.tip = scan.position;
  await clearAlarm(workspace, startedAt);
}

async function followHead(workspace: Workspace, progress: Progress, budget: number): Promise<void> {
  const scan = new Scan(workspace, progress.tip, "background");
  await scan.run(budget);
  progress.tip = scan.position;
  progress.checkedAt = timeAt(Date.now());
}

/** One round of the background work: signs what is new, verifies it, and reads some of the old again. */
export async function watchLog(workspace: Workspace): Promise<{ isBehind: boolean }> {
  const [{ size, signed }, saved, alarm] = await Promise.all([
    signedSoFar(workspace),
    readState(workspace, "progress"),
    readState(workspace, "failure"),
  ]);
  const progress = saved ?? { tip: START, checkedAt: timeAt(Date.now()) };
  const behind = !alarm && progress.tip.signed !== size;
  const sweeps = progress.sweep !== undefined || isOlder(alarm?.at ?? progress.sweptAt, SWEEP_PAUSE_MS);
  if (size === signed && !behind && !sweeps) return { isBehind: false };

  const unsigned = size === signed ? undefined : await failureOf(() => checkpointNow(workspace));
  const unverified = await failureOf(async () => {
    if (behind) await followHead(workspace, progress, size === signed ? IDLE_BUDGET : BUSY_BUDGET);
    if (sweeps && (alarm || progress.tip.size >= size)) await sweepOn(workspace, progress);
  });
  // The scan names the event, where the signer only knows that something is wrong.
  const failure = unverified ?? (alarm ? undefined : unsigned);
  if (failure) await raiseAlarm(workspace, failure);
  await writeState(workspace, "progress", progress);
  return { isBehind: !failure && !alarm && progress.tip.size < size };
}
