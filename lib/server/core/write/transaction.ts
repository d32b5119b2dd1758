import { and, exists, isNull, sql } from "drizzle-orm";
import { writerPool } from "@/db/client";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { credentials } from "@/db/schema/access";
import { limitMarks } from "@/db/schema/limits";
import { logHeads } from "@/db/schema/log";
import { byKey, everyWorkspace, type Store, statementOf, storeOn } from "@/db/store";
import type { LogEvent } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { diskIsFull } from "@/lib/server/platform/disk";
import { announce } from "@/lib/server/platform/live";
import { shared } from "@/lib/shared";
import { keepingMarks, limitProjection } from "../limits/upkeep";
import { Book, lookUp } from "./book";
import { diskFull } from "./failures";
import { incidentProjection } from "./incident-rows";
import { LogRows } from "./log-rows";
import { project } from "./project";
import type { Commit, Projection } from "./projection";
import { releaseProjection } from "./release-rows";
import { noteRevisits } from "./revisit-rows";
import { volumeProjection } from "./volume";
import { workProjection } from "./work-rows";
import { type Wanted, WorkingSet } from "./working-set";

/** What to load in the lock's own round trip. */
export interface Wants extends Wanted {
  /** The events that will be offered. */
  offers?: readonly LogEvent[];
  /** The ids of agents' keys to check. One that was revoked before the lock was granted is found out. */
  keyIds?: readonly string[];
}

export interface Terms extends Wants {
  /** A person's change may run long statements; agents' commits may not. */
  slow?: boolean;
  mostEvents?: number;
}

/**
 * The timeouts bound how long a frozen node can hold the lock. Every statement here is a look-up by key, so the
 * planner is told so: on a young table it would choose a scan, and keep that plan while the table grows.
 */
const settingsFor = (slow: boolean): string => `
  select set_config('lock_timeout', '15s', true),
    set_config('idle_in_transaction_session_timeout', '${slow ? "30s" : "5s"}', true),
    set_config('statement_timeout', '${slow ? "10min" : "20s"}', true),
    set_config('plan_cache_mode', '${slow ? "auto" : "force_generic_plan"}', true),
    set_config('enable_seqscan', 'off', true),
    set_config('enable_bitmapscan', '${slow ? "on" : "off"}', true),
    set_config('jit', 'off', true)`;

/** The settings are made first, since the lock's condition reads their row. */
const lockHead = (slow: boolean) =>
  compiled((_: Given<object>) =>
    query
      .select()
      .from(logHeads)
      .where(sql`(select count(*) from (${sql.raw(settingsFor(slow))}) as settings_made) = 1`)
      .for("no key update"),
  );

const [lockForPerson, lockForAgent] = [lockHead(true), lockHead(false)];
const [BEGIN, COMMIT] = [statementOf("begin"), statementOf("commit")];

/** The database's clock is the one that all nodes and commands share. */
const readMoment = compiled((given: Given<{ keyIds: readonly string[] }>) => {
  const valid = query
    .select({ id: credentials.id })
    .from(byKey(credentials))
    .where(and(anyOf(credentials.id, given.keyIds), isNull(credentials.revokedAt)));
  return query
    .select({
      clock: sql<Date>`clock_timestamp()`,
      validKeyIds: sql<string[]>`array${valid}`,
      hasMarks: sql<boolean>`${exists(query.select({ key: limitMarks.key }).from(everyWorkspace(limitMarks)))}`,
    })
    .from(sql`(select) as once`);
});

const PROJECTIONS: readonly Projection[] = [
  volumeProjection,
  workProjection,
  limitProjection,
  releaseProjection,
  incidentProjection,
];

export async function runProjections(store: Store, commit: Commit): Promise<void> {
  for (const projection of PROJECTIONS) if (projection.wants(commit)) await projection.apply(store, commit);
}

/** The logs for which this process has committed revisits that it has not yet begun. */
export const owingRevisits: Map<string, "new" | "taken up"> = shared("owed revisits", () => new Map());

/** Sends the rest of the rows with the COMMIT, unless a projection must read them first. */
async function commit(book: Book, settingsVersion: number): Promise<void> {
  const { store, workspace } = book;
  const projecting = keepingMarks(book.set, settingsVersion, () => project(book.set));
  const { commit: done, revisits, write } = await book.rows.sendRestDuring(projecting);
  let written: Promise<unknown> | undefined = Promise.all([
    book.write(),
    write(),
    book.set.totals.save(),
    revisits.length > 0 && noteRevisits(store, { subjects: revisits }),
  ]);
  if (PROJECTIONS.some((projection) => projection.wants(done))) {
    await written;
    written = undefined;
    await runProjections(store, done);
  }
  const [, outcome] = await Promise.all([written, store.send(COMMIT)]);
  // PostgreSQL answers COMMIT with ROLLBACK, and no error, if an earlier failure was swallowed.
  if (outcome.command !== "COMMIT") throw new Error("The database rolled the transaction back.");
  if (revisits.length > 0) owingRevisits.set(workspace.logId, "new");
  announce(workspace.id, book.size);
}

/** One transaction under a workspace's lock. It resolves only when the commit is on disk. */
export async function transact<T>(
  workspace: Workspace,
  terms: Terms,
  work: (book: Book) => T | Promise<T>,
): Promise<T> {
  if (diskIsFull()) throw diskFull();
  const connection = await writerPool().reserve();
  const store = storeOn(connection, workspace);
  const rows = new LogRows(store);
  try {
    const set = new WorkingSet(store, workspace, terms);
    // All else is read by statements after the lock's own, whose snapshot dates from before it was granted.
    const [, [head], [moment], , known] = await Promise.all([
      store.send(BEGIN),
      (terms.slow ? lockForPerson : lockForAgent)(store, {}),
      readMoment(store, { keyIds: terms.keyIds ?? [] }),
      set.load(terms),
      lookUp(set, terms.offers ?? [], terms.detailed),
    ]);
    if (!head || !moment) throw new Error(`Workspace ${workspace.name} has no log.`);

    set.totals.mayHaveStoredMarks = moment.hasMarks;
    const book = new Book(set, rows, { ...head, ...moment }, known);
    const result = await work(book);
    await commit(book, head.settingsVersion);
    return result;
  } catch (error) {
    store.close();
    await connection`rollback`.catch(() => {});
    // What follows a failed statement fails too, but only the first failure says why.
    await rows.sentAhead;
    throw error;
  } finally {
    store.close();
    connection.release();
  }
}
