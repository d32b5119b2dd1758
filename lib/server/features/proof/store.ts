import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HOUR_MS } from "@/lib/domain/durations";
import type { Workspace } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { syncFolder } from "@/lib/server/platform/files";

// What this node keeps of a log outside the database, where the database's owner cannot reach.

/** By name, not by log id, so that a database which was swapped for another is still held to it. */
export const proofFolder = (workspace: Workspace): string => join(config().home, "checkpoints", workspace.name);

const journalRoot = (): string => join(config().home, "erasures");

export const journalFolder = (workspace: Workspace): string => join(journalRoot(), workspace.logId);

/** The journal of erasures is made before any erasure, so that an empty one can be told from a lost one. */
export function openJournal(workspace: Workspace): void {
  if (!mkdirSync(journalFolder(workspace), { recursive: true, mode: 0o700 })) return;
  syncFolder(journalRoot());
  syncFolder(config().home);
}

export const checkpointName = (size: number): string => `${String(size).padStart(12, "0")}.checkpoint`;

/** For `catch`: a file that is not there is no error. */
export function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

export const readProofFile = (workspace: Workspace, name: string): Promise<string | undefined> =>
  readFile(join(proofFolder(workspace), name), "utf8").catch(ifMissing);

export async function writeProofFile(workspace: Workspace, name: string, text: string): Promise<void> {
  const folder = proofFolder(workspace);
  const draft = join(folder, `${randomUUID()}.tmp`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(draft, text, { flush: true });
  await rename(draft, join(folder, name));
}

export const removeProofFile = (workspace: Workspace, name: string): Promise<void> =>
  rm(join(proofFolder(workspace), name), { force: true });

/** The sizes of the checkpoints kept here, smallest first. */
export async function keptSizes(workspace: Workspace): Promise<number[]> {
  const names = (await readdir(proofFolder(workspace)).catch(ifMissing)) ?? [];
  const sizes = names.flatMap((name) => (/^\d+\.checkpoint$/.test(name) ? Number.parseInt(name, 10) : []));
  return sizes.sort((a, b) => a - b);
}

/** Keeps the last checkpoint of each hour. A later one vouches for all that an earlier one did. */
export async function keepCheckpoint(workspace: Workspace, size: number, note: string): Promise<void> {
  const previous = (await keptSizes(workspace)).findLast((kept) => kept < size);
  await writeProofFile(workspace, checkpointName(size), note);
  if (previous === undefined) return;
  const written = await stat(join(proofFolder(workspace), checkpointName(previous))).catch(ifMissing);
  const sameHour = written && Math.floor(written.mtimeMs / HOUR_MS) === Math.floor(Date.now() / HOUR_MS);
  if (sameHour) await removeProofFile(workspace, checkpointName(previous));
}
