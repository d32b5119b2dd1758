import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { CaseAttempts, CaseCorrections, CaseRefunds } from "@/components/finance/case-facts";
import { CorrectionDialog, OutcomeForm } from "@/components/finance/case-forms";
import { CaseStatus } from "@/components/finance/case-status";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { formatMoney } from "@/lib/domain/money";
import { links } from "@/lib/links";
import { getCase } from "@/lib/server/features/finance/cases";
import { can } from "@/lib/server/platform/caller";

export const metadata: Metadata = { title: "Case" };

export default async function CasePage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const { finding, refunds, attempts, corrections, history } = await getCase(caller, (await params).id).catch(
    orNotFound,
  );
  const { id, amount: excess, action, status } = finding;
  const form = can(caller, "finance:work") && excess ? { id, excess } : undefined;
  const whyNoForm = excess
    ? "Only finance records the outcome."
    : "It has no amount to recover. Resolve it under Notes and owner.";
  return (
    <div className="max-w-6xl">
      <PageHeader
        title={excess ? `Duplicate: ${formatMoney(excess)} too much` : "Duplicate"}
        description={
          <span className="wrap-anywhere">
            {action.label}. {finding.happened}
          </span>
        }
        back={{ href: "/finance/cases", label: "Cases" }}
      >
        <ButtonLink href={links.action(action.actionId)}>Open the trace</ButtonLink>
        <ButtonLink href={links.finding(id)}>Notes and owner</ButtonLink>
      </PageHeader>
      <div className="grid gap-x-8 xl:grid-cols-[minmax(0,1fr)_19rem]">
        <div className="min-w-0">
          <Section title="Refunds">
            <CaseRefunds refunds={refunds} attempts={attempts} />
          </Section>
          {attempts.length > 0 && (
            <Section title="Attempts">
              <CaseAttempts attempts={attempts} />
            </Section>
          )}
          <Section
            title="Corrections"
            description="Each is an action of its own, and shows on the original's timeline."
            aside={form && <CorrectionDialog {...form} />}
          >
            {corrections.length > 0 ? (
              <CaseCorrections corrections={corrections} />
            ) : (
              <p className="card p-3 text-sm text-muted">None has been recorded.</p>
            )}
          </Section>
        </div>
        <Section
          title="Outcome"
          aside={
            <span role="status">
              <CaseStatus finding={finding} />
            </span>
          }
        >
          <div className="card divide-y text-sm">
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
            {status !== "resolved" && <div className="p-4">{form ? <OutcomeForm {...form} /> : whyNoForm}</div>}
          </div>
        </Section>
      </div>
    </div>
  );
}
