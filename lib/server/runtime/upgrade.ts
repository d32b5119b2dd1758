import { and, asc, eq, gt, sql } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { settings } from "@/db/schema/settings";
import { byKey, everyWorkspace, installStore, type Store, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { countedAt } from "@/lib/server/core/limits/counted";
import { listWorkspaces } from "@/lib/server/core/workspaces";
import { refile, writeFilings } from "@/lib/server/core/write/filing-rows";
import { transact } from "@/lib/server/core/write/transaction";
import type { Workspace } from "@/lib/server/platform/caller";

/** A migration leaves this setting in each workspace whose actions have to be filed and counted, which SQL alone cannot do. */
const isMarker = eq(settings.name, "unfiled");

const ACTIONS_A_COMMIT = 500;

const writeCountedAt = (store: Store, pairs: string): Promise<unknown> =>
  store
    .update(byKey(actions))
    .set({ countedAt: sql`(pair ->> 1)::bigint` })
    .from(sql`json_array_elements(${pairs}::text::json) as pair`)
    .where(and(eq(actions.key, sql`pair ->> 0`), sql`pair ->> 1 is not null`));

async function fileActions(workspace: Workspace): Promise<void> {
  const store = storeOf(workspace);
  for (let after: Key | undefined = "" as Key; after !== undefined; ) {
    const rows: { key: Key }[] = await store
      .select({ key: actions.key })
      .from(byKey(actions))
      .where(and(gt(actions.key, after), sql`${actions.kind} is distinct from 'read'`))
      .orderBy(asc(actions.key))
      .limit(ACTIONS_A_COMMIT);
    await transact(workspace, { actions: rows.map(({ key }) => key) }, ({ set }) => {
      const stored = [...set.entries.values()].flatMap((entry) => set.asStored(entry) ?? []);
      const filings = stored.map((action) => refile(undefined, action));
      const counted = JSON.stringify(stored.map((action) => [action.key, countedAt(action)]));
      return Promise.all([writeFilings(set.store, filings), writeCountedAt(set.store, counted)]);
    });
    after = rows.at(-1)?.key;
  }
  await store.delete(settings).where(isMarker);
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
