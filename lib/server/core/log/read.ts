import { type Sql, sql } from "@/db/client";
import type { actions, traces } from "@/db/schema/read";
import type { Action } from "@/lib/domain/action";
import type { Detail, Envelope, Key, LoggedEvent } from "@/lib/domain/envelope";
import { foldAction, type TraceContext } from "@/lib/domain/fold";
import { compareEvents } from "@/lib/domain/order";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";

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
  envelope: JSON.parse(envelope) as Envelope,
  detail: body === null ? null : (JSON.parse(body) as Detail),
});

export function contextOf(trace: Partial<TraceRow> | undefined): TraceContext | undefined {
  if (!trace) return undefined;
  const { conversationKey, agentId, agentVersion, model } = trace;
  const agent = { id: agentId ?? undefined, version: agentVersion ?? undefined, model: model ?? undefined };
  return { conversationKey: conversationKey ?? undefined, agent: agentId || model ? agent : undefined };
}

/**
 * A column that holds all events of the action `a` as JSON text. Lists leave the details out.
 * `+ 0` keeps the planner off the workspace's own index, which looks as good while statistics are young.
 */
export const eventsColumn = (tx: Sql, withDetails: boolean, before = Number.MAX_SAFE_INTEGER) => tx`(
  select '[' || string_agg('{"envelope":' || e.envelope || ',"detail":' || ${
    withDetails
      ? tx`coalesce((select body from details d where d.workspace_id = e.workspace_id and d.seq = e.seq), 'null')`
      : tx`'null'`
  } || '}', ',') || ']'
  from events e where e.action_key = a.key and e.workspace_id + 0 = a.workspace_id and e.seq + 0 < ${before}::bigint
) as events`;

interface Stored extends ActionRow {
  events: string;
  traceId: string | null;
  conversationId: string | null;
  traceConversationKey: Key | null;
  traceAgentId: string | null;
  traceAgentVersion: string | null;
  traceModel: string | null;
}

/** The actions that exist among `keys`, in that order, each folded from its events. */
export async function loadActions(
  caller: Caller,
  keys: readonly Key[],
  { details = true } = {},
): Promise<LoadedAction[]> {
  authorize(caller, "gate:watch");
  if (keys.length === 0) return [];
  const pool = sql();
  const rows = await pool<Stored[]>`
    select a.*, ${eventsColumn(pool, details)}, t.trace_id, c.conversation_id,
      t.conversation_key as trace_conversation_key, t.agent_id as trace_agent_id,
      t.agent_version as trace_agent_version, t.model as trace_model
    from unnest(${keys}::text[]) with ordinality as wanted (key, place)
    join lateral (select * from actions where key = wanted.key and workspace_id + 0 = ${caller.workspace.id} limit 1) a on true
    left join lateral (select * from traces where key = a.trace_key limit 1) t on true
    left join lateral (select * from conversations where key = a.conversation_key limit 1) c on true
    order by place`;
  return rows.map((stored) => {
    const {
      events: json,
      traceId,
      conversationId,
      traceConversationKey,
      traceAgentId,
      traceAgentVersion,
      traceModel,
      ...row
    } = stored;
    const events = (JSON.parse(json) as LoggedEvent[]).sort((a, b) => compareEvents(a.envelope, b.envelope));
    const trace = {
      conversationKey: traceConversationKey,
      agentId: traceAgentId,
      agentVersion: traceAgentVersion,
      model: traceModel,
    };
    const action = foldAction(
      events.map(({ envelope }) => envelope),
      contextOf(trace),
    );
    return { action, row, events, traceId, conversationId };
  });
}

/**
 * To join to the event `e` its row of `details` or `evidence`. In a plain join on a stretch of the log that is newer
 * than the statistics, the planner expects one row, and compares every event with every detail.
 */
export const layerOf = (tx: Sql, table: "details" | "evidence") =>
  tx`lateral (select * from ${tx(table)} where workspace_id = e.workspace_id and seq = e.seq offset 0)`;

/** The next `limit` events after `seq`, for whatever follows the log by cursor. Start from -1. */
export async function eventsAfter(
  workspace: Workspace,
  seq: number,
  limit: number,
  tx: Sql = sql(),
): Promise<LoggedEvent[]> {
  const rows = await tx<{ envelope: string; body: string | null }[]>`
    select e.envelope, d.body from events e
    left join ${layerOf(tx, "details")} d on true
    where e.workspace_id = ${workspace.id} and e.seq > ${seq} and e.seq <= ${seq + limit} order by e.seq`;
  return rows.map(toLoggedEvent);
}
