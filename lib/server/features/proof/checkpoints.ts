import { lte } from "drizzle-orm";
import { checkpoints } from "@/db/schema/proof";
import { storeOf } from "@/db/store";
import { type Checkpoint, openCheckpoint, signCheckpoint } from "@/lib/log/checkpoint";
import { consistencySpans, provesConsistency, spanHash, type TreeHead } from "@/lib/log/proofs";
import { fail } from "@/lib/log/verdict";
import { listWorkspaces } from "@/lib/server/core/workspaces";
import type { Workspace } from "@/lib/server/platform/caller";
import { signers } from "@/lib/server/platform/keyring";
import { logger } from "@/lib/server/platform/logger";
import { keepPrefixes } from "./prefixes";
import { checkpointName, keepCheckpoint, keptSizes, openJournal, readProofFile } from "./store";
import { headOf, sizeOf, subtreeHashes } from "./tree";

export const originOf = (workspace: Workspace): string => `deedbook/${workspace.logId}`;

function opened(workspace: Workspace, note: string, where: string): Checkpoint {
  const checkpoint = openCheckpoint(note, signers());
  if (!checkpoint) fail("bad_signature", null, `The checkpoint ${where} is not signed by this install's key.`);
  if (checkpoint.origin !== originOf(workspace)) {
    fail("log_rewritten", 0, `The checkpoint ${where} is of another log: this workspace's log was replaced.`);
  }
  return checkpoint;
}

/** The checkpoints outside the database from size `from` up, or only the `newest` of them. Smallest first. */
export async function keptCheckpoints(workspace: Workspace, from: number | "newest"): Promise<Checkpoint[]> {
  const all = await keptSizes(workspace);
  const sizes = from === "newest" ? all.slice(-1) : all.filter((size) => size >= from || size === all.at(-1));
  const kept: Checkpoint[] = [];
  for (const size of sizes) {
    const note = await readProofFile(workspace, checkpointName(size));
    // Another process has just replaced it with a later one.
    if (note === undefined) return keptCheckpoints(workspace, from);
    kept.push(opened(workspace, note, `in ${checkpointName(size)}`));
  }
  return kept;
}

export async function checkpointInDatabase(workspace: Workspace): Promise<Checkpoint | undefined> {
  const [row] = await storeOf(workspace).select({ note: checkpoints.note }).from(checkpoints);
  return row && opened(workspace, row.note, "in the database");
}

export function failCut(size: number, signed: number): never {
  const lost = signed - size === 1 ? `Event ${size} is` : `Events ${size} to ${signed - 1} are`;
  fail(
    "log_cut",
    size,
    `${lost} missing from the end: the log was cut, or an older copy of the database was restored.`,
  );
}

async function checkGrowth(workspace: Workspace, old: Checkpoint, head: TreeHead): Promise<void> {
  if (head.size < old.size) failCut(head.size, old.size);
  const proof = (await subtreeHashes(workspace, consistencySpans(old.size, head.size))).map(spanHash);
  if (provesConsistency(old, head, proof)) return;
  fail("log_rewritten", null, `The log no longer extends the checkpoint of its first ${old.size} events.`);
}

/** Signs the log as it stands. It fails, and signs nothing, unless the log only grew since the last checkpoint. */
export async function checkpointNow(workspace: Workspace): Promise<Checkpoint> {
  // Read before the head, so that a checkpoint which another node signs meanwhile is never ahead of it.
  const [[kept], stored] = await Promise.all([keptCheckpoints(workspace, "newest"), checkpointInDatabase(workspace)]);
  const head = await headOf(workspace);
  if (kept) await checkGrowth(workspace, kept, head);
  if (stored && stored.note !== kept?.note) await checkGrowth(workspace, stored, head);
  const checkpoint = signCheckpoint(originOf(workspace), head, signers());
  if (head.size === 0 || (checkpoint.note === kept?.note && checkpoint.note === stored?.note)) return checkpoint;

  if (!kept && !stored) openJournal(workspace);
  await keepCheckpoint(workspace, head.size, checkpoint.note);
  await keepPrefixes(workspace, head.size);
  const row = { size: head.size, note: checkpoint.note };
  await storeOf(workspace)
    .insert(checkpoints)
    .values(row)
    .onConflictDoUpdate({ target: checkpoints.workspaceId, set: row, setWhere: lte(checkpoints.size, head.size) });
  return checkpoint;
}

/** How many events the database holds, and how many this node has signed. Costs one row and one folder. */
export async function signedSoFar(workspace: Workspace): Promise<{ size: number; signed: number }> {
  const [sizes, size] = await Promise.all([keptSizes(workspace), sizeOf(workspace)]);
  return { size, signed: sizes.at(-1) ?? 0 };
}

/** Signs whatever is new in any workspace, as a process ends. What it cannot sign, `verify` explains. */
export async function checkpointAll(): Promise<void> {
  const warn = (err: unknown) => void logger.warn({ err }, "could not sign a checkpoint");
  for (const workspace of (await listWorkspaces().catch(warn)) ?? []) {
    await signedSoFar(workspace)
      .then(({ size, signed }) => (size > signed ? checkpointNow(workspace) : undefined))
      .catch(warn);
  }
}
