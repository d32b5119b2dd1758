import { constants, open } from "node:fs/promises";
import { join } from "node:path";
import { and, gte, lt, sql } from "drizzle-orm";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import type { Workspace } from "@/lib/server/platform/caller";
import { ifMissing, proofFolder } from "./store";

// A checkpoint shows that some event was replaced, but not which. Four bytes of each leaf's hash, kept beside the
// checkpoints, name it even when the forger has recomputed everything in the database. They prove nothing themselves.

const BYTES = 4;
const STEP = 100_000;

const prefixFile = (workspace: Workspace): string => join(proofFolder(workspace), "leaves");

async function storedPrefixes(workspace: Workspace, start: number, end: number): Promise<Buffer> {
  const [row] = await storeOf(workspace)
    .select({ bytes: sql<Buffer | null>`string_agg(int4send(${events.leafPrefix}), '' order by ${events.seq})` })
    .from(events)
    .where(and(gte(events.seq, start), lt(events.seq, Math.min(start + STEP, end))));
  return row?.bytes ?? Buffer.alloc(0);
}

/** Extends the file to the first `size` events. */
export async function keepPrefixes(workspace: Workspace, size: number): Promise<void> {
  const file = await open(prefixFile(workspace), constants.O_WRONLY | constants.O_CREAT);
  try {
    const kept = Math.floor((await file.stat()).size / BYTES);
    for (let start = kept; start < size; start += STEP) {
      const bytes = await storedPrefixes(workspace, start, size);
      await file.write(bytes, 0, bytes.length, start * BYTES);
    }
  } finally {
    await file.close();
  }
}

/** The first event from `from` and before `end` that is not the one which was signed, if the file can tell. */
export async function firstReplaced(workspace: Workspace, from: number, end: number): Promise<number | undefined> {
  const file = await open(prefixFile(workspace)).catch(ifMissing);
  try {
    for (let start = from; file && start < end; start += STEP) {
      const stored = await storedPrefixes(workspace, start, end);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(stored.length), 0, stored.length, start * BYTES);
      const differs = buffer.subarray(0, bytesRead).findIndex((byte, at) => byte !== stored[at]);
      if (differs >= 0) return start + Math.floor(differs / BYTES);
    }
    return undefined;
  } finally {
    await file?.close();
  }
}
