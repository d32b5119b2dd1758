import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { ResolveForm } from "@/components/approvals/resolve-form";
import { financeLinks } from "@/components/finance/links";
import { AccountCard } from "@/components/findings/account-card";
import { HistoryList } from "@/components/findings/history-list";
import { ResolveButton } from "@/components/findings/resolve-button";
import { StatusBadge } from "@/components/findings/status-badge";
import { NoteForm, OwnerForm, ReferButton } from "@/components/findings/work-forms";
import { OpenIncidentLink } from "@/components/incidents/open-link";
import { ButtonLink } from "@/components/ui/button";
import { Chip } from "@/components/ui/chip";
import { Fact, Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { HOUR_MS } from "@/lib/domain/durations";
import { hourOf } from "@/lib/domain/volume";
import { toolName } from "@/lib/domain/words";
import { links } from "@/lib/links";
import { staffNames } from "@/lib/server/features/access/roster";
import type { FindingView } from "@/lib/server/features/findings/list";
import { possibleOwners, whyNotResolve } from "@/lib/server/features/findings/work";
import { type Incident, loadIncident } from "@/lib/server/features/review/incident";
import { can } from "@/lib/server/platform/caller";
import type { Params } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Finding" };

function hourHref({ at, action: { tool, operation } }: FindingView): string {
  const hour = hourOf(Date.parse(at));
  const [from, to] = [hour, hour + HOUR_MS].map((time) => new Date(time).toISOString());
  return links.actions({ tool: tool ?? undefined, operation: operation ?? undefined, from, to });
}

function Summary({ incident: { finding, siblings }, owner }: { incident: Incident; owner?: string }): ReactNode {
  const { status, resolution, amount, action } = finding;
  return (
    <div className="card p-4">
      <p className="mb-4 text-lg">{finding.happened}</p>
      {status === "cleared" && <Notice className="mb-4">What was recorded later explained this, so it cleared.</Notice>}
      {status === "open" && resolution && (
        <Notice tone="waiting" className="mb-4">
          It was resolved, and is open again because its amount has grown since.
        </Notice>
      )}
      <Facts>
        <Fact label="Why it matters">{finding.matters}</Fact>
        <Fact label="What to do next">{status === "open" && <strong>{finding.next}</strong>}</Fact>
        <Fact label="Status">
          <StatusBadge status={status} outcome={resolution?.outcome} />{" "}
          {finding.withFinance && status === "open" && "with finance"}
        </Fact>
        <Fact label={finding.kind === "duplicate_effect" ? "Excess" : "Amount"}>
          {amount && <Money amount={amount} />}
        </Fact>
        <Fact label="Owner">{owner}</Fact>
        <Fact label="That hour">
          {finding.spike && (
            <Link href={hourHref(finding)} className="link">
              Every call of {toolName(action)}
            </Link>
          )}
        </Fact>
        <Fact label="Also found">
          {siblings.length > 0 && (
            <ul className="flex flex-col gap-1">
              {siblings.map((other) => (
                <li key={other.id}>
                  <Link href={links.finding(other.id)} prefetch={false} className="link mr-2">
                    {other.title}
                  </Link>
                  {other.status !== "open" && <StatusBadge status={other.status} outcome={other.resolution?.outcome} />}
                </li>
              ))}
            </ul>
          )}
        </Fact>
      </Facts>
    </div>
  );
}

function SideBySide({
  incident: { finding, accounts, normal },
  chosen,
}: {
  incident: Incident;
  chosen: number;
}): ReactNode {
  const peer = normal[chosen] ?? normal[0];
  return (
    <div className="grid gap-x-6 lg:grid-cols-2">
      <Section
        title={<span className="leading-7">{finding.spike ? "That hour's first action" : "What happened"}</span>}
      >
        <div className="flex flex-col gap-3">
          {accounts.map((account) => (
            <AccountCard key={account.subject.actionId} account={account} />
          ))}
        </div>
      </Section>
      <Section
        title={<span className="leading-7">A normal trace of the same tool</span>}
        aside={
          normal.length > 1 &&
          normal.map((account, place) => (
            <Chip
              key={account.subject.actionId}
              href={`${links.finding(finding.id)}?normal=${place}`}
              on={account === peer}
            >
              <span className="sr-only">Normal trace</span> {place + 1}
            </Chip>
          ))
        }
      >
        {peer ? (
          <AccountCard account={peer} />
        ) : (
          <p className="card p-4 text-sm text-muted">
            No call of {toolName(finding.action)} around that time completed without a finding.
          </p>
        )}
      </Section>
    </div>
  );
}

export default async function FindingPage({
  params,
  searchParams,
}: {
  params: Promise<{ id: string }>;
  searchParams: Promise<Params>;
}): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const incident = await loadIncident(caller, (await params).id).catch(orNotFound);
  const { finding, history } = incident;
  const { id, action, status, ownerId } = finding;
  const mayWork = can(caller, "findings:work");
  const [owners, names] = await Promise.all([
    mayWork ? possibleOwners(caller) : [],
    staffNames(caller.workspace, [ownerId]),
  ]);
  const question = can(caller, "actions:resolve") ? incident.accounts.at(-1)?.chapter.question : undefined;
  const whyNot = whyNotResolve(caller, finding);

  return (
    <>
      <PageHeader
        title={finding.title}
        description={<span className="line-clamp-3 wrap-anywhere">{finding.about}</span>}
        back={{ href: "/findings", label: "Findings" }}
      >
        {finding.regression ? (
          <ButtonLink href={links.agent(finding.regression.agent)}>Compare the versions</ButtonLink>
        ) : (
          <ButtonLink href={links.action(action.actionId)}>Open the trace</ButtonLink>
        )}
        {(finding.kind === "duplicate_effect" || finding.withFinance) && can(caller, "finance:read") && (
          <ButtonLink href={financeLinks.case(id)}>Open the case</ButtonLink>
        )}
        {mayWork && <OpenIncidentLink on={{ trace: action.actionId }} />}
        {mayWork && status === "open" && !finding.withFinance && <ReferButton id={id} />}
        {!whyNot && <ResolveButton finding={finding} />}
      </PageHeader>
      <div className="mb-8 grid items-start gap-6 lg:grid-cols-2">
        <div className="flex flex-col gap-3">
          <Summary incident={incident} owner={names.get(ownerId ?? "")} />
          {question && <ResolveForm {...question} />}
          {status === "open" && whyNot && !(question && finding.blocksAction) && <Notice>{whyNot}</Notice>}
        </div>
        <section aria-label="Work on this finding" className="flex min-w-0 flex-col gap-4">
          {mayWork && <OwnerForm finding={finding} owners={owners} />}
          <HistoryList entries={history} />
          {mayWork && <NoteForm id={id} />}
        </section>
      </div>
      {!finding.regression && <SideBySide incident={incident} chosen={Number((await searchParams).normal)} />}
    </>
  );
}
