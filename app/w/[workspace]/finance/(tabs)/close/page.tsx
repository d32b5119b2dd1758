import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ChecklistItems, SignOffForm } from "@/components/finance/checklist";
import { AccountNames, TrialBalance } from "@/components/finance/journal";
import { financeLinks } from "@/components/finance/links";
import { MonthPicker } from "@/components/finance/month-picker";
import { ReasonDialog } from "@/components/finance/reason-dialog";
import { ReportTable } from "@/components/finance/report-table";
import { ButtonLink, buttonClass } from "@/components/ui/button";
import { Anchor, Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { journalOf } from "@/lib/domain/ledger/journal";
import { monthName } from "@/lib/domain/ledger/months";
import { type Checklist, getChecklist } from "@/lib/server/features/finance/close";
import { journalNames } from "@/lib/server/features/finance/journal";
import { askedMonth, type Books } from "@/lib/server/features/finance/report";
import { can } from "@/lib/server/platform/caller";
import type { Params } from "@/lib/server/platform/filters";
import { takeCloseBack } from "../../actions";

export const metadata: Metadata = { title: "Close" };

function Closed({ books: { month, seal, closings }, canWork }: { books: Books; canWork: boolean }): ReactNode {
  if (!seal) return <Notice className="mb-8">{monthName(month)} was fixed by the close of a later month.</Notice>;
  return (
    <div className="mb-8 flex flex-col gap-3">
      <Notice tone="verified" title={`${monthName(month)} is closed`}>
        What is learned of it now shows as an adjustment in the first open month.
      </Notice>
      <div className="flex flex-wrap gap-2">
        <ButtonLink variant="primary" href={financeLinks.closeReport(month)}>
          See the close report
        </ButtonLink>
        {canWork && seal === closings.seals.at(-1) && (
          <ReasonDialog
            label="Open it again"
            title={`Open ${monthName(month)} again`}
            description="Its figures follow the log again, and the adjustments for it go back into it. The seal stays in the log. If you have imported its journal, reverse that in your accounting system."
            verb={`Open ${monthName(month)}`}
            action={takeCloseBack}
            basedOn={seal.seq}
            fields={{ id: month }}
          />
        )}
      </div>
    </div>
  );
}

function Open({ list, canWork }: { list: Checklist; canWork: boolean }): ReactNode {
  const whyNot = list.notYet ?? (canWork ? undefined : "Only finance signs off a month.");
  return (
    <div className="grid gap-x-6 lg:grid-cols-[3fr_2fr]">
      <Section title={`Checklist for ${monthName(list.books.month)}`}>
        <ChecklistItems list={list} canWork={canWork} />
      </Section>
      <Section title="Sign-off">{whyNot ? <Notice>{whyNot}</Notice> : <SignOffForm list={list} />}</Section>
    </div>
  );
}

export default async function ClosePage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const asked = await askedMonth(caller, await searchParams);
  const picker = <MonthPicker path="/finance/close" asked={asked} />;
  if (!asked.period) return picker;

  const [list, named] = await Promise.all([getChecklist(caller, asked.month, asked.zone), journalNames(caller)]);
  const { books } = list;
  const { month, zone, seal, closings } = books;
  const canWork = can(caller, "finance:work");
  const lines = journalOf(books.figures);
  const download = (
    <Anchor href={financeLinks.journal({ month, zone: zone.name })} download className={buttonClass()}>
      Export {seal ? "the" : "a draft"} journal
    </Anchor>
  );
  return (
    <>
      {picker}
      {books.isFixed ? <Closed books={books} canWork={canWork} /> : <Open list={list} canWork={canWork} />}
      <div className="grid gap-x-6 lg:grid-cols-2">
        {books.figures.length + books.broughtForward.length > 0 && (
          <Section title="Figures" description={`Days are in ${zone.name}.`}>
            <ReportTable books={books} />
          </Section>
        )}
        {lines.length > 0 && (
          <Section title="Journal" description="Summed by account." aside={download}>
            <TrialBalance lines={lines} names={named.names} />
            {canWork && <AccountNames lines={lines} {...named} />}
          </Section>
        )}
      </div>
      {closings.seals.length > 0 && (
        <Section title="Closed months">
          <ul className="flex flex-wrap gap-x-5 gap-y-2 text-sm">
            {closings.seals.toReversed().map((one) => (
              <li key={one.month}>
                <Link href={financeLinks.close({ month: one.month })} prefetch={false} className="link">
                  {monthName(one.month)}
                </Link>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
