import { type Sql, sql } from "@/db/client";
import type { Detail, Envelope, StaffEventType } from "@/lib/domain/envelope";
import { REMOVAL_TYPES, type Removal, removalOf } from "@/lib/log/removals";
import type { Workspace } from "@/lib/server/platform/caller";

/** Holds, retention periods and requests are read from the log itself, so that no one can change them unseen. */
export async function staffEnvelopes<Type extends StaffEventType>(
  workspace: Workspace,
  types: readonly Type[],
  db: Sql = sql(),
  from = 0,
): Promise<Envelope<Type>[]> {
  const rows = await db<{ envelope: string }[]>`
    select envelope from events
    where workspace_id = ${workspace.id} and source = 'person' and event_type = any(${types}::text[]) and seq + 0 >= ${from}
    order by seq + 0`;
  return rows.flatMap(({ envelope }) => {
    try {
      return (JSON.parse(envelope) as Envelope<Type> | null) ?? [];
    } catch {
      // Only tampering spoils an envelope. The verifier reads these too, and must get far enough to name it.
      return [];
    }
  });
}

/** A removal covers only earlier events, so whoever reads from a later one needs none before it. */
export async function removalsIn(workspace: Workspace, from = 0): Promise<Removal[]> {
  return (await staffEnvelopes(workspace, REMOVAL_TYPES, sql(), from)).flatMap((envelope) => removalOf(envelope) ?? []);
}

/** The detail that these events still have, by seq. */
export async function detailsOf(
  workspace: Workspace,
  events: readonly { seq: number }[],
): Promise<Map<number, Detail>> {
  if (events.length === 0) return new Map();
  const rows = await sql()<{ seq: number; body: string }[]>`
    select seq, body from details
    where workspace_id = ${workspace.id} and seq = any(${events.map(({ seq }) => seq)}::bigint[])`;
  return new Map(rows.map(({ seq, body }) => [seq, JSON.parse(body) as Detail]));
}
