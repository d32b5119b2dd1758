import type { ReactNode } from "react";
import { EmptyState } from "@/components/ui/empty-state";
import { Pager } from "@/components/ui/pager";
import { Tabs } from "@/components/ui/tabs";
import { OUTCOME_MEANINGS, PART_LABELS } from "@/lib/domain/matching/labels";
import { SIDE_OUTCOMES } from "@/lib/domain/matching/model";
import type { Span } from "@/lib/domain/zones";
import type { LinePage } from "@/lib/server/features/finance/lines";
import type { LineView, Run } from "@/lib/server/features/finance/runs";
import { LineTable } from "./line-table";
import { financeLinks } from "./links";
import { Suggestions } from "./suggestions";

const SUGGESTED = "Nothing in these rows names an action. Tick each pair that is one and the same refund.";

export interface RunView {
  view: LineView;
  count: number;
}

/** A run's tabs: what needs a person first, and refunds that have nothing to do with agents last. */
export function viewsOf({ summary }: Run): RunView[] {
  const counted = (view: LineView): RunView => {
    if (view === "suggested") return { view, count: summary.suggested };
    if (view === "only_in_log") return { view, count: summary.counts[view] };
    return { view, count: summary.control.reduce((sum, { part, rows }) => sum + (part === view ? rows : 0), 0) };
  };
  const ordered: LineView[] = [
    "suggested",
    "duplicate",
    "amount_differs",
    "only_in_log",
    "matched",
    "only_at_provider",
  ];
  return [...ordered, ...SIDE_OUTCOMES].map(counted).filter(({ count }) => count > 0);
}

interface RunLinesProps {
  run: Run;
  view?: LineView;
  page?: LinePage;
  after?: number;
  period: Span;
  canWork: boolean;
}

export function RunLines({ run, view, page, after, period, canWork }: RunLinesProps): ReactNode {
  if (!view || !page) {
    return <EmptyState title="No refunds in this period" description="Neither the statement nor the log has any." />;
  }
  const tabs = viewsOf(run).map((one) => ({
    href: financeLinks.run(run.id, { show: one.view }),
    label: one.view === "suggested" ? "To confirm" : PART_LABELS[one.view],
    count: one.count,
    current: one.view === view,
  }));
  const whyNot =
    (!canWork && "Only finance confirms pairs.") ||
    (run.takenBackSeq !== null && "The run was taken back.") ||
    (run.draft ? "Apply the run to confirm pairs." : undefined);
  return (
    <div id="lines">
      <Tabs label="Outcomes" tabs={tabs} />
      <p className="-mt-2 mb-3 text-sm text-muted">{view === "suggested" ? SUGGESTED : OUTCOME_MEANINGS[view]}</p>
      {view === "suggested" ? (
        <Suggestions runId={run.id} lines={page.lines} summary={run.summary} period={period} whyNot={whyNot} />
      ) : (
        <LineTable runId={run.id} lines={page.lines} canPair={!whyNot} />
      )}
      <Pager
        cursor={after}
        nextCursor={page.next}
        labels={["First page", "Next page"]}
        hrefOf={(next) => `${financeLinks.run(run.id, { show: view, after: next })}#lines`}
      />
    </div>
  );
}
