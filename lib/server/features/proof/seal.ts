import type { Key, Time } from "@/lib/domain/envelope";
import { timeAt } from "@/lib/domain/envelope";
import type { Failure } from "@/lib/log/verdict";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { logger } from "@/lib/server/platform/logger";
import type { Position } from "./scan";
import { readProofFile, removeProofFile, writeProofFile } from "./store";

// How far this node has verified a log. It is kept in files, so that the database's owner cannot forge a green seal.

export interface Progress {
  /** The pass that follows the head. */
  tip: Position;
  checkedAt: Time;
  /** The pass that reads old events again, while one is under way. */
  sweep?: Position & {
    startedAt: Time /** Once it has read the events, the last row of `actions` that it checked. */;
    lastAction?: Key;
  };
  /** When the last pass from the first event ended. */
  sweptAt?: Time;
}

export interface Alarm extends Failure {
  /** When it was first and last seen. */
  since: Time;
  at: Time;
}

interface Files {
  progress: Progress;
  failure: Alarm;
  "past-failure": Alarm;
}

export async function readState<Name extends keyof Files>(
  workspace: Workspace,
  name: Name,
): Promise<Files[Name] | undefined> {
  const text = await readProofFile(workspace, `${name}.json`);
  return text === undefined ? undefined : JSON.parse(text);
}

export const writeState = <Name extends keyof Files>(
  workspace: Workspace,
  name: Name,
  value: Files[Name],
): Promise<void> => writeProofFile(workspace, `${name}.json`, JSON.stringify(value));

export async function raiseAlarm(workspace: Workspace, failure: Failure): Promise<void> {
  const known = await readState(workspace, "failure");
  const at = timeAt(Date.now());
  if (known?.message !== failure.message)
    logger.error({ workspace: workspace.name, failure }, "the log failed verification");
  await writeState(workspace, "failure", { ...failure, since: known?.since ?? at, at });
}

/** Only a whole pass that began after the failure clears it, and auditors still see that there was one. */
export async function clearAlarm(workspace: Workspace, passStartedAt: Time): Promise<void> {
  const alarm = await readState(workspace, "failure");
  if (!alarm || alarm.at > passStartedAt) return;
  await writeState(workspace, "past-failure", alarm);
  await removeProofFile(workspace, "failure.json");
}

export interface SealView {
  /** How many events, from the first, were read and found to match a signed checkpoint. */
  verified: number;
  checkedAt?: Time;
  sweptAt?: Time;
  failure?: Alarm;
}

/** Two small files, and no query. */
export async function sealOf(caller: Caller): Promise<SealView> {
  authorize(caller, "log:read");
  const [progress, failure] = await Promise.all([
    readState(caller.workspace, "progress"),
    readState(caller.workspace, "failure"),
  ]);
  return { verified: progress?.tip.signed ?? 0, checkedAt: progress?.checkedAt, sweptAt: progress?.sweptAt, failure };
}
