import type { Sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import type { Layer } from "@/lib/log/removals";
import type { Workspace } from "@/lib/server/platform/caller";
import { dropFromSearchIndex } from "../search/index-maintenance";

type Keys = Record<"actionKeys" | "traceKeys" | "conversationKeys", Key[]>;

/** As the write path fills them: from the gate's proposal, or else from the first detail that has the field. */
function refreshActions(tx: Sql, id: number, keys: Key[]): Promise<unknown> {
  const first = (field: string) => tx`
    (array_agg(body ->> ${field}::text order by proposal desc, seq) filter (where body ->> ${field}::text <> ''))[1]`;
  return tx`
    update actions a set (action_id, customer_id, tenant_id, target, consequence) = (
      select ${first("action_id")}, ${first("customer_id")}, ${first("tenant_id")}, ${first("target")}, ${first("consequence")}
      from (
        select e.seq, d.body::json as body, e.event_type = 'action.proposed' and e.source <> 'reported' as proposal
        from events e join details d using (workspace_id, seq) where e.action_key = a.key and e.workspace_id + 0 = ${id}
      ) remaining
    )
    where a.key = any(${keys}::text[]) and a.workspace_id + 0 = ${id}`;
}

/** Whether a remaining event of the trace or conversation `c` still has this field in its detail. */
function stillTold(tx: Sql, id: number, container: "trace_key" | "conversation_key", field: string, also = tx`true`) {
  return tx`exists (
    select from (
      select * from events where ${tx(container)} = c.key and action_key is null
      union all
      select events.* from actions join events on events.action_key = actions.key
      where actions.${tx(container)} = c.key and events.${tx(container)} = c.key
    ) e join details d using (workspace_id, seq)
    where e.workspace_id + 0 = ${id} and d.body::json ->> ${field}::text is not null and ${also}
  )`;
}

/** Leaves the read tables as `rebuild` would make them from the detail that remains. */
async function refreshReadTables(tx: Sql, { id }: Workspace, seqs: readonly number[]): Promise<void> {
  const [{ actionKeys, traceKeys, conversationKeys }] = await tx<[Keys]>`
    select array(select distinct action_key from unnest(array_agg(e.action_key)) action_key where action_key is not null) as action_keys,
      array(select distinct key from unnest(array_agg(e.trace_key)) key where key is not null) as trace_keys,
      array(select distinct key from unnest(array_agg(e.conversation_key) || array_agg(a.conversation_key)) key where key is not null) as conversation_keys
    from events e left join lateral (select conversation_key from actions where key = e.action_key limit 1) a on true
    where e.workspace_id = ${id} and e.seq = any(${seqs}::bigint[])`;
  await refreshActions(tx, id, actionKeys);
  await tx`
    update traces c set trace_id = null
    where key = any(${traceKeys}::text[]) and workspace_id + 0 = ${id} and not ${stillTold(tx, id, "trace_key", "trace_id")}`;
  const ofItsCustomer = tx`strpos(e.envelope, '"customer_key":"' || c.customer_key || '"') > 0`;
  await tx`
    update conversations c set
      conversation_id = case when ${stillTold(tx, id, "conversation_key", "conversation_id")} then conversation_id end,
      customer_id = case when ${stillTold(tx, id, "conversation_key", "customer_id", ofItsCustomer)} or exists (
        select from actions a where a.conversation_key = c.key and a.customer_key || '' = c.customer_key and a.customer_id is not null
      ) then customer_id end
    where key = any(${conversationKeys}::text[]) and workspace_id + 0 = ${id}`;
}

/**
 * Deletes one layer of these events, with all that was derived from it, and says which of them had it.
 * The same transaction must append the event that accounts for it.
 */
export async function forget(tx: Sql, workspace: Workspace, layer: Layer, seqs: readonly number[]): Promise<number[]> {
  const rows = await tx<{ seq: number }[]>`
    delete from ${tx(layer === "detail" ? "details" : "evidence")}
    where workspace_id = ${workspace.id} and seq = any(${seqs}::bigint[]) returning seq`;
  const removed = rows.map(({ seq }) => seq);
  if (layer === "detail" && removed.length > 0) {
    await dropFromSearchIndex(tx, workspace, removed);
    await refreshReadTables(tx, workspace, removed);
  }
  return removed;
}
