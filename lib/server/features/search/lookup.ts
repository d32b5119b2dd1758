import { sql } from "@/db/client";
import type { Detail, Key } from "@/lib/domain/envelope";
import { excerptOf, type Matched, proseOf, searchForm, wordsOf } from "@/lib/domain/search-terms";
import { shownId } from "@/lib/domain/shown-id";
import { layerOf } from "@/lib/server/core/log/read";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { LIMITS, type State } from "@/sdk/src/contract";
import { newestWith } from "./find";
import { catchUp, indexProgress } from "./index-maintenance";
import { arrayLiteral, type Term, type Terms, termsFor } from "./terms";

export interface LookupItem {
  matched: Matched;
  conversation_id: string | null;
  /** For an action with no trace, the action's id, which opens it. */
  trace_id: string | null;
  action_id: string | null;
  tool: string | null;
  operation: string | null;
  state: State | null;
  consequence: string | null;
  /** The words around the match, when it is in a message. */
  excerpt: string | null;
  /** Null when no time was recorded. */
  at: string | null;
}

interface Hit {
  matched: Matched;
  actionKey: Key | null;
  traceKey: Key | null;
  conversationKey: Key | null;
  excerpt?: string;
}

const LONGEST_QUERY = 2 * LIMITS.idLength;
const EVENTS_PER_ITEM = 4;
/** Up to this many new events are indexed before a search, so that what was just written is found. */
const LAG_WORTH_WAITING_FOR = 5000;

const NAMES_NO_ACTION: readonly Matched[] = ["conversation_id", "trace_id"];

/** Exact ids and aliases come from the read tables, which never lag and which outlive erasure. */
function exactHits(workspace: Workspace, query: string, limit: number): Promise<Hit[]> {
  const keys = keysOf(workspace);
  const forms = [query, searchForm(query)];
  const wanted = forms.map(keys.id);
  // `+ 0` keeps the planner off the workspace's own index, which looks as good while statistics are young.
  const here = sql()`workspace_id + 0 = ${workspace.id}`;
  return sql()<Hit[]>`
    select 'action_id' as matched, key as action_key, trace_key, conversation_key from actions
    where ${here} and key = any(${wanted})
    union all
    select 'trace_id', null, key, conversation_key from traces where ${here} and key = any(${wanted})
    union all
    (select 'conversation_id', null, key, conversation_key from traces where ${here} and conversation_key = any(${wanted})
     order by first_seq limit ${limit})
    union all
    select 'conversation_id', null, null, key from conversations where ${here} and key = any(${wanted})
    union all
    select 'event_id', action_key, trace_key, conversation_key from events
    where ${here} and dedupe_key = any(${forms.map((id) => keys.event("reported", id))})
    union all
    select 'external_reference', key, trace_key, conversation_key from actions
    where ${here} and refs is not null and refs @> array[${query}::text]`;
}

async function indexedHits(workspace: Workspace, query: string, limit: number, isKnownId: boolean): Promise<Hit[]> {
  const terms = termsFor(workspace);
  const whole = terms.of(query);
  const words = wordsOf(query);
  const wordTerms = words.map(terms.of);
  const most = limit * EVENTS_PER_ITEM;
  const seqs = await newestWith(workspace, [whole], most);
  // An id that was found whole is not also sought in pieces, and the pieces of an address are never indexed.
  const tryWords = ((seqs.length === 0 && !isKnownId) || /\s/.test(query)) && !query.includes("@");
  if (tryWords && wordTerms.some((term) => term !== whole))
    seqs.push(...(await newestWith(workspace, wordTerms, most)));
  if (seqs.length === 0) return [];

  const rows = await sql()<(Omit<Hit, "matched"> & { seq: number; envelope: string; body: string })[]>`
    select e.seq, action_key, trace_key, conversation_key, envelope, body from events e, ${layerOf(sql(), "details")} d
    where e.workspace_id = ${workspace.id} and e.seq = any(${arrayLiteral(seqs)}::text::bigint[]) order by e.seq desc`;
  const hits = rows.map(({ envelope, body, actionKey, traceKey, conversationKey }): Hit => {
    const detail: Detail = JSON.parse(body);
    const matched = fieldOf(terms, whole, envelope, detail);
    const prose = matched === "text" ? proseOf(detail) : undefined;
    return { matched, actionKey, traceKey, conversationKey, excerpt: prose && excerptOf(prose, words) };
  });
  return hits.sort((a, b) => weakness(a) - weakness(b));
}

/** A hit is in the message when it is nowhere else, so the message's many words need no digest. */
function fieldOf(terms: Terms, term: Term, envelope: string, detail: Detail): Matched {
  return terms.ofEvent(JSON.parse(envelope), { ...detail, text: undefined, request: undefined }).get(term) ?? "text";
}

/** What was done to an order comes before talk of it, and talk before a list that merely holds it. */
const weakness = ({ matched }: Hit): number => ["text", "output"].indexOf(matched);

interface Place extends Pick<LookupItem, "tool" | "operation" | "state" | "consequence"> {
  actionId: string | null;
  traceKey: Key | null;
  traceId: string | null;
  conversationKey: Key | null;
  conversationId: string | null;
  at: Date | null;
}

/** An event may not know its own trace or conversation. The read tables do. */
function placesOf(hits: readonly Hit[]): Promise<Place[]> {
  const keys = hits.map((hit) => ({ a: hit.actionKey, t: hit.traceKey, c: hit.conversationKey }));
  return sql()<Place[]>`
    select a.action_id, a.tool, a.operation, a.state, a.consequence, t.key as trace_key, t.trace_id,
           c.key as conversation_key, c.conversation_id,
           case when a.timed then a.at when t.timed then t.at end as at
    from json_array_elements(${JSON.stringify(keys)}::text::json) with ordinality as hit (keys, place)
    left join lateral (select * from actions where key = keys ->> 'a' limit 1) a on true
    left join lateral (select * from traces where key = coalesce(a.trace_key, keys ->> 't') limit 1) t on true
    left join lateral (select * from conversations where key = coalesce(a.conversation_key, keys ->> 'c', t.conversation_key) limit 1) c on true
    order by place`;
}

function itemOf(hit: Hit, place: Place): LookupItem {
  const actionId = shownId(place.actionId, hit.actionKey);
  const action = NAMES_NO_ACTION.includes(hit.matched) && place.traceKey ? undefined : place;
  return {
    matched: hit.matched,
    conversation_id: shownId(place.conversationId, place.conversationKey),
    trace_id: shownId(place.traceId, place.traceKey) ?? actionId,
    action_id: action ? actionId : null,
    tool: action?.tool ?? null,
    operation: action?.operation ?? null,
    state: action?.state ?? null,
    consequence: action?.consequence ?? null,
    excerpt: hit.excerpt ?? null,
    at: place.at?.toISOString() ?? null,
  };
}

/** One item an action, trace or conversation, and none for a place that an earlier item already leads into. */
function distinct(items: readonly LookupItem[]): LookupItem[] {
  const reached = new Set<string>();
  return items.filter(({ conversation_id, trace_id, action_id }) => {
    const path = [conversation_id && `c${conversation_id}`, trace_id && `t${trace_id}`, action_id && `a${action_id}`];
    const steps = path.filter((step) => step !== null);
    const isNew = !reached.has(steps.at(-1) ?? "");
    for (const step of steps) reached.add(step);
    return isNew;
  });
}

/** Finds any id, an order number, an e-mail address or words from a message. Exact ids come first, then the newest. */
export async function lookup(caller: Caller, q: string, limit = 50): Promise<LookupItem[]> {
  authorize(caller, "log:read");
  if (q.length > LONGEST_QUERY) throw invalid(`A search holds at most ${LONGEST_QUERY} characters. Use fewer words.`);
  const query = q.replace(/[\p{Cc}\p{Cs}]/gu, " ").trim();
  if (query === "") return [];
  const { workspace } = caller;

  const { lag } = await indexProgress(workspace);
  if (lag > 0 && lag <= LAG_WORTH_WAITING_FOR) await catchUp(workspace);
  const exact = await exactHits(workspace, query, limit);
  const isKnownId = exact.some(({ matched }) => matched !== "event_id");
  const hits = [...exact, ...(await indexedHits(workspace, query, limit, isKnownId))];
  if (hits.length === 0) return [];
  const places = await placesOf(hits);
  return distinct(hits.map((hit, index) => itemOf(hit, places[index] as Place))).slice(0, limit);
}
