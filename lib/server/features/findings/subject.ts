import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import type { Key } from "@/lib/domain/envelope";
import { moneyOf } from "@/lib/domain/money";
import { shownId } from "@/lib/domain/shown-id";
import { toolName } from "@/lib/domain/words";
import type { Money, State } from "@/sdk/src/contract";

/** An action in one line, as findings, questions and reviews name it. */
export interface Subject {
  actionId: string;
  traceId: string;
  conversationId: string | null;
  tool: string | null;
  operation: string | null;
  /** Its consequence, or its tool when it has none. */
  label: string;
  state: State;
  /** Null when the time was not recorded. */
  at: string | null;
  amount: Money | null;
  release: string;
  customerId: string | null;
  attempts: number;
  unknownAttempts: number;
  references: string[];
}

export interface SubjectRow
  extends Pick<Subject, "tool" | "operation" | "state" | "release" | "attempts" | "unknownAttempts"> {
  actionKey: Key;
  actionId: string | null;
  traceKey: Key | null;
  traceId: string | null;
  conversationKey: Key | null;
  conversationId: string | null;
  customerKey: Key | null;
  customerId: string | null;
  consequence: string | null;
  actionAt: Date;
  timed: boolean;
  actionMinor: number | null;
  actionCurrency: string | null;
  refs: string[] | null;
}

/** The agent and its version, of a row `a` of `actions` or `action_counts`. */
export const releaseSql = (): Fragment =>
  sql()`coalesce(nullif(trim(concat(a.agent_id, ' ', a.agent_version)), ''), 'Not sent')`;

/** The same name as `toolName` gives. */
export const toolNameSql = (): Fragment => sql()`concat_ws('.', nullif(a.tool, ''), nullif(a.operation, ''))`;

/** The columns of a `SubjectRow`, from a row `a` of `actions`. */
export const subjectColumns = (): Fragment => sql()`
  a.key as action_key, a.action_id, a.trace_key, a.conversation_key, a.customer_key, a.customer_id, a.tool,
  a.operation, a.consequence, a.state, a.at as action_at, a.timed, a.amount_minor as action_minor,
  a.currency as action_currency, a.attempts, a.unknown_attempts, a.refs, ${releaseSql()} as release,
  (select trace_id from traces where workspace_id = a.workspace_id and key = a.trace_key),
  (select conversation_id from conversations where workspace_id = a.workspace_id and key = a.conversation_key)`;

export function toSubject(row: SubjectRow): Subject {
  const actionId = shownId(row.actionId, row.actionKey);
  return {
    actionId,
    traceId: shownId(row.traceId, row.traceKey) ?? actionId,
    conversationId: shownId(row.conversationId, row.conversationKey),
    tool: row.tool,
    operation: row.operation,
    label: row.consequence ?? toolName(row),
    state: row.state,
    at: row.timed ? row.actionAt.toISOString() : null,
    amount: moneyOf(row.actionMinor, row.actionCurrency),
    release: row.release,
    customerId: shownId(row.customerId, row.customerKey),
    attempts: row.attempts,
    unknownAttempts: row.unknownAttempts,
    references: row.refs ?? [],
  };
}

export async function subjectsByKey(workspaceId: number, keys: Key[]): Promise<Map<Key, Subject>> {
  if (keys.length === 0) return new Map();
  const rows = await sql()<SubjectRow[]>`
    select ${subjectColumns()} from actions a where a.workspace_id = ${workspaceId} and a.key = any(${keys})`;
  return new Map(rows.map((row) => [row.actionKey, toSubject(row)]));
}
