import { and, desc, eq, gt, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { moneyOf } from "@/lib/domain/money";
import { shownId } from "@/lib/domain/shown-id";
import { parseEnvelope } from "@/lib/server/core/log/fields";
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

const { key, actionId, consequence, tool, amountMinor, currency, state, at } = actions;

export const BRIEF_COLUMNS = { key, actionId, consequence, tool, amountMinor, currency, state, at };

type BriefRow = Pick<ActionRow, keyof typeof BRIEF_COLUMNS>;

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
  const rows = await storeOf(caller.workspace)
    .select({
      ...BRIEF_COLUMNS,
      consequence: sql<string | null>`left(${consequence}, 160)`,
      at: sql`${actions.dueAt}`.mapWith(at),
    })
    .from(actions)
    .where(and(eq(state, "awaiting_approval"), eq(actions.gated, true), gt(actions.dueAt, sql`now()`)))
    .orderBy(actions.dueAt, actions.firstSeq)
    .limit(INBOX_LIMIT);
  return rows.map(toBrief);
}

const MOST_DECIDED = 100;

/** The actions that people decided last, newest first. */
export async function decidedRequests(caller: Caller): Promise<Brief[]> {
  authorize(caller, "log:read");
  const newest = (type: "approval.granted" | "approval.denied") =>
    query
      .select({ seq: events.seq, actionKey: events.actionKey, envelope: events.envelope })
      .from(events)
      .where(and(sql`${events.source} = 'person'`, eq(events.eventType, type)))
      .orderBy(desc(events.seq))
      .limit(MOST_DECIDED);
  const decisions = newest("approval.granted").unionAll(newest("approval.denied")).as("decisions");
  const rows = await storeOf(caller.workspace)
    .select({ ...BRIEF_COLUMNS, envelope: decisions.envelope })
    .from(decisions)
    .innerJoin(byKey(actions), eq(key, decisions.actionKey))
    .orderBy(desc(decisions.seq))
    .limit(MOST_DECIDED);
  const latest = new Map<Key, Brief>();
  for (const row of rows) {
    const decidedAt = new Date(parseEnvelope(row.envelope).recorded_at);
    if (!latest.has(row.key)) latest.set(row.key, toBrief({ ...row, at: decidedAt }));
  }
  return [...latest.values()];
}
