import { CalendarDays } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { financeLinks } from "@/components/finance/links";
import { MonthChart } from "@/components/finance/month-chart";
import { MonthPicker } from "@/components/finance/month-picker";
import { ReportTable, StoppedTable } from "@/components/finance/report-table";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { ExportLink } from "@/components/ui/export-link";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/section";
import { currenciesOf } from "@/lib/domain/ledger/figures";
import { monthName } from "@/lib/domain/ledger/months";
import { listed, spaced } from "@/lib/domain/words";
import { withQuery } from "@/lib/links";
import { askedMonth, kindsLeftOut, type Month, monthReport, monthsUpTo } from "@/lib/server/features/finance/report";
import type { Caller } from "@/lib/server/platform/caller";
import type { Params } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Month report" };

function standingOf({ seal, isFixed, month }: Month): ReactNode {
  if (!seal) return isFixed ? "Fixed by the close of a later month." : "Open, and as the log stands now.";
  return (
    <>
      Closed, and as it was sealed.{" "}
      <Link href={financeLinks.closeReport(month)} className="link">
        See the close report
      </Link>
      .
    </>
  );
}

async function Report({
  caller,
  period,
  chosen,
}: {
  caller: Caller;
  period: Month;
  chosen: unknown;
}): Promise<ReactNode> {
  const [month, zone] = [period.month, period.zone.name];
  const report = await monthReport(caller, month, zone);
  const [months, leftOut] = await Promise.all([monthsUpTo(caller, period), kindsLeftOut(caller, period)]);
  const figures = months.flatMap((one) => one.figures);
  const currencies = currenciesOf(figures);
  const busiest = figures.toSorted((a, b) => b.count - a.count)[0]?.currency;
  const currency = currencies.find((one) => one === chosen) ?? busiest;
  const switches = currencies.map((one) => (
    <ButtonLink
      key={one}
      size="sm"
      scroll={false}
      variant={one === currency ? "secondary" : "ghost"}
      aria-current={one === currency || undefined}
      href={financeLinks.report({ month, zone, currency: one })}
    >
      {one}
    </ButtonLink>
  ));
  return (
    <>
      {currency && (
        <Section
          title="Month by month"
          aside={currencies.length > 1 && <div className="flex flex-wrap gap-1">{switches}</div>}
        >
          <MonthChart months={months} currency={currency} zone={zone} />
        </Section>
      )}
      <Section
        title={`${monthName(month)}, ${zone}`}
        description={<>{standingOf(period)} Each figure opens to its entries.</>}
        aside={<ExportLink href={withQuery("/finance/report/export", { month, zone })} />}
      >
        {report.figures.length + report.broughtForward.length > 0 ? (
          <ReportTable books={report} />
        ) : (
          <EmptyState
            icon={CalendarDays}
            title="Nothing was paid out in this month"
            description="The books follow refunds, credits, vouchers and payouts, by each tool's kind in the catalogue."
          />
        )}
        {leftOut.length > 0 && (
          <p className="mt-3 text-sm text-muted">
            Actions of the kind {listed(leftOut.map(spaced))} have amounts too, and are not in these figures. If a tool
            pays money out, give it an account in the catalogue.
          </p>
        )}
      </Section>
      {report.stopped.length > 0 && (
        <Section title="Stopped at the gate" description="This money never left, so it is in no entry.">
          <StoppedTable stopped={report.stopped} />
        </Section>
      )}
    </>
  );
}

export default async function ReportPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const params = await searchParams;
  const asked = await askedMonth(caller, params);
  return (
    <div className="max-w-4xl">
      <MonthPicker path="/finance/report" asked={asked} />
      {asked.period && (await Report({ caller, period: asked.period, chosen: params.currency }))}
    </div>
  );
}
