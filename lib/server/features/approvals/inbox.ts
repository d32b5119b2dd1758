import { sql } from "@/db/client";
import type { Envelope, Key } from "@/lib/domain/envelope";
import { moneyOf } from "@/lib/domain/money";
import { shownId } from "@/lib/domain/shown-id";
import type { ActionRow } from "@/lib/server/core/log/read";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { Money, State } from "@/sdk/src/contract";

/** An action in one line. */
export interface Brief {
  id: string;
  consequence: string;
  amount: Money | null;
  state: State;
  /** Its deadline in the inbox, and elsewhere when it was proposed or decided. */
  at: string;
}

export type BriefRow = Pick<
  ActionRow,
  "key" | "actionId" | "consequence" | "tool" | "amountMinor" | "currency" | "state" | "at"
>;

export const toBrief = (row: BriefRow): Brief => ({
  id: shownId(row.actionId, row.key),
  consequence: row.consequence ?? `A call of ${row.tool}`,
  amount: moneyOf(row.amountMinor, row.currency),
  state: row.state,
  at: row.at.toISOString(),
});

/** The inbox shows this many, the most urgent first. */
export const INBOX_LIMIT = 2500;

export async function waitingRequests(caller: Caller): Promise<Brief[]> {
  authorize(caller, "log:read");
  const rows = await sql()<BriefRow[]>`
    select key, action_id, left(consequence, 160) as consequence, tool, amount_minor, currency, state, due_at as at
    from actions where workspace_id = ${caller.workspace.id} and state = 'awaiting_approval' and gated and due_at > now()
    order by due_at, first_seq limit ${INBOX_LIMIT}`;
  return rows.map(toBrief);
}

/** The actions that people decided last, newest first. */
export async function decidedRequests(caller: Caller): Promise<Brief[]> {
  authorize(caller, "log:read");
  const rows = await sql()<(BriefRow & { envelope: string })[]>`
    select a.key, a.action_id, a.consequence, a.tool, a.amount_minor, a.currency, a.state, decision.envelope
    from unnest(array['approval.granted', 'approval.denied']) as wanted (type),
    lateral (
      select seq, action_key, envelope from events
      where workspace_id = ${caller.workspace.id} and source = 'person' and event_type = wanted.type order by seq desc limit 100
    ) decision
    join actions a on a.key = decision.action_key
    order by decision.seq desc limit 100`;
  const latest = new Map<Key, Brief>();
  for (const row of rows) {
    const at = new Date((JSON.parse(row.envelope) as Envelope).recorded_at);
    if (!latest.has(row.key)) latest.set(row.key, toBrief({ ...row, at }));
  }
  return [...latest.values()];
}
