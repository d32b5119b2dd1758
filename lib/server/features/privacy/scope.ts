import { type Sql, sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";

/** A part of the log, by what contains it. An action with no trace counts as its own trace. */
export interface Scope {
  conversations: Key[];
  traces: Key[];
  actions: Key[];
}

const merged = (keys: Key[], rows: readonly { key: Key }[]): Key[] => [
  ...new Set([...keys, ...rows.map(({ key }) => key)]),
];

/** Adds the traces of the scope's conversations, and the actions of both. */
export async function withContents(db: Sql, { id }: Workspace, scope: Scope): Promise<Scope> {
  const { conversations } = scope;
  const traces = merged(
    scope.traces,
    await db`select key from traces where conversation_key = any(${conversations}::text[]) and workspace_id + 0 = ${id}`,
  );
  const actions = merged(
    scope.actions,
    await db`
      select key from actions where conversation_key = any(${conversations}::text[]) and workspace_id + 0 = ${id}
      union all select key from actions where trace_key = any(${traces}::text[]) and workspace_id + 0 = ${id}
      union all select key from actions where key = any(${traces}::text[]) and trace_key is null and workspace_id + 0 = ${id}`,
  );
  return { conversations, traces, actions };
}

/** The events of a scope that already has its contents, in order. */
export async function seqsIn(db: Sql, { id }: Workspace, { conversations, traces, actions }: Scope): Promise<number[]> {
  const rows = await db<{ seq: number }[]>`
    select seq from events where action_key = any(${actions}::text[]) and workspace_id + 0 = ${id}
    union select seq from events where trace_key = any(${traces}::text[]) and action_key is null and workspace_id + 0 = ${id}
    union select seq from events
      where conversation_key = any(${conversations}::text[]) and action_key is null and workspace_id + 0 = ${id}
    order by seq`;
  return rows.map(({ seq }) => seq);
}

export async function seqsOfTrace(db: Sql, workspace: Workspace, key: Key): Promise<number[]> {
  return seqsIn(db, workspace, await withContents(db, workspace, { conversations: [], traces: [key], actions: [] }));
}

/** The trace with this id, or the one that holds the action with this id. */
export async function traceKeyOf(workspace: Workspace, id: string): Promise<Key> {
  const key = keysOf(workspace).id(id.trim());
  const [found] = await sql()<{ key: Key }[]>`
    select key from traces where key = ${key} and workspace_id + 0 = ${workspace.id}
    union all select coalesce(trace_key, key) from actions where key = ${key} and workspace_id + 0 = ${workspace.id}`;
  if (!found) throw notFound("trace");
  return found.key;
}

/** The readable ids of those traces that still have one. */
export async function traceIds({ id }: Workspace, keys: readonly Key[]): Promise<Map<Key, string>> {
  const rows = await sql()<{ key: Key; id: string }[]>`
    select key, action_id as id from actions
    where key = any(${keys}::text[]) and workspace_id + 0 = ${id} and action_id is not null
    union all
    select key, trace_id from traces where key = any(${keys}::text[]) and workspace_id + 0 = ${id} and trace_id is not null`;
  return new Map(rows.map((row) => [row.key, row.id]));
}
