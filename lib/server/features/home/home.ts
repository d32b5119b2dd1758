import { sql } from "@/db/client";
import type { Concern } from "@/lib/domain/concerns";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { toolCoverage } from "../catalogue/coverage";
import { pausedAs } from "../catalogue/entries";
import { isFinanceCase, matchingFindings } from "../findings/filter";
import { reviewQueue } from "../review/queue";
import { changesAwaiting } from "../two-person/decide";

export interface Concerns {
  counts: Record<Concern, number>;
  /** When the most urgent waiting request expires. */
  nextDeadline: Date | null;
}

type FindingCounts = Pick<Concerns["counts"], "unknown" | "finance" | "mine" | "receipts" | "forgotten" | "unowned">;

/** How much is waiting for someone, of each kind. */
export async function readConcerns(caller: Caller): Promise<Concerns> {
  authorize(caller, "log:read");
  const db = sql();
  const [[{ approvals, nextDeadline }], [findings], queue, coverage, settings, changes] = await Promise.all([
    db<[{ approvals: number; nextDeadline: Date | null }]>`
      select count(*) as approvals, min(due_at) as next_deadline from actions
      where workspace_id = ${caller.workspace.id} and state = 'awaiting_approval' and gated and due_at > now()`,
    db<[FindingCounts]>`
      select count(*) filter (where f.kind = 'unresolved_unknown') as unknown,
        count(*) filter (where f.kind = 'unbacked_receipt') as receipts,
        count(*) filter (where f.kind = 'approved_not_run') as forgotten,
        count(*) filter (where ${isFinanceCase()}) as finance,
        count(*) filter (where f.owner_id = ${caller.id}) as mine,
        count(*) filter (where f.owner_id is null) as unowned
      ${matchingFindings(caller, { status: "open" })}`,
    can(caller, "traces:review") ? reviewQueue(caller) : [],
    toolCoverage(caller),
    settingsOf(caller.workspace),
    can(caller, "changes:confirm") ? changesAwaiting(caller) : [],
  ]);
  const counts = {
    ...findings,
    approvals,
    changes: changes.length,
    review: queue.length,
    uncatalogued: coverage.filter(({ entry }) => !entry).length,
    paused: settings.catalogue.entries.filter((entry) => pausedAs(settings, entry)).length,
  };
  return { counts, nextDeadline };
}

export async function hasRecords(caller: Caller): Promise<boolean> {
  authorize(caller, "log:read");
  const { id } = caller.workspace;
  const [{ any }] = await sql()<[{ any: boolean }]>`
    select exists (select from action_counts where workspace_id = ${id})
      or (select at from conversations where workspace_id = ${id} order by at limit 1) is not null as any`;
  return any;
}
