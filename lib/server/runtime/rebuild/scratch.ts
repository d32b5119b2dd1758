import { inTransaction, type Store, statementOf, storeOf } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import { change } from "@/lib/server/core/write/change";
import { diskFull } from "@/lib/server/core/write/failures";
import { claimScratch, lockScratch, releaseScratch } from "@/lib/server/core/write/scratch-claim";
import type { Caller, Workspace } from "@/lib/server/platform/caller";
import { diskIsFull } from "@/lib/server/platform/disk";
import { Refusal } from "@/lib/server/platform/errors";
import { newId } from "@/lib/server/platform/keys";
import { replayPage } from "./replay";
import { READ_TABLES } from "./tables";

/** Listing may read a whole table, so it is done seldom. */
const ROWS_LISTED = 100_000;
const ROWS_A_DELETE = 5000;

/** Statistics know nothing of scratch rows, and a plan that was made for their id would expect none. */
export const PLAN_FOR_ANY_WORKSPACE = statementOf(`
  select set_config('plan_cache_mode', 'force_generic_plan', true),
    set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`);

/** Waiting for the disk would only lengthen the wait for the lock. The timeout frees that from a frozen process. */
const BRIEFLY = statementOf(`
  select set_config('synchronous_commit', 'off', true), set_config('idle_in_transaction_session_timeout', '10s', true)`);

/** One rebuild's own copy of the read tables. It is written in short transactions, without the workspace's lock. */
export class Scratch {
  /** How many of the log's events it holds. */
  replayed = 0;
  readonly workspace: Workspace;
  private readonly run = newId("run");

  private constructor(readonly caller: Caller) {
    this.workspace = caller.workspace;
  }

  /** Takes over from any earlier rebuild, since one that is running cannot be told from one that was killed. */
  static async begin(caller: Caller): Promise<Scratch> {
    const scratch = new Scratch(caller);
    await change(caller, ({ store }) => claimScratch(store, scratch.run));
    await scratch.empty();
    return scratch;
  }

  /** Replays the events before `size`. It throws if the rows are no longer this run's, even when there is none to replay. */
  async replayUpTo(size: number, onProgress?: (done: number, total: number) => unknown): Promise<void> {
    const { workspace } = this;
    do {
      if (diskIsFull()) throw diskFull();
      this.replayed = await this.step(async (store) =>
        this.replayed < size ? replayPage({ workspace, store: store.scratch() }, this.replayed, size) : this.replayed,
      );
      await onProgress?.(this.replayed, size);
    } while (this.replayed < size);
  }

  async discard(): Promise<void> {
    await this.empty();
    await this.step(releaseScratch);
  }

  private async empty(): Promise<void> {
    const { workspace } = this;
    for (const table of READ_TABLES) {
      const list = () => table.addresses(storeOf(workspace), workspace, ROWS_LISTED);
      for (let addresses = await list(); addresses.length > 0; addresses = await list()) {
        for (const [some] of inBatches(addresses, ROWS_A_DELETE)) {
          await this.step((store) => table.remove(store, workspace, some));
        }
      }
    }
  }

  private step<T>(work: (store: Store) => Promise<T>): Promise<T> {
    return inTransaction(this.workspace, async (store) => {
      const [, , owner] = await Promise.all([
        store.send(BRIEFLY),
        store.send(PLAN_FOR_ANY_WORKSPACE),
        lockScratch(store),
      ]);
      if (owner !== this.run)
        throw new Refusal(409, "busy", "A later rebuild of this workspace has taken over from this one.");
      return work(store);
    });
  }
}
