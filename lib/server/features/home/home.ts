import { and, count, desc, eq, gt, isNull, min, ne, type SQL, sql } from "drizzle-orm";
import { compiled, type Given, onlyRow, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actionCounts, actions, conversations } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import type { Concern } from "@/lib/domain/concerns";
import { aliasOf } from "@/lib/domain/envelope";
import { HARM_TIERS } from "@/lib/domain/harm";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { FINDING_KINDS, LIMITS } from "@/sdk/src/contract";
import { countUnstaffed } from "../approvals/inbox";
import { toolCoverage } from "../coverage/coverage";
import { isFinanceCase } from "../findings/filter";
import { type FindingView, listFindings } from "../findings/list";
import { countIncidents } from "../incidents/incident";
import { reviewQueue } from "../review/queue";
import { changesAwaiting } from "../two-person/decide";
import { awaitsApproval } from "./pulse";

export interface Concerns {
  counts: Record<Concern, number>;
  /** When the most urgent waiting request expires. */
  nextDeadline: Date | null;
}

const readRequests = compiled(() =>
  query
    .select({ approvals: count(), nextDeadline: min(actions.dueAt) })
    .from(actions)
    .where(and(awaitsApproval, gt(actions.dueAt, sql`now()`))),
);

const readOpenFindings = compiled((given: Given<{ userId: string }>) => {
  const where = (condition: SQL) => sql`count(*) filter (where ${condition})`.mapWith(Number);
  return query
    .select({
      unknown: where(eq(findings.kind, "unresolved_unknown")),
      receipts: where(eq(findings.kind, "unbacked_receipt")),
      forgotten: where(eq(findings.kind, "approved_not_run")),
      finance: where(isFinanceCase),
      mine: where(eq(findings.ownerId, given.userId)),
      unowned: where(isNull(findings.ownerId)),
    })
    .from(findings)
    .where(eq(findings.status, "open"));
});

/** How much is waiting for someone, of each kind. */
export async function readConcerns(caller: Caller): Promise<Concerns> {
  authorize(caller, "log:read");
  const store = storeOf(caller.workspace);
  const [{ approvals, nextDeadline }, open, queue, coverage, changes, incidents] = await Promise.all([
    readRequests(store, {}).then(onlyRow),
    readOpenFindings(store, { userId: caller.id }).then(onlyRow),
    can(caller, "traces:review") ? reviewQueue(caller) : [],
    toolCoverage(caller),
    can(caller, "changes:confirm") ? changesAwaiting(caller) : [],
    countIncidents(caller),
  ]);
  const counts = {
    ...open,
    approvals,
    incidents: incidents.open,
    changes: changes.length,
    review: queue.length,
    uncatalogued: coverage.filter(({ entry }) => !entry).length,
    unstaffed: approvals > 0 && can(caller, "workspace:manage") ? await countUnstaffed(caller) : 0,
  };
  return { counts, nextDeadline };
}

/** One action's open findings, the worst first. */
export type WorkItem = [FindingView, ...FindingView[]];

const MOST_ITEMS = 5;

const readWorst = compiled(() => {
  const tiers = Object.entries(HARM_TIERS).map(([kind, tier]) => `when '${kind}' then ${tier}`);
  const tier = sql`case ${findings.kind} ${sql.raw(tiers.join(" "))} end`;
  // An action has each kind at most once, so these rows cover enough actions without grouping all that is open.
  return query
    .select({ key: findings.actionKey })
    .from(findings)
    .where(and(eq(findings.status, "open"), ne(findings.kind, "release_regressed")))
    .orderBy(tier, sql`abs(${findings.amountMinor}) desc nulls last`, desc(findings.at), findings.actionKey)
    .limit(MOST_ITEMS * FINDING_KINDS.length);
});

const sizeOf = ({ amount }: FindingView): number => Math.abs(amount?.minor ?? 0);

/** The actions that did the most harm. A worse release is about no one action, and is shown apart. */
export async function worstWork(caller: Caller): Promise<WorkItem[]> {
  authorize(caller, "log:read");
  const rows = await readWorst(storeOf(caller.workspace), {});
  const worst = [...new Set(rows.map(({ key }) => key))].slice(0, MOST_ITEMS);
  if (worst.length === 0) return [];
  const kind = FINDING_KINDS.filter((one) => one !== "release_regressed");
  const action_id = worst.map(aliasOf);
  const { items } = await listFindings(caller, { status: "open", kind, action_id }, { limit: LIMITS.pageSize });
  return worst.flatMap((key) => {
    const [first, ...others] = items
      .filter(({ actionKey }) => actionKey === key)
      .sort(
        (a, b) => HARM_TIERS[a.kind] - HARM_TIERS[b.kind] || sizeOf(b) - sizeOf(a) || a.title.localeCompare(b.title),
      );
    return first ? [[first, ...others] satisfies WorkItem] : [];
  });
}

export async function hasRecords(caller: Caller): Promise<boolean> {
  authorize(caller, "log:read");
  const store = storeOf(caller.workspace);
  const found = await Promise.all([
    store.select({ day: actionCounts.day }).from(actionCounts).limit(1),
    store.select({ at: conversations.at }).from(conversations).orderBy(conversations.at).limit(1),
  ]);
  return found.flat().length > 0;
}
