import { and, asc, desc, eq, gt, inArray, lt, type SQL, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { details, events } from "@/db/schema/log";
import { actions, conversations, traces } from "@/db/schema/read";
import { arrayOf, compiledByShape, oneOf, type Shape, type Slot } from "@/db/shapes";
import { byKey, plannedAfresh, storeOf } from "@/db/store";
import { staffIn } from "@/lib/domain/audit";
import {
  type AnyFields,
  type Detail,
  type Envelope,
  fieldsOf,
  type Key,
  type LoggedEvent,
} from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import { isErased } from "@/lib/domain/story/record";
import { isForAuditors } from "@/lib/domain/story/staff-deeds";
import { detailOf, fits, weighed } from "@/lib/server/core/log/bounded";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { authorize, type Caller, can, type Workspace } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { mapped } from "@/lib/server/platform/filters";
import { keysOf } from "@/lib/server/platform/keys";
import { numberIn, type Paging, rowsToRead, toPage } from "@/lib/server/platform/paging";
import { type Page, SOURCES } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";
import { allMentions } from "../search/find";
import { among, eventSeqsIn, seqsWhere } from "./contents";
import type { EventFilter } from "./filters";

/** A page ends with the event that takes it past this. */
const PAGE_BYTES = 4 * 1024 * 1024;
/** Larger than any detail. */
const WHOLE = 2 ** 30;

export interface RawEvent extends LoggedEvent {
  erased: boolean;
  /** It is part of the audit trail, which this member may not read. Only its type and time are given. */
  restricted?: true;
  /** Who the ids of people and keys in the envelope are. It is not part of the log. */
  staff?: Record<string, string>;
}

async function staffNamer(caller: Caller, shown: RawEvent[]): Promise<(event: RawEvent) => RawEvent> {
  const ids = shown.flatMap(({ envelope }) => staffIn(envelope));
  const names = await staffNames(caller.workspace, ids, { exact: can(caller, "audit:read") });
  return (event) => {
    const known = staffIn(event.envelope).flatMap((id) => (names.has(id) ? [[id, names.get(id)]] : []));
    return known.length > 0 ? { ...event, staff: Object.fromEntries(known) } : event;
  };
}

/** The salt and the digests of masked values serve the log, and would only help a reader to guess. */
function asShownTo(caller: Caller, event: LoggedEvent): RawEvent {
  const { envelope, detail } = event;
  if (caller.kind === "person" && !can(caller, "audit:read") && isForAuditors(envelope)) {
    const { seq, event_type, source, recorded_at } = envelope;
    return {
      envelope: { seq, event_type, source, recorded_at } as Envelope,
      detail: null,
      erased: false,
      restricted: true,
    };
  }
  const { salt: _salt, masked_keys: _digests, ...readable } = detail ?? {};
  return { envelope, detail: detail && readable, erased: isErased(event) };
}

const readOne = compiled((given: Given<{ seq: number }>) =>
  query
    .select({ envelope: events.envelope, body: details.body })
    .from(events)
    .leftJoin(details, eq(details.seq, events.seq))
    .where(eq(events.seq, given.seq)),
);

export async function readEvent(caller: Caller, seq: number): Promise<RawEvent> {
  authorize(caller, "log:read");
  const [stored] = Number.isSafeInteger(seq) ? await readOne(storeOf(caller.workspace), { seq }) : [];
  if (!stored) throw notFound("event");
  const event = asShownTo(caller, toLoggedEvent(stored));
  return (await staffNamer(caller, [event]))(event);
}

/** An id that is in this many events, such as `attempt-1`, is met sooner by reading the log. */
const COMMON = 5000;

/** Where the search index has met an attempt's or a job's id, if that narrows the events down. */
async function mentionsOf(
  workspace: Workspace,
  filter: EventFilter,
): Promise<{ mentioned?: number[]; mentioning?: Key[] }> {
  if ((filter.action_id ?? filter.trace_id ?? filter.conversation_id) !== undefined) return {};
  for (const given of [filter.job_id, filter.attempt_id]) {
    const ids = mapped(given, String);
    // An id of one character is not indexed.
    if (!ids?.every((id) => id.length > 1)) continue;
    const mentions = await allMentions(workspace, ids, COMMON);
    if (mentions.length === COMMON) continue;
    return {
      mentioned: mentions.map(({ seq }) => seq),
      mentioning: mentions.flatMap(({ actionKey }) => actionKey ?? []),
    };
  }
  return {};
}

async function eventValues({ workspace }: Caller, filter: EventFilter, paging: Paging) {
  const { id } = keysOf(workspace);
  return {
    ascending: filter.order === "asc",
    lastSeq: numberIn(paging),
    rows: rowsToRead(paging),
    budget: PAGE_BYTES,
    types: filter.event_type,
    // The index of types starts with the source.
    sources: filter.source ?? (filter.event_type && SOURCES),
    tools: filter.tool,
    actionKeys: mapped(filter.action_id, id),
    traceKeys: mapped(filter.trace_id, id),
    conversationKeys: mapped(filter.conversation_id, id),
    attemptIds: filter.attempt_id,
    jobIds: filter.job_id,
    ...(await mentionsOf(workspace, filter)),
  };
}
type EventValues = Awaited<ReturnType<typeof eventValues>>;

/** The detail decides, since the search index ignores case and field. */
function carries(field: keyof Detail, ids: Slot | undefined): SQL | undefined {
  const value = sql`${details.body}::json ->> ${field}::text`;
  return oneOf(query.select({ value }).from(details).where(eq(details.seq, events.seq)), ids);
}

function eventMatches(given: Shape<EventValues>): SQL | undefined {
  const { lastSeq, tools, actionKeys, traceKeys, conversationKeys, mentioned, mentioning } = given;
  const ofTools = query.select({ key: actions.key }).from(actions).where(oneOf(actions.tool, tools));
  // The index may name only the first of an action's events that repeat an id.
  const ofMentioning = seqsWhere(oneOf(events.actionKey, mentioning));
  return and(
    lastSeq && (given.ascending ? gt : lt)(events.seq, lastSeq),
    oneOf(events.eventType, given.types),
    oneOf(events.source, given.sources),
    tools && inArray(events.actionKey, ofTools),
    actionKeys && among(events.seq, seqsWhere(oneOf(events.actionKey, actionKeys))),
    traceKeys && among(events.seq, eventSeqsIn("trace", traceKeys)),
    conversationKeys && among(events.seq, eventSeqsIn("conversation", conversationKeys)),
    mentioned && sql`${events.seq} = any(${arrayOf(mentioned, "bigint")} || array${ofMentioning})`,
    carries("attempt_id", given.attemptIds),
    carries("job_id", given.jobIds),
  );
}

const readPage = compiledByShape((given: Shape<EventValues>) => {
  const inOrder = given.ascending ? asc : desc;
  const page = query
    .select()
    .from(events)
    .where(eventMatches(given))
    .orderBy(inOrder(events.seq))
    .limit(given.rows)
    .as("page");
  // An event may not know its own trace or conversation. The read tables do.
  const action = query
    .select({ id: actions.actionId, traceKey: actions.traceKey, conversationKey: actions.conversationKey })
    .from(byKey(actions))
    .where(eq(actions.key, page.actionKey))
    .limit(1)
    .as("action");
  const trace = query
    .select({ key: traces.key, id: traces.traceId, conversationKey: traces.conversationKey })
    .from(byKey(traces))
    .where(eq(traces.key, sql`coalesce(${page.traceKey}, ${action.traceKey})`))
    .limit(1)
    .as("trace");
  const conversation = query
    .select({ key: conversations.key, id: conversations.conversationId })
    .from(byKey(conversations))
    .where(
      eq(
        conversations.key,
        sql`coalesce(${page.conversationKey}, ${action.conversationKey}, ${trace.conversationKey})`,
      ),
    )
    .limit(1)
    .as("conversation");
  const detail = detailOf(page.seq);
  const order = inOrder(page.seq);
  return query
    .select({
      ...weighed({ envelope: page.envelope, body: detail.body, largestBody: WHOLE, order, budget: given.budget }),
      seq: page.seq,
      actionKey: page.actionKey,
      actionId: action.id,
      traceKey: trace.key,
      traceId: trace.id,
      conversationKey: conversation.key,
      conversationId: conversation.id,
    })
    .from(page)
    .leftJoinLateral(action, sql`true`)
    .leftJoinLateral(trace, sql`true`)
    .leftJoinLateral(conversation, sql`true`)
    .leftJoinLateral(detail, sql`true`)
    .orderBy(order);
});

type ListedEvent = Omit<AnyFields, "data"> &
  Omit<Detail, "data"> &
  Pick<RawEvent, "restricted" | "staff"> & { data?: object; erased?: true };

function flatten(row: Awaited<ReturnType<typeof readPage>>[number], event: RawEvent): ListedEvent {
  const { envelope, detail, erased, restricted, staff } = event;
  const { data } = fieldsOf(envelope);
  const shown = (id: string | null, key: Key | null): string | undefined =>
    key === null ? undefined : shownId(id, key);
  return {
    action_id: shown(row.actionId, row.actionKey),
    trace_id: shown(row.traceId, row.traceKey),
    conversation_id: shown(row.conversationId, row.conversationKey),
    ...envelope,
    ...detail,
    data: data || detail?.data ? { ...data, ...detail?.data } : undefined,
    erased: erased || undefined,
    restricted,
    staff,
  };
}

/** Each event's envelope and redacted detail in one object, with the ids of its action, trace and conversation. */
export async function listEvents(caller: Caller, filter: EventFilter, paging: Paging = {}): Promise<Page<ListedEvent>> {
  authorize(caller, "log:read");
  const rows = await readPage(plannedAfresh(caller.workspace), await eventValues(caller, filter, paging));
  const page = toPage(rows, paging, ({ seq }) => `${seq}`, rows.filter(fits).length);
  const shown = page.items.filter(fits).map((row) => ({ row, event: asShownTo(caller, toLoggedEvent(row)) }));
  const named = await staffNamer(
    caller,
    shown.map(({ event }) => event),
  );
  return { ...page, items: shown.map(({ row, event }) => flatten(row, named(event))) };
}
