import { and, isNull, or } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions, traces } from "@/db/schema/read";
import { byKey, type Store, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";

/** A part of the log, by what contains it. */
export interface Scope {
  conversations: Key[];
  traces: Key[];
  actions: Key[];
}

export const NO_SCOPE: Scope = { conversations: [], traces: [], actions: [] };

const merged = (keys: Key[], rows: readonly { key: Key }[]): Key[] => [
  ...new Set([...keys, ...rows.map(({ key }) => key)]),
];

/** Adds the traces of the scope's conversations, and the actions of both. */
export async function withContents(store: Store, scope: Scope): Promise<Scope> {
  const { conversations } = scope;
  const traceKeys = merged(
    scope.traces,
    await store.select({ key: traces.key }).from(byKey(traces)).where(anyOf(traces.conversationKey, conversations)),
  );
  const inside = or(anyOf(actions.conversationKey, conversations), anyOf(actions.traceKey, traceKeys));
  const actionKeys = merged(scope.actions, await store.select({ key: actions.key }).from(byKey(actions)).where(inside));
  return { conversations, traces: traceKeys, actions: actionKeys };
}

/** The events of a scope that already has its contents, in order. */
export async function seqsIn(store: Store, scope: Scope): Promise<number[]> {
  const ofNoAction = isNull(events.actionKey);
  const rows = await store
    .select({ seq: events.seq })
    .from(byKey(events))
    .where(
      or(
        anyOf(events.actionKey, scope.actions),
        and(ofNoAction, anyOf(events.traceKey, scope.traces)),
        and(ofNoAction, anyOf(events.conversationKey, scope.conversations)),
      ),
    );
  return rows.map(({ seq }) => seq).sort((a, b) => a - b);
}

/** A trace with its actions. An action with no trace counts as its own trace, unless a trace has its id. */
export async function scopeOfTrace(store: Store, key: Key): Promise<Scope> {
  const [trace] = await store
    .select({ key: traces.key })
    .from(traces)
    .where(anyOf(traces.key, [key]));
  return trace ? withContents(store, { ...NO_SCOPE, traces: [key] }) : { ...NO_SCOPE, actions: [key] };
}

export const seqsOfTrace = async (store: Store, key: Key): Promise<number[]> =>
  seqsIn(store, await scopeOfTrace(store, key));

async function rowsWith(workspace: Workspace, keys: readonly Key[]) {
  const store = storeOf(workspace);
  const [asTraces, asActions] = await Promise.all([
    store.select({ key: traces.key, id: traces.traceId }).from(traces).where(anyOf(traces.key, keys)),
    store
      .select({ key: actions.key, id: actions.actionId, traceKey: actions.traceKey })
      .from(actions)
      .where(anyOf(actions.key, keys)),
  ]);
  return { asTraces, asActions };
}

/** The trace with this id, or the one that holds the action with this id. */
export async function traceKeyOf(workspace: Workspace, id: string): Promise<Key> {
  const key = keysOf(workspace).id(id.trim());
  const { asTraces, asActions } = await rowsWith(workspace, [key]);
  if (asTraces[0]) return key;
  if (!asActions[0]) throw notFound("trace");
  return asActions[0].traceKey ?? key;
}

/** The readable ids of those traces that still have one. */
export async function traceIds(workspace: Workspace, keys: readonly Key[]): Promise<Map<Key, string>> {
  const { asTraces, asActions } = await rowsWith(workspace, keys);
  return new Map([...asActions, ...asTraces].flatMap(({ key, id }) => (id === null ? [] : [[key, id]])));
}
