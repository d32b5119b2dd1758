import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { inTransaction, type Store } from "@/db/store";
import type { Caller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";

const TURN_WAIT_MS = 120_000;
const TURN_POLL_MS = 50;

const BUSY = {
  reconcile: "Another statement is being reconciled in this workspace. Try again when it is done.",
  ledger: "The books are being brought up to date. Try again in a minute.",
};

/**
 * A transaction that has a workspace's statements, or its ledger, to itself on every node. It does not take the log's
 * lock, so the gate never waits for it.
 */
export async function alone<T>(
  { workspace }: Caller,
  over: keyof typeof BUSY,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  // Waiting in the database would hold connections that the work in progress needs.
  for (let waited = 0; waited < TURN_WAIT_MS; waited += TURN_POLL_MS) {
    const done = await inTransaction(workspace, async (store) => {
      const [lock] = await store
        .select({ isTaken: sql<boolean>`taken` })
        .from(sql`pg_try_advisory_xact_lock(hashtext(${over}), ${workspace.id}) as taken`);
      return lock?.isTaken ? { value: await work(store) } : undefined;
    });
    if (done) return done.value;
    await sleep(TURN_POLL_MS);
  }
  throw new Refusal(409, "busy", BUSY[over]);
}
