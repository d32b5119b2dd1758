import { asc } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { revisits } from "@/db/schema/history";
import { storeOf } from "@/db/store";
import { halvesOf, inBatches } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { logger } from "@/lib/server/platform/logger";
import { shared } from "@/lib/shared";
import { judgeReported } from "./judge-reported";
import { type Command, submit } from "./queue";
import { actionsToRevisit } from "./revisit-rows";
import { owingRevisits } from "./transaction";

const ROWS_A_ROUND = 50;
const ACTIONS_A_COMMIT = 100;

const running = shared("running revisits", () => new Map<string, Promise<void>>());

const findOldest = compiled(() => query.select().from(revisits).orderBy(asc(revisits.id)).limit(ROWS_A_ROUND));

const removeDone = compiled((given: Given<{ ids: number[] }>) =>
  query.delete(revisits).where(anyOf(revisits.id, given.ids)),
);

const touching = (keys: Key[]): Command<Key[]> => ({
  lane: "bulk",
  wants: { actions: keys },
  run(book) {
    for (const key of keys) book.set.touchStored(key);
    return keys;
  },
  halves: keys.length > 1 ? () => halvesOf(keys).map(touching) : undefined,
});

/** The rows go only when their work is done, so that a crash leaves them to the next run. */
async function revisitAll(workspace: Workspace): Promise<void> {
  const store = storeOf(workspace);
  while (owingRevisits.delete(workspace.logId)) {
    const rows = await findOldest(store, {});
    if (rows.length === 0) continue;
    const all = rows.flatMap(({ subjects }) => subjects);
    const keys = await actionsToRevisit(store, all);
    for (const [some] of inBatches(keys, ACTIONS_A_COMMIT)) await submit(workspace, touching(some));
    await judgeReported(
      workspace,
      all.filter((revisit) => revisit.type === "verdicts"),
    );
    await removeDone(store, { ids: rows.map(({ id }) => id) });
    if (rows.length === ROWS_A_ROUND) owingRevisits.set(workspace.logId, "taken up");
  }
}

/**
 * Works out again the actions that this process's commits have outdated, a few to a commit, and resolves when none
 * is left. It never fails: what was committed stands, and the background job tries again.
 */
export async function finishRevisits(workspace: Workspace): Promise<void> {
  const { logId } = workspace;
  if (hasNewRevisits(workspace)) owingRevisits.set(logId, "taken up");
  while (running.has(logId) || owingRevisits.has(logId)) {
    const run =
      running.get(logId) ??
      revisitAll(workspace)
        .catch((err) => logger.warn({ err, workspace: workspace.name }, "a revisit was put off"))
        .finally(() => running.delete(logId));
    running.set(logId, run);
    await run;
  }
}

/** A commit has left some that nobody has taken up yet. */
export const hasNewRevisits = ({ logId }: Workspace): boolean => owingRevisits.get(logId) === "new";

/** For those that another process left undone. */
export function takeOverRevisits(workspace: Workspace): Promise<void> {
  owingRevisits.set(workspace.logId, "taken up");
  return finishRevisits(workspace);
}
