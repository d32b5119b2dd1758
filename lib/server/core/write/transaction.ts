import type { Statement } from "@/db/bulk";
import { type Sql, writerPool } from "@/db/client";
import type { LogEvent } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { diskIsFull } from "@/lib/server/platform/disk";
import { announce } from "@/lib/server/platform/live";
import { Book, type Head, lookUp } from "./book";
import { diskFull } from "./failures";
import { LogRows } from "./log-rows";
import { project } from "./project";
import type { Commit, Projection } from "./projection";
import { FINDING_PROJECTIONS } from "./work-rows";
import { type Wanted, WorkingSet } from "./working-set";

export interface Needs extends Wanted {
  /** The facts of the drafts that will be offered. */
  offers?: readonly LogEvent[];
  /** The ids of agents' keys to check. One that was revoked before the transaction began is found out. */
  keyIds?: readonly string[];
  /** A person's change may run long statements; agents' commits may not. */
  slow?: boolean;
}

/**
 * The timeouts bound how long a frozen node can hold the lock. Every statement here is a look-up by key, so the
 * planner is told so: on a young table it would choose a scan, and keep that plan while the table grows.
 */
const limit = (tx: Sql, slow: boolean): Statement => tx`
  select set_config('lock_timeout', '15s', true),
    set_config('idle_in_transaction_session_timeout', ${slow ? "30s" : "5s"}, true),
    set_config('statement_timeout', ${slow ? "10min" : "20s"}, true),
    set_config('plan_cache_mode', ${slow ? "auto" : "force_generic_plan"}, true),
    set_config('enable_seqscan', 'off', true),
    set_config('enable_bitmapscan', ${slow ? "on" : "off"}, true),
    set_config('jit', 'off', true)`;

export const PROJECTIONS: readonly Projection[] = FINDING_PROJECTIONS;

export async function runProjections(tx: Sql, commit: Commit): Promise<void> {
  for (const projection of PROJECTIONS) if (projection.wants(commit)) await projection.apply(tx, commit);
}

/** One transaction under a workspace's lock. It resolves only when the commit is on disk. */
export async function transact<T>(
  workspace: Workspace,
  needs: Needs,
  work: (book: Book) => T | Promise<T>,
): Promise<T> {
  if (diskIsFull()) throw diskFull();
  const tx = await writerPool().reserve();
  const rows = new LogRows(tx);
  try {
    const set = new WorkingSet(tx, workspace);
    // State is read by statements after the lock's own, whose snapshot dates from before it was granted.
    const lock = tx<Head[]>`
      select size, frontier, last_recorded_at, settings_version,
        array(select id from credentials where id = any(${needs.keyIds ?? []}) and revoked_at is null) as valid_key_ids
      from log_heads where workspace_id = ${workspace.id} for no key update`;
    const [, , [head], , known] = await Promise.all([
      set.ask(tx`begin`),
      set.ask(limit(tx, needs.slow ?? false)),
      set.ask(lock),
      set.load(needs),
      lookUp(set, needs.offers ?? [], needs.detailed),
    ]);
    if (!head) throw new Error(`Workspace ${workspace.name} has no log.`);

    const book = new Book(set, rows, head, known);
    const result = await work(book);
    const { statements, commit } = await rows.sendRestDuring(project(set));
    const changed = book.size > head.size || book.settingsVersion > head.settingsVersion;
    let last: Statement[] = changed ? [...book.statements(), ...statements] : [];
    if (PROJECTIONS.some((projection) => projection.wants(commit))) {
      await tx.batch(last);
      await runProjections(tx, commit);
      last = [];
    }
    const outcomes = await tx.batch([...last, tx`commit`]);
    // PostgreSQL answers COMMIT with ROLLBACK, and no error, if an earlier failure was swallowed.
    if (outcomes.at(-1)?.command !== "COMMIT") throw new Error("The database rolled the transaction back.");
    announce(workspace.id, book.size);
    return result;
  } catch (error) {
    await tx`rollback`.catch(() => {});
    // What follows a failed statement fails too, but only the first failure says why.
    await rows.sentAhead;
    throw error;
  } finally {
    tx.release();
  }
}
