import { eq, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { actions, traces } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import type { Key, LoggedEvent } from "@/lib/domain/envelope";
import { compareEvents } from "@/lib/domain/order";
import { shownId } from "@/lib/domain/shown-id";
import { type Dossier, isMessageFrom } from "@/lib/domain/story/record";
import { conversationIdOf } from "@/lib/server/core/log/read";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { lookup } from "../search/lookup";
import { type Loaded, loadDossier } from "./dossier";
import { inOrderOfEvents, loadNotes } from "./notes";

export interface Trace extends Loaded {
  key: Key;
  /** For an action with no trace, the action's id. */
  id: string;
  conversationId: string | null;
  /** The action whose id was asked for, if it was an action's. */
  focusId?: string;
}

const readPlace = compiled((given: Given<{ key: Key }>) => {
  const { conversationKey } = traces;
  const asTrace = query
    .select({
      isAction: sql<boolean>`false`,
      key: sql<Key>`${traces.key}`,
      id: sql<string | null>`${traces.traceId}`,
      conversationKey,
      conversationId: conversationIdOf(conversationKey),
    })
    .from(byKey(traces))
    .where(eq(traces.key, given.key));
  const itsConversation = sql<Key | null>`coalesce(${actions.conversationKey}, ${conversationKey})`;
  const asAction = query
    .select({
      isAction: sql<boolean>`true`,
      key: sql<Key>`coalesce(${actions.traceKey}, ${actions.key})`,
      id: sql<string | null>`case when ${actions.traceKey} is null then ${actions.actionId} else ${traces.traceId} end`,
      conversationKey: itsConversation,
      conversationId: conversationIdOf(itsConversation),
    })
    .from(byKey(actions))
    .leftJoin(byKey(traces), eq(traces.key, actions.traceKey))
    .where(eq(actions.key, given.key));
  return asTrace.unionAll(asAction);
});

/** Messages often name only their conversation. Then the nearest on each side are the trace's question and answer. */
async function withNearbyMessages(caller: Caller, dossier: Dossier, conversationKey: Key | null): Promise<Dossier> {
  const start = dossier.deeds[0]?.events[0];
  const missing = (["customer", "agent"] as const).filter(
    (role) => !dossier.notes.some((note) => isMessageFrom(note, role)),
  );
  if (!start || !conversationKey || missing.length === 0) return dossier;
  const { notes: untraced } = await loadNotes(caller.workspace, "untraced", conversationKey);
  const isLater = ({ envelope }: LoggedEvent): boolean => compareEvents(envelope, start.envelope) > 0;
  const nearest = {
    customer: untraced.findLast((note) => isMessageFrom(note, "customer") && !isLater(note)),
    agent: untraced.find((note) => isMessageFrom(note, "agent") && isLater(note)),
  };
  const notes = [...dossier.notes, ...missing.flatMap((role) => nearest[role] ?? [])];
  return { ...dossier, notes: inOrderOfEvents(notes) };
}

/** By the trace's id, or by that of one of its actions. */
export async function loadTrace(caller: Caller, traceOrActionId: string): Promise<Trace | undefined> {
  authorize(caller, "log:read");
  const asked = keysOf(caller.workspace).id(traceOrActionId);
  const places = await readPlace(storeOf(caller.workspace), { key: asked });
  const place = places.find(({ isAction }) => !isAction) ?? places[0];
  if (!place) return undefined;
  const { key, conversationKey } = place;
  const loaded = await loadDossier(caller, { scope: "trace", key, focusKey: asked });
  return {
    ...loaded,
    dossier: await withNearbyMessages(caller, loaded.dossier, conversationKey),
    key,
    id: shownId(place.id, key),
    conversationId: shownId(place.conversationId, conversationKey),
    focusId: loaded.dossier.deeds.find(({ action }) => action.key === asked)?.id,
  };
}

/** What to pass to `loadTrace` for each trace that any kind of id leads to. Words in a message are not an id. */
export async function tracesOf(caller: Caller, anyId: string): Promise<string[]> {
  const hits = (await lookup(caller, anyId)).filter(({ matched }) => matched !== "text");
  const byTrace = new Map<string, string>();
  for (const { trace_id: traceId, action_id: actionId } of hits) {
    if (traceId && !byTrace.has(traceId)) byTrace.set(traceId, actionId ?? traceId);
  }
  return [...byTrace.values()];
}
