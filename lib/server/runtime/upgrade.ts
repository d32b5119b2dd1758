import { and, asc, eq, gt, sql } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { settings } from "@/db/schema/settings";
import { byKey, everyWorkspace, installStore, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { listWorkspaces } from "@/lib/server/core/workspaces";
import { refile, writeFilings } from "@/lib/server/core/write/filing-rows";
import { transact } from "@/lib/server/core/write/transaction";
import type { WorkingSet } from "@/lib/server/core/write/working-set";
import type { Workspace } from "@/lib/server/platform/caller";

/** A migration leaves this setting in each workspace whose actions have to be filed, which SQL alone cannot do. */
const isMarker = eq(settings.name, "unfiled");

const ACTIONS_A_COMMIT = 500;

/** Runs `work` under the lock on each of a workspace's actions that is no read, a few at a time. */
async function inEveryChange(workspace: Workspace, work: (set: WorkingSet) => unknown): Promise<void> {
  for (let after: Key | undefined = "" as Key; after !== undefined; ) {
    const rows: { key: Key }[] = await storeOf(workspace)
      .select({ key: actions.key })
      .from(byKey(actions))
      .where(and(gt(actions.key, after), sql`${actions.kind} is distinct from 'read'`))
      .orderBy(asc(actions.key))
      .limit(ACTIONS_A_COMMIT);
    await transact(workspace, { actions: rows.map(({ key }) => key) }, ({ set }) => work(set));
    after = rows.at(-1)?.key;
  }
}

/** Findings are worked out only once every action is filed, or some would be cleared for want of their twins. */
async function fileActions(workspace: Workspace): Promise<void> {
  await inEveryChange(workspace, (set) => {
    const stored = [...set.entries.values()].flatMap((entry) => set.asStored(entry) ?? []);
    return writeFilings(
      set.store,
      stored.map((action) => refile(undefined, action)),
    );
  });
  await inEveryChange(workspace, (set) => {
    for (const key of set.entries.keys()) set.touchStored(key);
  });
  await storeOf(workspace).delete(settings).where(isMarker);
}

/** Does what migrations have left to the program. It is safe to repeat, and must end before anything is written. */
export async function finishUpgrade(): Promise<void> {
  const marked = await installStore()
    .select({ id: settings.workspaceId })
    .from(everyWorkspace(settings))
    .where(isMarker);
  if (marked.length === 0) return;
  for (const workspace of await listWorkspaces()) {
    if (marked.some(({ id }) => id === workspace.id)) await fileActions(workspace);
  }
}
