import { eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { SelectResultFields } from "drizzle-orm/query-builders/select.types";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { actions, conversations } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { moneyOf } from "@/lib/domain/money";
import { type Named, named } from "@/lib/domain/named";
import { shownId } from "@/lib/domain/shown-id";
import { toolName } from "@/lib/domain/words";
import { conversationIdOf, traceIdOf } from "@/lib/server/core/log/read";
import type { FindingKind, Money, State } from "@/sdk/src/contract";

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
  /** What was asked for. */
  amount: Money | null;
  /** The sum of its standing effects. */
  paid: Money | null;
  findings: FindingKind[];
  release: string;
  customerId: string | null;
  customer: Named | null;
  tenantId: string | null;
  attempts: number;
  unknownAttempts: number;
  /** The first `MOST_REFERENCES` of them. */
  references: string[];
}

const MOST_REFERENCES = 100;

/** The agent and its version, of a row of `actions` or of `action_counts`. */
export const releaseOf = ({ agentId, agentVersion }: Record<"agentId" | "agentVersion", SQLWrapper>): SQL<string> =>
  sql`coalesce(nullif(trim(concat(${agentId}, ' ', ${agentVersion})), ''), 'Unnamed agent')`;

const ofItsConversation = (column: typeof conversations.customerKey | typeof conversations.customerId) =>
  query.select({ column }).from(byKey(conversations)).where(eq(conversations.key, actions.conversationKey));

/** An action that names no customer is for that of its conversation. */
export const ITS_CUSTOMER = {
  customerKey: sql<Key | null>`coalesce(${actions.customerKey}, ${ofItsConversation(conversations.customerKey)})`,
  customerId: sql<string | null>`case when ${actions.customerKey} is null
    then ${ofItsConversation(conversations.customerId)} else ${actions.customerId} end`,
};

/** What to select from `actions` for `toSubject`. */
export const SUBJECT = {
  actionKey: actions.key,
  actionId: actions.actionId,
  traceKey: actions.traceKey,
  traceId: traceIdOf(actions.traceKey),
  conversationKey: actions.conversationKey,
  conversationId: conversationIdOf(actions.conversationKey),
  ...ITS_CUSTOMER,
  tenantKey: actions.tenantKey,
  tenantId: actions.tenantId,
  tool: actions.tool,
  operation: actions.operation,
  consequence: actions.consequence,
  state: actions.state,
  actionAt: actions.at,
  timed: actions.timed,
  actionMinor: actions.amountMinor,
  actionCurrency: actions.currency,
  paidMinor: actions.paidMinor,
  paidCurrency: actions.paidCurrency,
  findingKinds: actions.findingKinds,
  attempts: actions.attempts,
  unknownAttempts: actions.unknownAttempts,
  references: sql<string[] | null>`${actions.refs}[:${sql.raw(`${MOST_REFERENCES}`)}]`,
  release: releaseOf(actions),
};

export function toSubject(row: SelectResultFields<typeof SUBJECT>): Subject {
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
    paid: moneyOf(row.paidMinor, row.paidCurrency),
    findings: row.findingKinds ?? [],
    release: row.release,
    customerId: shownId(row.customerId, row.customerKey),
    customer: named(row.customerId, row.customerKey),
    tenantId: shownId(row.tenantId, row.tenantKey),
    attempts: row.attempts,
    unknownAttempts: row.unknownAttempts,
    references: row.references ?? [],
  };
}

const findSubjects = compiled((given: Given<{ keys: Key[] }>) =>
  query.select(SUBJECT).from(byKey(actions)).where(anyOf(actions.key, given.keys)),
);

export async function subjectsByKey(workspaceId: number, keys: Key[]): Promise<Map<Key, Subject>> {
  if (keys.length === 0) return new Map();
  const rows = await findSubjects(storeOf({ id: workspaceId }), { keys });
  return new Map(rows.map((row) => [row.actionKey, toSubject(row)]));
}
