import { CircleCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ConcernList } from "@/components/home/concern-list";
import { FirstSteps } from "@/components/home/first-steps";
import { LinkRow, LinkRows } from "@/components/home/link-row";
import { SampleTour } from "@/components/home/sample-tour";
import { QuestionList } from "@/components/questions/question-list";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { Money } from "@/components/ui/money";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { sortConcerns } from "@/lib/domain/concerns";
import { clipped, plural } from "@/lib/domain/words";
import { links, withQuery } from "@/lib/links";
import { listFindings, moneyAtRisk } from "@/lib/server/features/findings/list";
import { hasRecords, readConcerns } from "@/lib/server/features/home/home";
import { questionTotals } from "@/lib/server/features/questions/answer";
import { can } from "@/lib/server/platform/caller";

export const metadata: Metadata = { title: "Home" };

const LATEST = 6;

export default async function HomePage(): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  if (!(await hasRecords(caller)))
    return <FirstSteps isAdmin={can(caller, "workspace:manage")} workspace={caller.workspace.name} />;
  const [concerns, atRisk, latest, totals] = await Promise.all([
    readConcerns(caller),
    moneyAtRisk(caller),
    listFindings(caller, { status: "open" }, { limit: LATEST }),
    questionTotals(caller),
  ]);
  const { own, others } = sortConcerns(concerns.counts, caller.holds);

  return (
    <div className="max-w-7xl">
      <PageHeader title="What needs you now">
        <LiveRefresh everyMs={5000} />
      </PageHeader>
      {caller.workspace.sample && <SampleTour />}
      <div className="grid items-start gap-x-8 lg:grid-cols-2">
        <div className="min-w-0">
          <Section title="For you">
            {own.length > 0 ? (
              <ConcernList shown={own} concerns={concerns} own />
            ) : (
              <EmptyState
                icon={CircleCheck}
                title="Nothing needs you now"
                description="Whatever falls to your role will appear here."
              />
            )}
          </Section>
          {others.length > 0 && (
            <Section title="For others">
              <ConcernList shown={others} concerns={concerns} />
            </Section>
          )}
          <Section title="Seven questions">
            <QuestionList totals={totals} />
          </Section>
        </div>
        <div className="min-w-0">
          <Section title="Money at risk">
            {atRisk.length === 0 && (
              <p className="card px-3 py-2 text-sm text-muted">None. No open finding puts money in doubt.</p>
            )}
            {atRisk.length > 0 && (
              <LinkRows>
                {atRisk.map(({ actions, ...sum }) => (
                  <LinkRow
                    key={sum.currency}
                    href={withQuery("/findings", { at_risk: true, currency: sum.currency })}
                    aside={`${sum.currency}, in ${plural(actions, "action")}`}
                  >
                    <Money amount={sum} className="text-xl font-semibold" />
                  </LinkRow>
                ))}
              </LinkRows>
            )}
          </Section>
          {latest.items.length > 0 && (
            <Section
              title="Latest open findings"
              aside={
                <Link href="/findings" prefetch={false} className="link">
                  All findings
                </Link>
              }
            >
              <LinkRows>
                {latest.items.map(({ id, title, about, amount }) => (
                  <LinkRow key={id} href={links.finding(id)} aside={amount && <Money amount={amount} />}>
                    <strong>{title}</strong> <span className="block text-muted">{clipped(about, 120)}</span>
                  </LinkRow>
                ))}
              </LinkRows>
            </Section>
          )}
        </div>
      </div>
    </div>
  );
}
