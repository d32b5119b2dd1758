import type { Sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { type Scope, seqsIn, seqsOfTrace, withContents } from "../proof/scope";
import { heldTraces } from "./holds";

export interface Extent {
  scope: Scope;
  /** Every event that loses its detail and evidence, and those of them that are outside the scope. */
  seqs: number[];
  mentions: number[];
}

/** Follows a scope to all its events as the log stands now, with the corrections made to its actions. */
export async function extentOf(
  db: Sql,
  workspace: Workspace,
  planned: Scope,
  mentions: readonly number[],
): Promise<Extent> {
  const contents = await withContents(db, workspace, planned);
  const corrections = await db<{ key: Key }[]>`
    select key from actions where compensates_key = any(${contents.actions}::text[]) and workspace_id + 0 = ${workspace.id}`;
  const scope = { ...contents, actions: [...new Set([...contents.actions, ...corrections.map(({ key }) => key)])] };
  const inside = new Set(await seqsIn(db, workspace, scope));
  const outside = mentions.filter((seq) => !inside.has(seq));
  return { scope, seqs: [...inside, ...outside], mentions: outside };
}

/** The held traces that would lose something. */
export async function holdsOn(db: Sql, workspace: Workspace, { seqs }: Extent): Promise<Key[]> {
  const going = new Set(seqs);
  const touched: Key[] = [];
  for (const key of (await heldTraces(workspace, db)).keys()) {
    if ((await seqsOfTrace(db, workspace, key)).some((seq) => going.has(seq))) touched.push(key);
  }
  return touched;
}
