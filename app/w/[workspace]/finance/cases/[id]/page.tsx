import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { CaseAttempts, CaseCorrections, CaseMoney, CaseRefunds } from "@/components/finance/case-facts";
import { CorrectionDialog, OutcomeForm } from "@/components/finance/case-forms";
import { CaseStatus } from "@/components/finance/case-status";
import { wordBalance } from "@/components/finance/consequence";
import { ReasonDialog } from "@/components/finance/reason-dialog";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { formatMoney } from "@/lib/domain/money";
import { links } from "@/lib/links";
import { hasOutcome, recoverable, withoutOutcome } from "@/lib/server/features/finance/case-work";
import { type Case, getCase } from "@/lib/server/features/finance/cases";
import { can } from "@/lib/server/platform/caller";
import { takeOutcomeBack } from "../../actions";

export const metadata: Metadata = { title: "Case" };

const NO_MONEY = { recovered: 0, writtenOff: 0, open: 0 };

function titleOf({ finding, balance }: Case): string {
  if (finding.kind !== "duplicate_effect") return finding.title;
  if (!balance) return finding.amount ? "No longer a duplicate" : "Duplicate";
  const excess = formatMoney({ minor: balance.duplicated, currency: balance.currency });
  return balance.duplicated > 0 ? `Duplicate: ${excess} too much` : "Not a duplicate";
}

function Outcome({ theCase, canWork }: { theCase: Case; canWork: boolean }): ReactNode {
  const { finding, history, balance, isOpen, version, refunds } = theCase;
  const without = withoutOutcome(theCase);
  return (
    <div className="card divide-y text-sm empty:hidden">
      {history.map(({ seq, who, did, at, note, noteGone }) => (
        <div key={seq} className="p-4 wrap-anywhere">
          <p>
            <b>{who}</b> {did}.
          </p>
          <p className="my-1 whitespace-pre-wrap empty:hidden">{noteGone ? "The note has been erased." : note}</p>
          <p className="text-xs text-muted">
            <Time at={at} />
          </p>
        </div>
      ))}
      {canWork && hasOutcome(theCase) && (
        <div className="p-4">
          <ReasonDialog
            label="Take back the outcome"
            title="Take back the latest outcome"
            description={without ? wordBalance(without) : "The case then has no outcome."}
            verb="Take back the outcome"
            action={takeOutcomeBack}
            basedOn={version}
            fields={{ id: finding.id }}
          />
        </div>
      )}
      {canWork && (
        <OutcomeForm
          id={finding.id}
          version={version}
          balance={balance}
          isOpen={isOpen}
          restsOnPair={refunds.some(({ pair }) => pair)}
        />
      )}
      {!canWork && isOpen && <p className="p-4">Only finance records the outcome.</p>}
    </div>
  );
}

export default async function CasePage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const theCase = await getCase(caller, (await params).id).catch(orNotFound);
  const { finding, balance, version, refunds, attempts, corrections } = theCase;
  const { id, action } = finding;
  const canWork = can(caller, "finance:work");
  const most = recoverable(theCase);
  const isDuplicate = finding.kind === "duplicate_effect" && finding.amount !== null;
  return (
    <div className="max-w-6xl">
      <PageHeader
        title={titleOf(theCase)}
        description={
          <span className="wrap-anywhere">
            {action.label}. {(balance || !isDuplicate) && finding.happened}
          </span>
        }
        back={{ href: "/finance/cases", label: "Cases" }}
      >
        <ButtonLink href={links.action(action.actionId)}>Open the trace</ButtonLink>
        <ButtonLink href={links.finding(id)}>Notes and owner</ButtonLink>
      </PageHeader>
      <div className="grid gap-x-8 xl:grid-cols-[minmax(0,1fr)_19rem]">
        <div className="min-w-0">
          {balance && <CaseMoney balance={balance} />}
          {refunds.length > 0 && (
            <Section title="Payments">
              <CaseRefunds refunds={refunds} attempts={attempts} canWork={canWork} />
            </Section>
          )}
          {attempts.length > 0 && (
            <Section title="Attempts">
              <CaseAttempts attempts={attempts} />
            </Section>
          )}
          <Section
            title="Corrections"
            description="Each is an action of its own, and shows on the original's timeline."
            aside={
              canWork &&
              most &&
              most.minor > 0 && <CorrectionDialog id={id} version={version} balance={balance} most={most} />
            }
          >
            {corrections.length > 0 ? (
              <CaseCorrections theCase={theCase} canWork={canWork} />
            ) : (
              <p className="card p-3 text-sm text-muted">None has been recorded.</p>
            )}
          </Section>
        </div>
        <Section
          title="Outcome"
          aside={
            <span role="status">
              <CaseStatus finding={finding} money={balance ?? (isDuplicate ? NO_MONEY : undefined)} />
            </span>
          }
        >
          <Outcome theCase={theCase} canWork={canWork} />
        </Section>
      </div>
    </div>
  );
}
