import { isDeepStrictEqual } from "node:util";
import { anyOf } from "@/db/queries";
import { limitMarks } from "@/db/schema/limits";
import { actions } from "@/db/schema/read";
import type { RowKey, ScratchTable } from "@/db/scratch-table";
import { byKey, inTransaction, type Store, statementOf } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { countedColumns } from "@/lib/server/core/limits/counted";
import { settingsAt } from "@/lib/server/core/log/settings";
import { type Book, change } from "@/lib/server/core/write/change";
import { whenLevel } from "./level";
import { PLAN_FOR_ANY_WORKSPACE, type Scratch } from "./scratch";
import { READ_TABLES } from "./tables";

export const ROWS_A_COMMIT = 200;

export type Differences = Map<ScratchTable, RowKey[]>;

/** As a transaction's first query, it also fixes the snapshot. The other cores are left to the gate. */
const BEGIN_COMPARING = statementOf(
  "select set_config('max_parallel_workers_per_gather', '0', true), set_config('jit', 'off', true)",
);

/** The rows that were wrong at one moment. Only the snapshot is taken under the lock, and it is read afterwards. */
export function findDifferences(scratch: Scratch): Promise<Differences> {
  const { workspace } = scratch;
  async function compare(snapshot: Store): Promise<Differences> {
    await whenLevel(scratch, () => snapshot.send(BEGIN_COMPARING));
    const differences: Differences = new Map();
    for (const table of READ_TABLES) differences.set(table, await table.differing(snapshot, workspace));
    return differences;
  }
  return inTransaction(workspace, compare, "isolation level repeatable read read only");
}

const dropMarks = async ({ store }: Book): Promise<unknown> => store.delete(limitMarks);

/**
 * A mark may or may not hold a damaged action's true share, and takes that share off when it passes the mended row.
 * Adding it can only make the total too high.
 */
async function raiseMarks(book: Book, rowKeys: readonly RowKey[]): Promise<void> {
  const { store, workspace, set } = book;
  if (!set.totals.hasMarksToKeep) return;
  const keys = rowKeys.map((text) => (JSON.parse(text) as { key: Key }).key);
  const rowsIn = (side: Store) =>
    side
      .select({ key: actions.key, ...countedColumns })
      .from(byKey(actions))
      .where(anyOf(actions.key, keys));
  const [stored, right] = await Promise.all([rowsIn(store), rowsIn(store.scratch())]);
  const storedBy = new Map(stored.map((row) => [row.key, row]));
  const changes = right.flatMap((after) => (isDeepStrictEqual(after, storedBy.get(after.key)) ? [] : { after }));
  await set.totals.follow(changes, (await settingsAt(workspace, book.settingsVersion)).catalogue.limits);
}

/** Copies the rows as they are by now in scratch, a few to a commit. Before each, it says how many are done. */
export async function mend(
  scratch: Scratch,
  table: ScratchTable,
  keys: readonly RowKey[],
  onProgress: (done: number) => unknown,
): Promise<void> {
  const hasMarks = table.table === actions;
  // The marks may be wrong though no action is.
  if (hasMarks && keys.length === 0) await change(scratch.caller, dropMarks);
  for (const [batch, done] of inBatches(keys, ROWS_A_COMMIT)) {
    await onProgress(done);
    await whenLevel(scratch, async (book) => {
      await book.store.send(PLAN_FOR_ANY_WORKSPACE);
      // Marks are counted afresh from the actions, so they go only with the last of those that are wrong.
      if (hasMarks) await (done + batch.length < keys.length ? raiseMarks(book, batch) : dropMarks(book));
      await table.copy(book.store, book.workspace, batch);
    });
  }
}
