import { CircleCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ReleaseCallout } from "@/components/agents/callout";
import { PerformanceView } from "@/components/agents/performance-view";
import { ConcernList } from "@/components/home/concern-list";
import { FirstSteps } from "@/components/home/first-steps";
import { LinkRow, LinkRows } from "@/components/home/link-row";
import { SampleTour } from "@/components/home/sample-tour";
import { WorkList } from "@/components/home/work-list";
import { EmptyState } from "@/components/ui/empty-state";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { Link } from "@/components/ui/link";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { Money } from "@/components/ui/money";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { sortConcerns } from "@/lib/domain/concerns";
import { plural } from "@/lib/domain/words";
import { withQuery } from "@/lib/links";
import { listCallouts } from "@/lib/server/features/agents/agents";
import { performanceQuery, readPerformance } from "@/lib/server/features/agents/performance";
import { listVerdicts } from "@/lib/server/features/agents/verdicts";
import { moneyAtRisk } from "@/lib/server/features/findings/list";
import { hasRecords, readConcerns, worstWork } from "@/lib/server/features/home/home";
import { can } from "@/lib/server/platform/caller";
import { type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Home" };

export default async function HomePage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  if (!(await hasRecords(caller)))
    return <FirstSteps isAdmin={can(caller, "workspace:manage")} workspace={caller.workspace.name} />;
  const { filter, problems } = readList(performanceQuery, await searchParams);
  const verdicts = await listVerdicts(caller);
  const [concerns, atRisk, work, callouts, performance] = await Promise.all([
    readConcerns(caller),
    moneyAtRisk(caller),
    worstWork(caller),
    listCallouts(caller, verdicts),
    readPerformance(caller, filter),
  ]);
  const { own, others } = sortConcerns(concerns.counts, caller.holds);

  return (
    <>
      <PageHeader title="What needs you now">
        <LiveRefresh everyMs={5000} />
      </PageHeader>
      {caller.workspace.sample && <SampleTour />}
      <IgnoredFilters problems={problems} />
      {callouts.map((callout) => (
        <ReleaseCallout key={callout.verdict.findingId} callout={callout} caller={caller} />
      ))}
      <div className="grid items-start gap-x-6 xl:grid-cols-[minmax(20rem,1fr)_minmax(0,2.2fr)]">
        <div className="grid min-w-0 items-start gap-x-6 md:max-xl:grid-cols-2 [&>section]:mb-6">
          <Section title="For you" description="The most urgent first">
            {own.length > 0 ? (
              <ConcernList shown={own} concerns={concerns} own />
            ) : (
              <EmptyState
                icon={CircleCheck}
                title="Nothing waits for you"
                description="Whatever falls to your role will appear here."
              />
            )}
          </Section>
          {work.length > 0 && (
            <Section
              title="Most harmful findings"
              aside={
                <Link href="/findings" prefetch={false} className="link">
                  All findings
                </Link>
              }
            >
              <WorkList items={work} />
            </Section>
          )}
          <Section title="Money at risk">
            {atRisk.length === 0 ? (
              <p className="card px-3 py-2 text-sm text-muted">None. No open finding puts money in doubt.</p>
            ) : (
              <LinkRows>
                {atRisk.map(({ actions, ...sum }) => (
                  <LinkRow
                    key={sum.currency}
                    href={withQuery("/findings", { at_risk: true, currency: sum.currency })}
                    aside={`${sum.currency}, in ${plural(actions, "action")}`}
                  >
                    <Money amount={sum} className="text-lg font-semibold" />
                  </LinkRow>
                ))}
              </LinkRows>
            )}
          </Section>
          {others.length > 0 && (
            <Section title="For others">
              <ConcernList shown={others} concerns={concerns} />
            </Section>
          )}
        </div>
        <PerformanceView
          title="How the agents are doing"
          performance={performance}
          worse={verdicts}
          path="/"
          query={filter}
        />
      </div>
    </>
  );
}
