import { sql } from "@/db/client";
import { aliasOf, type Key, type LoggedEvent } from "@/lib/domain/envelope";
import { compareEvents } from "@/lib/domain/order";
import { shownId } from "@/lib/domain/shown-id";
import { type Dossier, isMessageFrom } from "@/lib/domain/story/record";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { lookup } from "../search/lookup";
import { type Loaded, loadDossier, loadNotes } from "./dossier";
import { noteSeqs } from "./event-list";

export interface Trace extends Loaded {
  key: Key;
  /** For an action with no trace, the action's id. */
  id: string;
  conversationId: string | null;
  /** The action whose id was asked for, if it was an action's. */
  focusId?: string;
}

interface Place {
  key: Key;
  id: string | null;
  conversationKey: Key | null;
  conversationId: string | null;
}

async function placeOf({ workspace }: Caller, key: Key): Promise<Place | undefined> {
  const [place] = await sql()<Place[]>`
    select found.*, (select conversation_id from conversations where key = found.conversation_key limit 1)
    from (
      select 0 as rank, key, trace_id as id, conversation_key from traces where key = ${key} and workspace_id + 0 = ${workspace.id}
      union all
      select 1, coalesce(a.trace_key, a.key), case when a.trace_key is null then a.action_id else t.trace_id end,
        coalesce(a.conversation_key, t.conversation_key)
      from actions a left join lateral (select * from traces where key = a.trace_key limit 1) t on true
      where a.key = ${key} and a.workspace_id + 0 = ${workspace.id}
    ) found order by rank limit 1`;
  return place;
}

/** Messages often name only their conversation. Then the nearest on each side are the trace's question and answer. */
async function withNearbyMessages(caller: Caller, dossier: Dossier, conversationKey: Key | null): Promise<Dossier> {
  const start = dossier.deeds[0]?.events[0];
  const missing = (["customer", "agent"] as const).filter(
    (role) => !dossier.notes.some((note) => isMessageFrom(note, role)),
  );
  if (!start || !conversationKey || missing.length === 0) return dossier;
  const untraced = await loadNotes(
    caller,
    sql()`select seq from events where conversation_key = ${conversationKey} and action_key is null and trace_key is null`,
  );
  const isLater = ({ envelope }: LoggedEvent): boolean => compareEvents(envelope, start.envelope) > 0;
  const nearest = {
    customer: untraced.findLast((note) => isMessageFrom(note, "customer") && !isLater(note)),
    agent: untraced.find((note) => isMessageFrom(note, "agent") && isLater(note)),
  };
  const notes = [...dossier.notes, ...missing.flatMap((role) => nearest[role] ?? [])];
  return { ...dossier, notes: notes.sort((a, b) => compareEvents(a.envelope, b.envelope)) };
}

/** By the trace's id, or by that of one of its actions. */
export async function loadTrace(caller: Caller, traceOrActionId: string): Promise<Trace | undefined> {
  authorize(caller, "log:read");
  const asked = keysOf(caller.workspace).id(traceOrActionId);
  const place = await placeOf(caller, asked);
  if (!place) return undefined;
  const { key, conversationKey } = place;
  const loaded = await loadDossier(caller, {
    actions: sql()`(a.trace_key = ${key} or (a.key = ${key} and a.trace_key is null))`,
    focusKey: asked,
    notes: noteSeqs("trace_key", key),
    findings: { trace_id: aliasOf(key) },
  });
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
