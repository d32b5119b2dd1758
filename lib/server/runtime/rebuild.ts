import type { LoggedEvent } from "@/lib/domain/envelope";
import { ofType } from "@/lib/domain/envelope";
import { eventsAfter } from "@/lib/server/core/log/read";
import { change } from "@/lib/server/core/write/change";
import { project } from "@/lib/server/core/write/project";
import { PROJECTIONS, runProjections } from "@/lib/server/core/write/transaction";
import { FINDING_WORK } from "@/lib/server/core/write/work-rows";
import { WorkingSet } from "@/lib/server/core/write/working-set";
import { resetSearchIndex } from "@/lib/server/features/search/index-maintenance";
import { authorize, type Caller } from "@/lib/server/platform/caller";

const STEP = 1000;
const READ_TABLES = ["actions", "traces", "conversations", "action_counts", "findings"];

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

/** Remakes the read tables from the log, in one transaction. The workspace takes no writes until it ends. */
export async function rebuild(
  caller: Caller,
  onProgress?: (done: number, total: number) => void,
): Promise<{ events: number }> {
  authorize(caller, "workspace:manage");
  const { workspace } = caller;
  const events = await change(caller, async ({ tx, size }) => {
    for (const table of READ_TABLES) await tx`delete from ${tx(table)} where workspace_id = ${workspace.id}`;
    for (const projection of PROJECTIONS) await projection.reset(tx, workspace);
    for (let done = 0; done < size; done += STEP) {
      for (const step of steps(await eventsAfter(workspace, done - 1, STEP, tx))) {
        const set = new WorkingSet(tx, workspace, step[0]?.envelope.seq);
        await set.load({
          actions: step.flatMap(({ envelope }) => envelope.action_key ?? []),
          traces: step.flatMap(({ envelope }) => envelope.trace_key ?? []),
        });
        for (const event of step) set.add(event);
        const { statements, commit } = await project(set);
        if (statements.length > 0) await tx.batch(statements);
        await runProjections(tx, commit);
      }
      onProgress?.(Math.min(done + STEP, size), size);
    }
    return size;
  });
  await resetSearchIndex(workspace);
  return { events };
}
