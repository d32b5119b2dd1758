import { isDeepStrictEqual } from "node:util";
import { sql } from "drizzle-orm";
import { bulkInsert } from "@/db/bulk";
import { excluded } from "@/db/queries";
import { actionCounts, actions } from "@/db/schema/read";
import type { Store } from "@/db/store";
import { type Action, referencesOf, standingEffects, totalOf } from "@/lib/domain/action";
import { DAY_MS } from "@/lib/domain/durations";
import { type Detail, proposalIn } from "@/lib/domain/envelope";
import type { Finding } from "@/lib/domain/findings";
import { dueAt } from "@/lib/domain/gate/next";
import { requestColumns } from "@/lib/domain/oversight/request";
import { traitsOf } from "@/lib/domain/traits";
import type { Workspace } from "@/lib/server/platform/caller";
import { countedAt } from "../limits/counted";
import type { ActionRow } from "../log/read";
import type { ActionChange } from "./projection";
import type { Entry } from "./working-set";

const dateOf = (time: string | undefined): Date | null => (time === undefined ? null : new Date(time));

type Readable = "action_id" | "customer_id" | "tenant_id" | "target" | "consequence";

export function toActionRow(
  workspace: Workspace,
  entry: Pick<Entry, "row" | "events">,
  action: Action,
  findings: Finding[],
): ActionRow {
  const { row, events } = entry;
  // What the gate rendered outranks what was reported before it.
  const proposal = action.gated ? proposalIn(events)?.detail : undefined;
  function readable(field: keyof Detail & Readable, stored: string | null | undefined): string | null {
    return proposal?.[field] ?? stored ?? events.find(({ detail }) => detail?.[field])?.detail?.[field] ?? null;
  }
  const standing = standingEffects(action);
  const paid = totalOf(standing);
  const references = referencesOf(action);
  return {
    workspaceId: workspace.id,
    key: action.key,
    firstSeq: action.firstSeq,
    lastSeq: action.lastSeq,
    at: new Date(action.at),
    timed: action.timed,
    gated: action.gated,
    state: action.state,
    denied: action.denial !== undefined,
    traceKey: action.traceKey ?? null,
    conversationKey: action.conversationKey ?? null,
    tenantKey: action.tenantKey ?? null,
    customerKey: action.customerKey ?? null,
    targetKey: action.targetKey ?? null,
    compensatesKey: action.compensatesKey ?? null,
    tool: action.tool ?? null,
    operation: action.operation ?? null,
    kind: action.kind ?? null,
    reviewMode: action.reviewMode ?? null,
    agentId: action.agent?.id ?? null,
    agentVersion: action.agent?.version ?? null,
    amountMinor: action.amount?.minor ?? null,
    currency: action.amount?.currency ?? null,
    attempts: action.attempts.length,
    unknownAttempts: action.attempts.filter((attempt) => attempt.wasUnknown).length,
    refusals: action.refusals,
    hasIdempotencyKey: action.attempts.some((attempt) => attempt.idempotencyDigest !== undefined),
    refs: references.length > 0 ? references : null,
    standingEffects: standing.length,
    paidMinor: paid?.minor ?? null,
    paidCurrency: paid?.currency ?? null,
    effectAt: dateOf(standing[0]?.at),
    countedAt: countedAt(action),
    dueAt: dateOf(dueAt(action)),
    findingKinds: findings.length > 0 ? findings.map(({ kind }) => kind) : null,
    traits: traitsOf(action, findings),
    ...requestColumns(action, events),
    actionId: readable("action_id", row?.actionId),
    customerId: readable("customer_id", row?.customerId),
    tenantId: readable("tenant_id", row?.tenantId),
    target: readable("target", row?.target),
    consequence: readable("consequence", row?.consequence),
  };
}

const insertActions = bulkInsert(actions);
const updateActions = bulkInsert(actions, { conflict: { target: [actions.key, actions.workspaceId] } });

export const writeActions = (store: Store, changes: readonly ActionChange[]): Promise<unknown> =>
  Promise.all([
    insertActions(
      store,
      changes.flatMap(({ before, after }) => (before ? [] : after)),
    ),
    updateActions(
      store,
      changes.flatMap(({ before, after }) =>
        before && (before.lastSeq !== after.lastSeq || !isDeepStrictEqual(before, after)) ? after : [],
      ),
    ),
  ]);

type CountRow = typeof actionCounts.$inferSelect;

const currencyOf = (row: ActionRow): string => row.paidCurrency ?? row.currency ?? "";

const MEASURES = {
  actions: () => 1,
  attempts: (row) => row.attempts,
  unknownAttempts: (row) => row.unknownAttempts,
  retries: (row) => Math.max(0, row.attempts - 1),
  withIdempotencyKey: (row) => Number(row.hasIdempotencyKey),
  withReference: (row) => Number(row.refs !== null),
  withCustomer: (row) => Number(row.customerKey !== null),
  askedMinor: (row) => (row.currency === currencyOf(row) ? (row.amountMinor ?? 0) : 0),
  paidMinor: (row) => row.paidMinor ?? 0,
} satisfies Partial<Record<keyof CountRow, (row: ActionRow) => number>>;
type Measure = keyof typeof MEASURES;
const MEASURE_NAMES = Object.keys(MEASURES) as Measure[];
const NO_MEASURES = Object.fromEntries(MEASURE_NAMES.map((name) => [name, 0])) as Record<Measure, number>;

/** What to add to `action_counts`: each changed action leaves its old group and joins its new one. */
export function countChanges(changes: readonly ActionChange[]): CountRow[] {
  const groups = new Map<string, CountRow>();
  function count(row: ActionRow, sign: number): void {
    const { workspaceId, tool, operation, kind, agentId, agentVersion, state, gated, traits, at } = row;
    const [dayNumber, currency] = [Math.floor(at.getTime() / DAY_MS), currencyOf(row)];
    const name = [dayNumber, tool, operation, kind, agentId, agentVersion, state, gated, traits, currency].join("\n");
    const group = groups.get(name) ?? {
      workspaceId,
      day: at.toISOString().slice(0, 10),
      tool: tool ?? "",
      operation: operation ?? "",
      kind: kind ?? "",
      agentId: agentId ?? "",
      agentVersion: agentVersion ?? "",
      state,
      gated,
      traits,
      currency,
      ...NO_MEASURES,
    };
    groups.set(name, group);
    for (const measure of MEASURE_NAMES) group[measure] += sign * MEASURES[measure](row);
  }
  for (const { before, after } of changes) {
    if (before) count(before, -1);
    count(after, 1);
  }
  return [...groups.values()].filter((group) => MEASURE_NAMES.some((measure) => group[measure] !== 0));
}

const { workspaceId, day, tool, operation, kind, agentId, agentVersion, state, gated, traits, currency } = actionCounts;

export const addCounts = bulkInsert(actionCounts, {
  conflict: {
    target: [workspaceId, day, tool, operation, kind, agentId, agentVersion, state, gated, traits, currency],
    set: Object.fromEntries(
      MEASURE_NAMES.map((name) => [name, sql`${actionCounts[name]} + ${excluded(actionCounts[name])}`]),
    ),
  },
});
