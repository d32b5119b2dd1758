import { min, sql } from "drizzle-orm";
import { revisits } from "@/db/schema/history";
import { type Store, storeOf } from "@/db/store";
import { type Book, change } from "@/lib/server/core/write/change";
import { takeOverRevisits } from "@/lib/server/core/write/revisit";
import { sizeOf } from "@/lib/server/features/proof/tree";
import type { Scratch } from "./scratch";

/** How many events may be replayed under the lock. Each try allows this many more, so that a busy log is caught too. */
const LAG_A_TRY = 25;

/** Of those that will change rows. A verdict is an event, which the replay meets like any other. */
async function oldestRevisit(store: Store): Promise<number | null> {
  const [oldest] = await store
    .select({ id: min(revisits.id) })
    .from(revisits)
    .where(sql`jsonb_path_exists(${revisits.subjects}, '$[*] ? (@.type != "verdicts")')`);
  return oldest?.id ?? null;
}

/**
 * Runs `work` under the workspace's lock, at a moment when the real rows and the scratch rows ought to be the same:
 * scratch has the whole log, and no revisit is owed. A replay does its revisits at once, so a row that was copied ahead
 * of one would be counted twice, or not at all.
 */
export async function whenLevel(scratch: Scratch, work: (book: Book) => Promise<unknown>): Promise<void> {
  const { caller, workspace } = scratch;
  for (let mostLag = LAG_A_TRY, isDone = false; !isDone; mostLag += LAG_A_TRY) {
    const tried = await oldestRevisit(storeOf(workspace));
    if (tried !== null) await takeOverRevisits(workspace);
    await scratch.replayUpTo(await sizeOf(workspace));
    isDone = await change(caller, async (book) => {
      if (book.size - scratch.replayed > mostLag) return false;
      const owed = await oldestRevisit(book.store);
      // One that was tried and is still there has failed, maybe on the very rows that are to be mended.
      if (owed !== null && owed !== tried) return false;
      await scratch.replayUpTo(book.size);
      await work(book);
      return true;
    });
  }
}
