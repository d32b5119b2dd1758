import { findings } from "@/db/schema/findings";
import { filings } from "@/db/schema/history";
import { actionCounts, actions, conversations, traces } from "@/db/schema/read";
import { inBatches } from "@/lib/domain/collections";
import type { LoggedEvent } from "@/lib/domain/envelope";
import { ofType } from "@/lib/domain/envelope";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { storedPage } from "@/lib/server/core/log/stored";
import { type Book, change } from "@/lib/server/core/write/change";
import { project } from "@/lib/server/core/write/project";
import { actionsToRevisit } from "@/lib/server/core/write/revisit-rows";
import { PROJECTIONS, runProjections } from "@/lib/server/core/write/transaction";
import { FINDING_WORK } from "@/lib/server/core/write/work-rows";
import { type Wanted, WorkingSet } from "@/lib/server/core/write/working-set";
import { resetSearchIndex } from "@/lib/server/features/search/index-maintenance";
import { authorize, type Caller } from "@/lib/server/platform/caller";

const STEP = 1000;
const READ_TABLES = [actions, traces, conversations, actionCounts, findings, filings];

const isFindingWork = ofType(...FINDING_WORK);

/** Work on a finding must meet it as it was then, so such events get steps of their own. */
function steps(events: LoggedEvent[]): LoggedEvent[][] {
  const all: LoggedEvent[][] = [];
  for (const event of events) {
    const step = all.at(-1);
    if (step?.[0] && isFindingWork(step[0]) === isFindingWork(event)) step.push(event);
    else all.push([event]);
  }
  return all;
}

/** Projects what `fill` puts into a working set, then whatever that outdates, as commits and their revisits would. */
async function replay(
  book: Book,
  horizon: number,
  wanted: Wanted,
  fill: (set: WorkingSet) => void,
  end: number,
): Promise<void> {
  const set = new WorkingSet(book.store, book.workspace, { horizon });
  await set.load(wanted);
  fill(set);
  const { commit, revisits, write } = await project(set);
  await write();
  await runProjections(book.store, commit);
  for (const [keys] of inBatches(await actionsToRevisit(book.store, revisits), STEP)) {
    await replay(book, end, { actions: keys }, (again) => keys.forEach(again.touchStored, again), end);
  }
}

function replayEvents(book: Book, events: LoggedEvent[]): Promise<void> {
  const first = events[0]?.envelope.seq ?? 0;
  const wanted = {
    actions: events.flatMap(({ envelope }) => envelope.action_key ?? []),
    traces: events.flatMap(({ envelope }) => envelope.trace_key ?? []),
  };
  const addAll = (set: WorkingSet): void => {
    for (const event of events) set.add(event);
  };
  return replay(book, first, wanted, addAll, first + events.length);
}

/** Remakes the read tables from the log, in one transaction. The workspace takes no writes until it ends. */
export async function rebuild(
  caller: Caller,
  onProgress?: (done: number, total: number) => void,
): Promise<{ events: number }> {
  authorize(caller, "workspace:manage");
  const { workspace } = caller;
  const events = await change(caller, async (book) => {
    const { store, size } = book;
    for (const table of READ_TABLES) await store.delete(table);
    for (const projection of PROJECTIONS) await projection.reset(store);
    for (let done = 0; done < size; ) {
      const end = Math.min(done + STEP, size);
      const rows = await storedPage(store, done, end);
      for (const step of steps(rows.map(toLoggedEvent))) await replayEvents(book, step);
      done = (rows.at(-1)?.seq ?? end - 1) + 1;
      onProgress?.(done, size);
    }
    return size;
  });
  await resetSearchIndex(workspace);
  return { events };
}
