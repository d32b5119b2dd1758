import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { bulkInsert } from "@/db/bulk";
import { excluded } from "@/db/queries";
import { conversations, traces } from "@/db/schema/read";
import { isStaffEvent, type Key, type LoggedEvent, timeOf } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import type { TraceRow } from "../log/read";
import type { ActionChange } from "./projection";

type ConversationRow = typeof conversations.$inferSelect;

/** A recorded time beats the time of arrival, and then the earlier wins. */
const startsEarlier = (row: { at: Date; timed: boolean }, at: Date, timed: boolean): boolean =>
  timed === row.timed ? at < row.at : timed;

/** The lesser key wins, so that a trace which names two conversations settles the same way in any order. */
export const withConversation = (trace: TraceRow, key: Key | undefined): TraceRow =>
  key === undefined || (trace.conversationKey !== null && trace.conversationKey <= key)
    ? trace
    : { ...trace, conversationKey: key };

/** The trace's row after one more event. It is the same object if the event taught nothing. */
export function learnTrace(
  known: TraceRow | undefined,
  key: Key,
  workspace: Workspace,
  { envelope: event, detail }: LoggedEvent,
  at: Date,
): TraceRow {
  const timed = event.occurred_at !== undefined;
  let trace: TraceRow = known ?? {
    workspaceId: workspace.id,
    key,
    firstSeq: event.seq,
    at,
    timed,
    conversationKey: event.conversation_key ?? null,
    agentId: null,
    agentVersion: null,
    model: null,
    agentAt: null,
    traceId: detail?.trace_id ?? null,
  };
  if (event.source !== "provider" && startsEarlier(trace, at, timed)) trace = { ...trace, at, timed };
  if (trace.traceId === null && detail?.trace_id) trace = { ...trace, traceId: detail.trace_id };
  if (event.event_type === "trace.annotated" && event.agent) {
    const { id = null, version = null, model = null } = event.agent;
    if (id !== null && (trace.agentAt === null || at < trace.agentAt)) {
      trace = { ...trace, agentId: id, agentAt: at, agentVersion: id === trace.agentId ? trace.agentVersion : null };
    }
    if (id === trace.agentId && trace.agentVersion === null && version) trace = { ...trace, agentVersion: version };
    if (trace.model === null && model) trace = { ...trace, model };
  }
  return withConversation(trace, event.conversation_key);
}

export const writeTraces = bulkInsert(traces, { conflict: { target: [traces.key, traces.workspaceId] } });

/** What a commit tells of each conversation. `writeConversations` merges it with what is stored. */
export function conversationsIn(
  workspace: Workspace,
  events: readonly LoggedEvent[],
  changes: readonly ActionChange[],
): ConversationRow[] {
  const rows = new Map<Key, ConversationRow>();
  function learn(key: Key, firstSeq: number, at: Date, timed: boolean, told: Partial<ConversationRow>): void {
    const blank = { customerKey: null, agentId: null, conversationId: null, customerId: null };
    const row = rows.get(key) ?? { workspaceId: workspace.id, key, firstSeq, at, timed, ...blank };
    rows.set(key, row);
    if (startsEarlier(row, at, timed)) Object.assign(row, { at, timed });
    row.customerKey ??= told.customerKey ?? null;
    if (row.customerKey === told.customerKey) row.customerId ??= told.customerId ?? null;
    row.agentId ??= told.agentId ?? null;
    row.conversationId ??= told.conversationId ?? null;
  }
  for (const { envelope, detail } of events) {
    if (!envelope.conversation_key || isStaffEvent(envelope)) continue;
    learn(envelope.conversation_key, envelope.seq, new Date(timeOf(envelope)), envelope.occurred_at !== undefined, {
      conversationId: detail?.conversation_id,
      customerKey: envelope.customer_key,
      customerId: detail?.customer_id,
      agentId: envelope.agent?.id,
    });
  }
  for (const { before, after } of changes) {
    const same = before?.conversationKey === after.conversationKey && before.customerKey === after.customerKey;
    if (after.conversationKey && !same) learn(after.conversationKey, after.lastSeq, after.at, after.timed, after);
  }
  return [...rows.values()];
}

const { at, timed, customerKey, customerId, agentId, conversationId } = conversations;

const firstKnown = (column: PgColumn): SQL => sql`coalesce(${column}, ${excluded(column)})`;

const isEarlier = sql`case when ${excluded(timed)} = ${timed} then ${excluded(at)} < ${at} else ${excluded(timed)} end`;
const isSameCustomer = sql`${excluded(customerKey)} = ${firstKnown(customerKey)}`;

const MERGED = {
  at: sql`case when ${isEarlier} then ${excluded(at)} else ${at} end`,
  timed: sql`${timed} or ${excluded(timed)}`,
  customerKey: firstKnown(customerKey),
  customerId: sql`coalesce(${customerId}, case when ${isSameCustomer} then ${excluded(customerId)} end)`,
  agentId: firstKnown(agentId),
  conversationId: firstKnown(conversationId),
};

export const writeConversations = bulkInsert(conversations, {
  conflict: {
    target: [conversations.key, conversations.workspaceId],
    set: MERGED,
    where: sql`${[at, timed, customerKey, customerId, agentId, conversationId]} is distinct from ${Object.values(MERGED)}`,
  },
});
