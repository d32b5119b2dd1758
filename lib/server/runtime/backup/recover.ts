import { mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { parseCheckpoint } from "@/lib/log/checkpoint";
import { replayErasures } from "@/lib/server/features/privacy/carry-out";
import { hasJournal } from "@/lib/server/features/privacy/journal";
import { originOf } from "@/lib/server/features/proof/checkpoints";
import {
  checkpointName,
  keptSizes,
  proofFolder,
  readProofFile,
  removeProofFile,
} from "@/lib/server/features/proof/store";
import { headOf } from "@/lib/server/features/proof/tree";
import type { Workspace } from "@/lib/server/platform/caller";

export interface Recovery {
  /** How many signed events the backup lacks. Null if this node never saw the log. */
  lostEvents: number | null;
  /** Whether this node has the journal of erasures, and how many of them were done again. */
  journal: boolean;
  replayed: number;
}

/** Moves the checkpoints that the restored log cannot meet into a folder of their own. Returns the largest of this log's. */
async function setAsideCheckpoints(workspace: Workspace, size: number): Promise<number | undefined> {
  const folder = proofFolder(workspace);
  const aside = join(folder, `before-restore-${Date.now()}`);
  let signed: number | undefined;
  for (const kept of await keptSizes(workspace)) {
    const name = checkpointName(kept);
    const isOurs = parseCheckpoint((await readProofFile(workspace, name)) ?? "")?.origin === originOf(workspace);
    if (isOurs) signed = kept;
    if (isOurs && kept <= size) continue;
    await mkdir(aside, { recursive: true });
    await rename(join(folder, name), join(aside, name));
  }
  return signed;
}

/** Lets this node accept a log that was rolled back on purpose. Call it before anything is appended. */
export async function recoverAfterRestore(workspace: Workspace): Promise<Recovery> {
  const { size } = await headOf(workspace);
  const signed = await setAsideCheckpoints(workspace, size);
  for (const name of ["progress.json", "failure.json", "leaves"]) await removeProofFile(workspace, name);
  const journal = hasJournal(workspace);
  const lostEvents = signed === undefined ? null : Math.max(0, signed - size);
  return { lostEvents, journal, replayed: await replayErasures(workspace) };
}
