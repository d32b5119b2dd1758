import { type Sql, sql } from "@/db/client";
import type { Envelope } from "@/lib/domain/envelope";
import { timeAt } from "@/lib/domain/envelope";
import type { ErasureData } from "@/lib/domain/notifications/notice";
import { seqsOf } from "@/lib/log/ranges";
import type { Workspace } from "@/lib/server/platform/caller";
import { recordOf } from "../privacy/record";
import type { Destination } from "./store";

const actionsOf = (db: Sql, workspaceId: number, seqs: readonly number[]) => db`array(
  select distinct action_key collate "default" from events
  where workspace_id = ${workspaceId} and seq = any(${seqs}::bigint[]) and action_key is not null)`;

/** For an erasure's certificate: every destination, removed or not, that was sent any of these events or their actions. */
export async function destinationsThatReceived(
  tx: Sql,
  workspace: Workspace,
  seqs: readonly number[],
): Promise<{ id: string; name: string; region: string; notified: boolean }[]> {
  return await tx<{ id: string; name: string; region: string; notified: boolean }[]>`
    select id, name, region, removed_at is null as notified from destinations d
    where workspace_id = ${workspace.id} and (
      exists (select from unnest(${seqs}::bigint[]) seq where seq >= d.streamed_from and seq < d.streamed_to)
      or id in (
        select destination_id from deliveries
        where workspace_id = ${workspace.id} and left_at is not null and action_keys && ${actionsOf(tx, workspace.id, seqs)}))
    order by created_at, id`;
}

export interface Owed extends Omit<ErasureData, "messages"> {
  messages: (ErasureData["messages"][number] & { recipient: string | null })[];
}

/** What a destination holds of the erasure that a `data.erased` event records. */
export async function owedBy(destination: Destination, erasure: Envelope): Promise<Owed> {
  const { erasure_id, removed } = recordOf(erasure);
  const sent = await sql()<{ id: string; leftAt: Date; recipient: string | null }[]>`
    select id, left_at, recipient from deliveries
    where destination_id = ${destination.id} and action_keys && ${actionsOf(sql(), destination.workspaceId, seqsOf(removed.detail))}
      and left_at is not null and seq < ${erasure.seq}
    order by left_at, id`;
  const [first, last] = [destination.streamedFrom ?? 0, (destination.streamedTo ?? 0) - 1];
  return {
    erasure_id,
    messages: sent.map(({ id, leftAt, recipient }) => ({ id, sent_at: timeAt(leftAt), recipient })),
    events: removed.detail
      .map(([from, to]): [number, number] => [Math.max(from, first), Math.min(to, last)])
      .filter(([from, to]) => from <= to),
  };
}
