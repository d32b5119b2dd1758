import { and, eq, getTableColumns, gt, lte, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions, conversations, traces } from "@/db/schema/read";
import { byKey, type Store, storeOf } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { addTo } from "@/lib/domain/collections";
import { fieldsOf, type Key, type LoggedEvent, proposalIn } from "@/lib/domain/envelope";
import { foldAction, type TraceContext } from "@/lib/domain/fold";
import { compareEvents } from "@/lib/domain/order";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import {
  affordable,
  bytesOf,
  detailOf,
  fillDetails,
  fits,
  isLeftOut,
  mostEventsIn,
  parseDetail,
  toWeighedEvent,
  weighed,
} from "./bounded";
import { parseEnvelope } from "./fields";

export type ActionRow = typeof actions.$inferSelect;
export type TraceRow = typeof traces.$inferSelect;

export interface LoadedAction {
  action: Action;
  row: ActionRow;
  /** In the order in which they happened. */
  events: LoggedEvent[];
  /** Null if it has none, or once erased. */
  traceId: string | null;
  conversationId: string | null;
}

export const toLoggedEvent = ({ envelope, body }: { envelope: string; body: string | null }): LoggedEvent => ({
  envelope: parseEnvelope(envelope),
  detail: parseDetail(body),
});

export function contextOf(trace: Partial<TraceRow> | undefined): TraceContext | undefined {
  if (!trace) return undefined;
  const { conversationKey, agentId, agentVersion, model } = trace;
  const agent = { id: agentId ?? undefined, version: agentVersion ?? undefined, model: model ?? undefined };
  return { conversationKey: conversationKey ?? undefined, agent: agentId || model ? agent : undefined };
}

/** How much one step of loading may hold: of rows, which can each have 16 KB of text, and of events. */
const KEYS_AT_ONCE = 500;
const EVENT_BYTES = 8 * 1024 * 1024;
/** Most details are far smaller. A larger one holds a payload, and is loaded apart. */
const LARGEST_WITH_ITS_EVENT = 4096;
const PAYLOAD_BYTES_AN_ACTION = 8 * 1024 * 1024;

const readRows = compiled((given: Given<{ keys: readonly Key[] }>) => {
  const { traceId, conversationKey, agentId, agentVersion, model } = traces;
  const trace = query
    .select({ traceId, conversationKey, agentId, agentVersion, model })
    .from(byKey(traces))
    .where(eq(traces.key, actions.traceKey))
    .limit(1)
    .as("trace");
  return query
    .select({
      ...getTableColumns(actions),
      traceId: trace.traceId,
      traceConversationKey: trace.conversationKey,
      traceAgentId: trace.agentId,
      traceAgentVersion: trace.agentVersion,
      traceModel: trace.model,
      conversationId: conversationIdOf(actions.conversationKey),
    })
    .from(byKey(actions))
    .leftJoinLateral(trace, sql`true`)
    .where(anyOf(actions.key, given.keys));
});

/** A key's readable id, which is null once erased. */
export const traceIdOf = (key: SQLWrapper): SQL<string | null> =>
  sql`${query.select({ id: traces.traceId }).from(byKey(traces)).where(eq(traces.key, key))}`;

export const conversationIdOf = (key: SQLWrapper): SQL<string | null> =>
  sql`${query.select({ id: conversations.conversationId }).from(byKey(conversations)).where(eq(conversations.key, key))}`;

/** The actions' events, in the order of their keys. It stops reading once it is past the budget. */
const eventsReader = (largestBody?: number) =>
  compiled((given: Given<{ keys: readonly Key[]; budget: number; mostEvents: number }>) => {
    const place = sql<number>`wanted.place`;
    const own = query
      .select({ seq: events.seq, envelope: events.envelope })
      .from(byKey(events))
      .where(eq(events.actionKey, sql`wanted.key`))
      .limit(given.mostEvents)
      .as("own");
    const detail = detailOf(own.seq);
    const body = largestBody === undefined ? undefined : detail.body;
    const weighing = {
      envelope: own.envelope,
      body,
      largestBody: largestBody ?? 0,
      order: place,
      budget: given.budget,
    };
    const select = query
      .select({ place, ...weighed(weighing) })
      .from(sql`unnest(${given.keys}::text[]) with ordinality as wanted (key, place)`)
      .crossJoinLateral(own);
    return (body ? select.leftJoinLateral(detail, sql`true`) : select).orderBy(place).limit(given.mostEvents);
  });

const READ_EVENTS = {
  envelopes: eventsReader(),
  smallDetails: eventsReader(LARGEST_WITH_ITS_EVENT),
  detailSizes: eventsReader(0),
};

function fold(row: Awaited<ReturnType<typeof readRows>>[number], unordered: LoggedEvent[]): LoadedAction {
  const { traceId, conversationId, traceConversationKey, traceAgentId, traceAgentVersion, traceModel } = row;
  const context = contextOf({
    conversationKey: traceConversationKey,
    agentId: traceAgentId,
    agentVersion: traceAgentVersion,
    model: traceModel,
  });
  const events = unordered.sort((a, b) => compareEvents(a.envelope, b.envelope));
  const envelopes = events.map(({ envelope }) => envelope);
  return { action: foldAction(envelopes, context), row, events, traceId, conversationId };
}

export interface FirstActions {
  loaded: LoadedAction[];
  /** How many of the keys that covers. One that names no action is passed over. */
  covered: number;
}

/** An action is folded from all of its envelopes, so one that is larger than the budget is read whole, and alone. */
function readOversized(store: Store, keys: readonly Key[], details: boolean) {
  const unlimited = Number.MAX_SAFE_INTEGER;
  return READ_EVENTS[details ? "detailSizes" : "envelopes"](store, { keys, budget: unlimited, mostEvents: unlimited });
}

/**
 * The actions of the first of `keys`, as many as fit into the budget, and always the very first. Large details are
 * left out, for `fillDetails`.
 */
export async function loadFirstActions(
  caller: Caller,
  keys: readonly Key[],
  { details = true } = {},
): Promise<FirstActions> {
  authorize(caller, "gate:watch");
  const store = storeOf(caller.workspace);
  const readEvents = READ_EVENTS[details ? "smallDetails" : "envelopes"];
  const loaded: LoadedAction[] = [];
  let [covered, budget] = [0, EVENT_BYTES];
  while (covered < keys.length) {
    const some = keys.slice(covered, covered + KEYS_AT_ONCE);
    const [rows, read] = await Promise.all([
      readRows(store, { keys: some }),
      readEvents(store, { keys: some, budget, mostEvents: mostEventsIn(budget) }),
    ]);
    const fitting = (read.find((event) => !fits(event))?.place ?? some.length + 1) - 1;
    const isOversized = covered === 0 && fitting === 0;
    const taken = some.slice(0, isOversized ? 1 : fitting);
    const eventsAt = new Map<number, LoggedEvent[]>();
    for (const event of isOversized ? await readOversized(store, taken, details) : read) {
      if (fits(event) && event.place <= taken.length) addTo(eventsAt, event.place, toWeighedEvent(event));
      budget -= bytesOf(event);
    }
    const rowOf = new Map(rows.map((row) => [row.key, row]));
    for (const [index, key] of taken.entries()) {
      const [row, events] = [rowOf.get(key), eventsAt.get(index + 1)];
      if (row && events) loaded.push(fold(row, events));
    }
    covered += taken.length;
    if (taken.length < some.length || budget <= 0) break;
  }
  return { loaded, covered };
}

/** The events whose payloads say most of an action: what was asked for, and what came back when it took effect. */
export function foremostEvents({ events }: Pick<LoadedAction, "events">): LoggedEvent[] {
  const outputs = events.filter(({ envelope }) => {
    const { result, status, output_bytes } = fieldsOf(envelope);
    return output_bytes !== undefined && (result === "succeeded" || status === "found");
  });
  return [
    proposalIn(events),
    events.find(({ envelope }) => fieldsOf(envelope).input_bytes !== undefined),
    outputs.findLast(({ envelope }) => envelope.source !== "reported"),
    outputs.at(-1),
  ].filter((event) => event !== undefined);
}

/** All the actions that exist among `keys`, in that order, each folded from its events. */
export async function loadActions(
  caller: Caller,
  keys: readonly Key[],
  { details = true } = {},
): Promise<LoadedAction[]> {
  authorize(caller, "gate:watch");
  const all: LoadedAction[] = [];
  for (let done = 0; done < keys.length; ) {
    const { loaded, covered } = await loadFirstActions(caller, keys.slice(done), { details });
    const large = loaded.flatMap((one) =>
      one.events.some(isLeftOut) ? affordable(one.events, foremostEvents(one), PAYLOAD_BYTES_AN_ACTION) : [],
    );
    await fillDetails(caller.workspace, large);
    all.push(...loaded);
    done += covered;
  }
  return all;
}

const readStretch = compiled((given: Given<{ after: number; last: number }>) => {
  const detail = detailOf(events.seq);
  return query
    .select({ envelope: events.envelope, body: detail.body })
    .from(events)
    .leftJoinLateral(detail, sql`true`)
    .where(and(gt(events.seq, given.after), lte(events.seq, given.last)))
    .orderBy(events.seq);
});

/** The next `limit` events after `seq`, for whatever follows the log by cursor. Start from -1. */
export async function eventsAfter(
  workspace: Workspace,
  seq: number,
  limit: number,
  store: Store = storeOf(workspace),
): Promise<LoggedEvent[]> {
  return (await readStretch(store, { after: seq, last: seq + limit })).map(toLoggedEvent);
}
