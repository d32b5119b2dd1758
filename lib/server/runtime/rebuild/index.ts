import { sizeOf } from "@/lib/server/features/proof/tree";
import { remakeSearchIndex } from "@/lib/server/features/search/index-maintenance";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { findDifferences, mend } from "./mend";
import { Scratch } from "./scratch";
import { SOURCES } from "./tables";

const MOST_ROUNDS = 10;

type Stage = "replaying" | "mending" | "indexing";

/** It is called outside any lock, and waited for. */
type OnProgress = (stage: Stage, done: number, total: number) => unknown;

/** Commits go on between comparing and mending, and may spread the damage, so it ends on a round in which none could. */
async function mendAll(scratch: Scratch, onProgress: OnProgress): Promise<void> {
  let mended = 0;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const differences = await findDifferences(scratch);
    const total = [...differences.values()].reduce((sum, keys) => sum + keys.length, mended);
    for (const [table, keys] of differences) {
      await mend(scratch, table, keys, (done) => onProgress("mending", mended + done, total));
      mended += keys.length;
    }
    if (SOURCES.every((table) => differences.get(table)?.length === 0)) return;
  }
  throw new Refusal(
    409,
    "busy",
    `The read tables were mended ${MOST_ROUNDS} times, and went wrong again each time. See that every node runs this version.`,
  );
}

/**
 * Makes the read tables what a replay of the log gives, while the workspace goes on working: it replays into scratch
 * rows, and copies over those that differ.
 */
export async function rebuild(caller: Caller, onProgress: OnProgress = () => {}): Promise<{ events: number }> {
  authorize(caller, "workspace:manage");
  const { workspace } = caller;
  const scratch = await Scratch.begin(caller);
  try {
    await scratch.replayUpTo(await sizeOf(workspace), (done, total) => onProgress("replaying", done, total));
    await mendAll(scratch, onProgress);
  } catch (error) {
    // If this fails too, the next rebuild clears up.
    await scratch.discard().catch(() => {});
    throw error;
  }
  await scratch.discard();
  await remakeSearchIndex(workspace, (done, total) => onProgress("indexing", done, total));
  return { events: scratch.replayed };
}
