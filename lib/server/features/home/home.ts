import { and, count, eq, gt, isNull, min, type SQL, sql } from "drizzle-orm";
import { compiled, type Given, onlyRow, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actionCounts, actions, conversations } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import type { Concern } from "@/lib/domain/concerns";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { countUnstaffed } from "../approvals/inbox";
import { toolCoverage } from "../coverage/coverage";
import { isFinanceCase } from "../findings/filter";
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
  const [{ approvals, nextDeadline }, open, queue, coverage, changes] = await Promise.all([
    readRequests(store, {}).then(onlyRow),
    readOpenFindings(store, { userId: caller.id }).then(onlyRow),
    can(caller, "traces:review") ? reviewQueue(caller) : [],
    toolCoverage(caller),
    can(caller, "changes:confirm") ? changesAwaiting(caller) : [],
  ]);
  const counts = {
    ...open,
    approvals,
    changes: changes.length,
    review: queue.length,
    uncatalogued: coverage.filter(({ entry }) => !entry).length,
    unstaffed: approvals > 0 && can(caller, "workspace:manage") ? await countUnstaffed(caller) : 0,
  };
  return { counts, nextDeadline };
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
