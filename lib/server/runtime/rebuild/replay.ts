import type { Store } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import { type LoggedEvent, ofType } from "@/lib/domain/envelope";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { storedPage } from "@/lib/server/core/log/stored";
import { project } from "@/lib/server/core/write/project";
import { actionsToRevisit } from "@/lib/server/core/write/revisit-rows";
import { runProjections } from "@/lib/server/core/write/transaction";
import { FINDING_WORK } from "@/lib/server/core/write/work-rows";
import { type Wanted, WorkingSet } from "@/lib/server/core/write/working-set";
import type { Workspace } from "@/lib/server/platform/caller";

/** An erasure may have to wait for a page, and the gate for the erasure. */
const PAGE_EVENTS = 500;
const ACTIONS_AT_ONCE = 1000;

/** Whose log is replayed, and where the rows go. */
interface Target {
  workspace: Workspace;
  store: Store;
}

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
  target: Target,
  horizon: number,
  wanted: Wanted,
  fill: (set: WorkingSet) => void,
  end: number,
): Promise<void> {
  const { store, workspace } = target;
  const set = new WorkingSet(store, workspace, { horizon });
  await set.load(wanted);
  fill(set);
  const { commit, revisits, write } = await project(set);
  await write();
  await runProjections(store, commit);
  for (const [keys] of inBatches(await actionsToRevisit(store, revisits), ACTIONS_AT_ONCE)) {
    await replay(target, end, { actions: keys }, (again) => keys.forEach(again.touchStored, again), end);
  }
}

function replayEvents(target: Target, events: LoggedEvent[]): Promise<void> {
  const first = events[0]?.envelope.seq ?? 0;
  const wanted = {
    actions: events.flatMap(({ envelope }) => envelope.action_key ?? []),
    traces: events.flatMap(({ envelope }) => envelope.trace_key ?? []),
  };
  const addAll = (set: WorkingSet): void => {
    for (const event of events) set.add(event);
  };
  return replay(target, first, wanted, addAll, first + events.length);
}

/** Replays a page of the events from `start` and before `size`, and says where the next page starts. */
export async function replayPage(target: Target, start: number, size: number): Promise<number> {
  const end = Math.min(start + PAGE_EVENTS, size);
  const rows = await storedPage(target.store, start, end);
  for (const step of steps(rows.map(toLoggedEvent))) await replayEvents(target, step);
  return (rows.at(-1)?.seq ?? end - 1) + 1;
}
