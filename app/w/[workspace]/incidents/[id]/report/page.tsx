import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { Amounts, IncidentStatus, ScopeLine } from "@/components/incidents/labels";
import { ReachCard, ReachToCome } from "@/components/incidents/reach-card";
import { TimelineList } from "@/components/incidents/timeline-list";
import { TrialSection } from "@/components/incidents/trial-section";
import { PrintButton, PrintHeading } from "@/components/trace/print";
import { briefly, Once } from "@/components/ui/once";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { Table } from "@/components/ui/table";
import type { Reach } from "@/lib/domain/incidents/reach";
import { kindWords, standingWords } from "@/lib/domain/incidents/words";
import { formatCount } from "@/lib/domain/words";
import { links } from "@/lib/links";
import { getIncident, type Incident } from "@/lib/server/features/incidents/incident";
import { measureReach } from "@/lib/server/features/incidents/reach";
import { type Timeline, timelineOf } from "@/lib/server/features/incidents/timeline";

export const metadata: Metadata = { title: "Incident report" };

function ByKind({ reach }: { reach: Reach }): ReactNode {
  return (
    <Table label="Changes by kind">
      <thead>
        <tr>
          <th>Kind</th>
          <th className="numeric">Changes</th>
          <th className="numeric">To review</th>
          <th className="numeric">Money</th>
        </tr>
      </thead>
      <tbody>
        {reach.byKind.map(({ kind, actions, open, amounts }) => (
          <tr key={`${kind}`}>
            <th scope="row">{kindWords(kind)}</th>
            <td className="numeric">{formatCount(actions)}</td>
            <td className="numeric">{formatCount(open)}</td>
            <td className="numeric">
              <Amounts amounts={amounts} />
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Report({ incident, reach, timeline }: { incident: Incident; reach: Reach; timeline: Timeline }): ReactNode {
  const closing =
    incident.status === "closed" && timeline.moments.findLast(({ type }) => type === "incident.closed")?.note;
  return (
    <>
      <div className="mb-6 max-w-3xl text-lg text-pretty">
        <p>{standingWords(reach)}</p>
        {closing && (
          <p className="mt-3 border-l-2 border-line-strong pl-3 wrap-anywhere whitespace-pre-line">{closing}</p>
        )}
      </div>
      <ReachCard id={incident.id} reach={reach} timeline={timeline} stacked />
      {reach.actions > 0 && (
        <>
          <Section title="What was done" className="mt-8 break-inside-avoid">
            <ByKind reach={reach} />
          </Section>
          <Section title="What today's rules would have stopped" className="break-inside-avoid">
            <TrialSection id={incident.id} actions={reach.actions} ungated={reach.ungated} />
          </Section>
        </>
      )}
      <Section title="Timeline" description="From the log, with every note." className="mt-8">
        <TimelineList timeline={timeline} />
      </Section>
    </>
  );
}

export default async function IncidentReportPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const incident = await getIncident(caller, (await params).id).catch(orNotFound);
  const summed = measureReach(caller, incident).then(async (reach) => ({
    reach,
    timeline: await timelineOf(caller, incident, reach),
  }));
  await briefly(summed);
  return (
    <div className="max-w-4xl">
      <PrintHeading
        of="Report of an incident"
        workspace={caller.workspace.name}
        reader={caller.email}
        at={new Date().toISOString()}
      />
      <PageHeader
        title={
          <>
            {incident.title} <IncidentStatus status={incident.status} />
          </>
        }
        description={<ScopeLine incident={incident} />}
        back={{ href: links.incident(incident.id), label: "The incident" }}
      >
        <Once of={summed}>{() => <PrintButton size="md" />}</Once>
      </PageHeader>
      <Once of={summed} meanwhile={<ReachToCome />}>
        {(figures) => <Report incident={incident} {...figures} />}
      </Once>
    </div>
  );
}
