import { CircleCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { type FindingLine, FindingsTable } from "@/components/findings/findings-table";
import { Filters } from "@/components/lists/filters";
import { ListFrame, ListPager } from "@/components/lists/list-page";
import { SummaryCard } from "@/components/lists/summary";
import { Figure, Figures } from "@/components/lists/totals-strip";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Tabs } from "@/components/ui/tabs";
import { FINDING_STATUSES, FINDING_TITLES } from "@/lib/domain/finding-text";
import { formatMoney } from "@/lib/domain/money";
import { capitalize, clipped, plural } from "@/lib/domain/words";
import { withQuery } from "@/lib/links";
import { staffNames } from "@/lib/server/features/access/roster";
import { findingFacets } from "@/lib/server/features/findings/facets";
import { findingFilterSchema } from "@/lib/server/features/findings/filter";
import { FINDING_SORTS, type FindingView, listFindings, moneyAtRisk } from "@/lib/server/features/findings/list";
import { namesInFilter } from "@/lib/server/features/profiles/subjects";
import { can } from "@/lib/server/platform/caller";
import { type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Findings" };

const EMPTY = {
  open: {
    title: "Nothing is open",
    description: "Findings are raised as events arrive, such as when a refund goes out twice.",
  },
  resolved: { title: "Nothing has been resolved yet", description: "Findings that a person closed are kept here." },
  cleared: {
    title: "Nothing has cleared yet",
    description: "A finding clears by itself when a later fact explains it.",
  },
};

const toLine = (finding: FindingView, names: Map<string, string>): FindingLine => ({
  id: finding.id,
  title: finding.title,
  label: clipped(finding.about, 140),
  release: finding.action.release,
  customer: finding.action.customer,
  conversationId: finding.action.conversationId,
  at: finding.action.at,
  amount: finding.amount,
  status: finding.status,
  outcome: finding.resolution?.outcome,
  owner: names.get(finding.ownerId ?? "") ?? (finding.withFinance ? "With finance" : undefined),
});

export default async function FindingsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const asked = readList(findingFilterSchema, await searchParams, FINDING_SORTS);
  const { status = ["open"], ...narrowing } = asked.filter;
  const view = { ...asked, filter: { ...narrowing, status } };
  const { filter, sort, columns } = view;
  const [page, facets, atRisk, filterNames] = await Promise.all([
    listFindings(caller, filter, view),
    findingFacets(caller, filter),
    status.includes("open") ? moneyAtRisk(caller, filter) : [],
    namesInFilter(caller, filter),
  ]);
  const { status: byStatus, ...options } = facets.options;
  const names = await staffNames(caller.workspace, options.owner?.map(({ value }) => value) ?? []);
  names.set(caller.id, "You");

  return (
    <ListFrame
      list="findings"
      caller={caller}
      view={view}
      description="Where a customer may have been harmed, or a control did not hold."
    >
      <Tabs
        label="Status"
        tabs={FINDING_STATUSES.map((one) => ({
          href: withQuery("/findings", { ...filter, status: one, sort, columns }),
          label: capitalize(one),
          count: byStatus?.find(({ value }) => value === one)?.count ?? 0,
          current: status.includes(one),
        }))}
      />
      <Filters
        facets={{ ...facets, options }}
        names={{ ...filterNames, ...FINDING_TITLES, ...Object.fromEntries(names), me: "Mine", none: "No owner" }}
        kept={["status"]}
      >
        {page.items.length > 0 && (
          <SummaryCard>
            {atRisk.length > 0 && (
              <Figures caption="At risk">
                {atRisk.map((sum) => (
                  <Figure
                    key={sum.currency}
                    figures={[formatMoney(sum)]}
                    label={`in ${plural(sum.actions, "action")}`}
                  />
                ))}
              </Figures>
            )}
          </SummaryCard>
        )}
        <FindingsTable
          lines={page.items.map((finding) => toLine(finding, names))}
          mayClose={can(caller, "findings:work")}
          caption={<p>{plural(facets.total, "finding")}</p>}
        >
          {Object.keys(narrowing).length > 0 ? (
            <EmptyState title="No finding matches these filters">
              <ButtonLink href={withQuery("/findings", { status })}>Clear the filters</ButtonLink>
            </EmptyState>
          ) : (
            <EmptyState icon={CircleCheck} {...EMPTY[status[0] ?? "open"]} />
          )}
        </FindingsTable>
        <ListPager path="/findings" view={view} next={page.next_cursor} />
      </Filters>
    </ListFrame>
  );
}
