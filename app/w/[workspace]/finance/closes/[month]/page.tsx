import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { redirect } from "@/app/redirect";
import { currentCaller } from "@/app/session";
import { wordCarried } from "@/components/finance/checklist";
import { TrialBalance } from "@/components/finance/journal";
import { financeLinks } from "@/components/finance/links";
import { ReportTable } from "@/components/finance/report-table";
import { formatDays } from "@/components/finance/run-list";
import { PrintButton } from "@/components/trace/print";
import { buttonClass } from "@/components/ui/button";
import { Fact, Facts } from "@/components/ui/facts";
import { Anchor } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { journalOf } from "@/lib/domain/ledger/journal";
import { isMonth, monthName } from "@/lib/domain/ledger/months";
import type { SealedRun } from "@/lib/domain/ledger/seal";
import { LOOSE_LABELS } from "@/lib/domain/matching/labels";
import { listed, plural } from "@/lib/domain/words";
import { isIntact, toCarry } from "@/lib/server/features/finance/close";
import { journalNames } from "@/lib/server/features/finance/journal";
import { type Note, notesAt } from "@/lib/server/features/finance/notes";
import { booksOf, monthOf } from "@/lib/server/features/finance/report";

export const metadata: Metadata = { title: "Close report" };

function Statement({ run, notes }: { run: SealedRun; notes: Map<number, Note> }): ReactNode {
  return (
    <li className="p-3">
      <b>
        {run.account}, {formatDays(run.from, run.to)}
      </b>
      <p className="text-muted">
        {run.format}. {plural(run.matched, "refund")} matched, {plural(run.duplicates, "duplicate")}.
      </p>
      {run.explained.map(({ part, rows, seq }) => (
        <p key={part} className="mt-1 wrap-anywhere">
          {LOOSE_LABELS[part]}, {plural(rows, "line")}: {notes.get(seq)?.text ?? "The note has been erased."}{" "}
          <span className="text-muted">({notes.get(seq)?.who})</span>
        </p>
      ))}
    </li>
  );
}

export default async function CloseReportPage({ params }: { params: Promise<{ month: string }> }): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const { month } = await params;
  const period = isMonth(month) ? await monthOf(caller, month) : undefined;
  if (!period) notFound();
  if (!period.seal) redirect(caller, financeLinks.close({ month }));
  const { seal, zone, from, to } = period;
  const [books, intact, { names }, notes] = await Promise.all([
    booksOf(caller, period),
    isIntact(caller, period),
    journalNames(caller),
    notesAt(caller, [seal.seq, ...seal.runs.flatMap(({ explained }) => explained.map(({ seq }) => seq))]),
  ]);
  const signed = notes.get(seal.seq);
  const carried = toCarry({ open: seal.carried }).map((name) => wordCarried(seal.carried)[name]);
  const lines = journalOf(books.figures);
  return (
    <div className="max-w-3xl">
      <PageHeader
        title={`Close report for ${monthName(month)}`}
        description={`What agents paid out in the workspace ${caller.workspace.name}, ${formatDays(from, to)}, ${zone.name}.`}
        back={{ href: financeLinks.close({ month }), label: "Close" }}
      >
        <Anchor href={financeLinks.journal({ month })} download className={buttonClass()}>
          Export the journal
        </Anchor>
        <PrintButton />
      </PageHeader>
      {!intact && (
        <Notice tone="danger" title="The ledger's entries are not those that were sealed" className="mb-6">
          The figures below come from the seal in the log. The entries behind them have been changed in the database.
        </Notice>
      )}
      <Section title="Sign-off">
        <Facts className="card p-4">
          <Fact label="Signed by">{signed?.who}</Fact>
          <Fact label="Signed at">{signed && <Time at={signed.at} format="full" />}</Fact>
          <Fact label="Carried">{carried.length > 0 ? listed(carried) : "Nothing"}</Fact>
          <Fact label="Note">{signed?.text}</Fact>
          <Fact label="Seal">
            Event {seal.seq} of the log{intact && ". The ledger's entries match it."}
          </Fact>
          <Fact label="Entries' SHA-256">
            <span className="font-mono text-xs">{seal.digest}</span>
          </Fact>
        </Facts>
      </Section>
      <Section title="Figures">
        {books.figures.length + books.broughtForward.length > 0 ? (
          <ReportTable books={books} />
        ) : (
          <p className="text-sm">Nothing was paid out.</p>
        )}
      </Section>
      {seal.runs.length > 0 && (
        <Section
          title="Statements"
          description={seal.runs.length > 1 ? "A row that is on several of them counts once." : undefined}
          className="break-inside-avoid"
        >
          <ul className="card divide-y text-sm">
            {seal.runs.map((run) => (
              <Statement key={run.id} run={run} notes={notes} />
            ))}
          </ul>
        </Section>
      )}
      {lines.length > 0 && (
        <Section title="Journal" className="break-inside-avoid">
          <TrialBalance lines={lines} names={names} />
        </Section>
      )}
    </div>
  );
}
