import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import type { Detail, Envelope, Key, LoggedEvent } from "@/lib/domain/envelope";
import { fieldsOf } from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import { isErased } from "@/lib/domain/story/record";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import type { Workspace } from "@/lib/server/platform/caller";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { allOf, type Condition, oneOf, plannedForItsValues } from "@/lib/server/platform/conditions";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { badCursor, DEFAULT_LIMIT, type Paging } from "@/lib/server/platform/paging";
import { type JsonObject, type Page, SOURCES } from "@/sdk/src/contract";
import { allMentions } from "../search/find";
import type { EventFilter } from "./filters";

type Stored = Parameters<typeof toLoggedEvent>[0];

/** The salt and the digests of masked values serve the log, and would only help a reader to guess. */
function readable(detail: Detail | null): Detail | null {
  if (!detail) return null;
  const { salt: _salt, masked_keys: _digests, ...rest } = detail;
  return rest;
}

export interface RawEvent extends LoggedEvent {
  erased: boolean;
}

export async function readEvent(caller: Caller, seq: number): Promise<RawEvent> {
  authorize(caller, "log:read");
  if (!Number.isSafeInteger(seq)) throw notFound("event");
  const [stored] = await sql()<Stored[]>`
    select envelope, body from events left join details using (workspace_id, seq)
    where workspace_id = ${caller.workspace.id} and seq = ${seq}`;
  if (!stored) throw notFound("event");
  const event = toLoggedEvent(stored);
  return { envelope: event.envelope, detail: readable(event.detail), erased: isErased(event) };
}

/** The places in the log of the events that belong to no action, in a trace or a conversation. */
export function noteSeqs(link: "trace_key" | "conversation_key", key: Key): Fragment {
  const db = sql();
  const own = db`select seq from events where ${db(link)} = ${key} and action_key is null`;
  if (link === "trace_key") return own;
  return db`${own} union
    select e.seq from traces t
    cross join lateral (select seq from events where trace_key = t.key and action_key is null offset 0) e
    where t.conversation_key = ${key}`;
}

function within(link: "trace_key" | "conversation_key", key: Key): Fragment {
  const db = sql();
  return db`e.seq = any(array(
    ${noteSeqs(link, key)} union
    select own.seq from actions a cross join lateral (select seq from events where action_key = a.key offset 0) own
    where a.${db(link)} = ${key} ${link === "trace_key" ? db`or (a.key = ${key} and a.trace_key is null)` : db``}))`;
}

const INDEXED_IDS = ["attempt_id", "job_id"] as const;
/** An id that is in this many events, such as `attempt-1`, is met sooner by reading the log. */
const COMMON = 5000;

/** The search index narrows the events down, and their detail decides, since the index ignores case and field. */
async function carryingIds(workspace: Workspace, filter: EventFilter): Promise<Fragment[]> {
  const db = sql();
  const isNarrow = (filter.action_id ?? filter.trace_id ?? filter.conversation_id) !== undefined;
  const conditions: Fragment[] = [];
  for (const field of INDEXED_IDS) {
    const id = filter[field];
    if (id === undefined) continue;
    // An id of one character is not indexed.
    if (id.length > 1 && !isNarrow) {
      const mentions = await allMentions(workspace, [id], COMMON);
      // The index may name only the first of an action's events that repeat an id.
      const ofActions = db`select seq from events where action_key = any(${mentions.flatMap(({ actionKey }) => actionKey ?? [])})`;
      if (mentions.length < COMMON)
        conditions.push(db`e.seq = any(${mentions.map(({ seq }) => seq)}::bigint[] || array(${ofActions}))`);
    }
    conditions.push(db`${id} = (
      select body::json ->> ${field}::text from details where workspace_id = e.workspace_id and seq = e.seq)`);
  }
  return conditions;
}

type Ids = Record<"action" | "trace" | "conversation", string | null>;
type ListedEvent = Omit<Envelope, "data"> & Detail & { erased?: true };

function flatten(row: Stored & Ids & Record<`${keyof Ids}Key`, Key | null>): ListedEvent {
  const event = toLoggedEvent(row);
  const { envelope, detail } = event;
  const shown = (name: keyof Ids): string | undefined => {
    const key = row[`${name}Key`];
    return key === null ? undefined : shownId(row[name], key);
  };
  return {
    action_id: shown("action"),
    trace_id: shown("trace"),
    conversation_id: shown("conversation"),
    ...envelope,
    ...readable(detail),
    data:
      fieldsOf(envelope).data || detail?.data
        ? ({ ...fieldsOf(envelope).data, ...detail?.data } as JsonObject)
        : undefined,
    erased: isErased(event) || undefined,
  };
}

/** Each event's envelope and redacted detail in one object, with the ids of its action, trace and conversation. */
export async function listEvents(
  caller: Caller,
  filter: EventFilter,
  { cursor, limit = DEFAULT_LIMIT }: Paging = {},
): Promise<Page<ListedEvent>> {
  authorize(caller, "log:read");
  if (cursor && !/^\d{1,15}$/.test(cursor)) throw badCursor();
  const db = sql();
  const { id } = keysOf(caller.workspace);
  const ascending = filter.order === "asc";
  const order = ascending ? db`e.seq` : db`e.seq desc`;
  const conditions: Condition[] = [
    cursor && (ascending ? db`e.seq > ${Number(cursor)}` : db`e.seq < ${Number(cursor)}`),
    oneOf(db`e.event_type`, filter.event_type),
    // The index of types starts with the source.
    oneOf(db`e.source`, filter.source ?? (filter.event_type && SOURCES)),
    filter.action_id !== undefined &&
      db`e.seq = any(array(select seq from events where action_key = ${id(filter.action_id)}))`,
    filter.tool &&
      db`e.action_key in (
        select key from actions where workspace_id = ${caller.workspace.id} and tool = any(${filter.tool}::text[]))`,
    ...(await carryingIds(caller.workspace, filter)),
    filter.trace_id !== undefined && within("trace_key", id(filter.trace_id)),
    filter.conversation_id !== undefined && within("conversation_key", id(filter.conversation_id)),
  ];
  const rows = await plannedForItsValues(db<(Parameters<typeof flatten>[0] & { seq: number })[]>`
    select e.seq, e.envelope, e.action_key, a.action_id as action, t.key as trace_key, t.trace_id as trace,
      c.key as conversation_key, c.conversation_id as conversation,
      (select body from details where workspace_id = e.workspace_id and seq = e.seq)
    from (
      select * from events e where e.workspace_id = ${caller.workspace.id} and ${allOf(conditions)} order by ${order} limit ${limit + 1}
    ) e
    left join lateral (select * from actions where key = e.action_key limit 1) a on true
    left join lateral (select * from traces where key = coalesce(e.trace_key, a.trace_key) limit 1) t on true
    left join lateral (
      select * from conversations where key = coalesce(e.conversation_key, a.conversation_key, t.conversation_key) limit 1
    ) c on true
    order by ${order}`);
  return {
    items: rows.slice(0, limit).map(flatten),
    next_cursor: rows.length > limit ? `${rows[limit - 1]?.seq}` : null,
  };
}
