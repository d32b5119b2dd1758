import { and, desc, eq, gt, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { byKey, plannedAfresh, storeOf } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { approversShort, lacksApprovers, mayApprove, unstaffedGroups } from "@/lib/domain/approvers";
import type { Key } from "@/lib/domain/envelope";
import { moneyOf } from "@/lib/domain/money";
import { shownId } from "@/lib/domain/shown-id";
import { clipped } from "@/lib/domain/words";
import { approverOf } from "@/lib/server/core/gate/people";
import { parseEnvelope } from "@/lib/server/core/log/fields";
import { type ActionRow, type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import { authorize, type Caller, can, type Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import type { Money, State } from "@/sdk/src/contract";
import { approversOf } from "../access/approvers";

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
  consequence: row.consequence === null ? `A call of ${row.tool}` : clipped(row.consequence, 160),
  amount: moneyOf(row.amountMinor, row.currency),
  state: row.state,
  at: row.at.toISOString(),
});

/** The inbox shows this many, the most urgent first. */
export const INBOX_LIMIT = 2500;

async function waitingActions(caller: Caller): Promise<LoadedAction[]> {
  authorize(caller, "log:read");
  const rows = await storeOf(caller.workspace)
    .select({ key })
    .from(actions)
    .where(and(eq(state, "awaiting_approval"), eq(actions.gated, true), gt(actions.dueAt, sql`now()`)))
    .orderBy(actions.dueAt, actions.firstSeq)
    .limit(INBOX_LIMIT);
  const keys = rows.map((row) => row.key);
  return loadActions(caller, keys, { details: false });
}

/** All that wait, and those among them to which this caller can still say yes. */
export async function waitingRequests(caller: Caller): Promise<{ all: Brief[]; mine: Brief[] }> {
  const approver = caller.kind === "person" && can(caller, "approvals:decide") ? approverOf(caller) : undefined;
  const now = currentTime();
  const waiting = (await waitingActions(caller)).map(({ row, action }) => ({
    // With no entry in the catalogue, an amount is only the agent's word. The card says so, and a row cannot.
    brief: toBrief({ ...row, amountMinor: row.kind === null ? null : row.amountMinor, at: row.dueAt ?? row.at }),
    isMine: approver !== undefined && mayApprove(action, approver, now),
  }));
  return {
    all: waiting.map(({ brief }) => brief),
    mine: waiting.flatMap(({ brief, isMine }) => (isMine ? brief : [])),
  };
}

/** The groups that a request waits for, in which nobody can approve it. */
export async function groupsWithNobody(workspace: Workspace, action: Action): Promise<string[]> {
  if (action.state !== "awaiting_approval" || action.permission.groups.length === 0) return [];
  return unstaffedGroups(action, await approversOf(workspace), currentTime());
}

/** How many people an admin must still make approvers, before a request can get all of its approvals. */
export async function approversLacking(workspace: Workspace, action: Action): Promise<number> {
  return action.state === "awaiting_approval" ? approversShort(action, await approversOf(workspace), currentTime()) : 0;
}

/** How many requests wait for approvers that the workspace does not have. */
export async function countUnstaffed(caller: Caller): Promise<number> {
  const [waiting, approvers] = await Promise.all([waitingActions(caller), approversOf(caller.workspace)]);
  return waiting.filter(({ action }) => lacksApprovers(action, approvers, currentTime())).length;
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

/** The requests, and the unused approvals, whose time ran out. The latest to be proposed come first. */
export async function expiredRequests(caller: Caller): Promise<Brief[]> {
  authorize(caller, "log:read");
  const rows = await plannedAfresh(caller.workspace)
    .select(BRIEF_COLUMNS)
    .from(actions)
    .where(and(eq(state, "expired"), eq(actions.gated, true)))
    .orderBy(desc(at), desc(actions.firstSeq))
    .limit(MOST_DECIDED);
  return rows.map(toBrief);
}
