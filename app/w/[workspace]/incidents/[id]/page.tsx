import { FileText } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { z } from "zod";
import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { ActionsTab } from "@/components/incidents/actions-tab";
import { ChosenTraces } from "@/components/incidents/chosen-traces";
import { CustomersTab } from "@/components/incidents/customers-tab";
import { IncidentStatus, ScopeLine } from "@/components/incidents/labels";
import { ReachCard } from "@/components/incidents/reach-card";
import { Response } from "@/components/incidents/response";
import { TimelineList } from "@/components/incidents/timeline-list";
import { EditButton, NoteForm, StatusButton } from "@/components/incidents/work-forms";
import { ButtonLink } from "@/components/ui/button";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { links } from "@/lib/links";
import { customerFilterSchema, listCustomers } from "@/lib/server/features/incidents/customers";
import { chosenTraces, getIncident } from "@/lib/server/features/incidents/incident";
import { listMembers, memberFilterSchema } from "@/lib/server/features/incidents/members";
import { measureReach } from "@/lib/server/features/incidents/reach";
import { stopOf } from "@/lib/server/features/incidents/stop";
import { timelineOf } from "@/lib/server/features/incidents/timeline";
import { can } from "@/lib/server/platform/caller";
import { type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Incident" };

const tabSchema = z.object({ tab: z.enum(["actions", "customers", "traces"]).default("actions") });
const customersView = customerFilterSchema.extend({
  skip: z
    .string()
    .regex(/^\d{1,9}$/, "must be a number")
    .optional(),
});

interface IncidentPageProps {
  params: Promise<{ id: string }>;
  searchParams: Promise<Params>;
}

export default async function IncidentPage({ params, searchParams }: IncidentPageProps): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const incident = await getIncident(caller, (await params).id).catch(orNotFound);
  const { id, title, status, filter, version, set } = incident;
  const query = await searchParams;
  const { tab } = readList(tabSchema, query).filter;
  const [ofActions, ofCustomers] = [readList(memberFilterSchema, query), readList(customersView, query)];
  const { skip, ...customerFilter } = ofCustomers.filter;
  const [reach, stop, members, customers, chosen] = await Promise.all([
    measureReach(caller, incident),
    stopOf(caller, filter, incident.pauseId),
    tab === "actions" && listMembers(caller, incident, ofActions.filter, { cursor: ofActions.cursor, limit: 25 }),
    tab === "customers" && listCustomers(caller, incident, customerFilter, { cursor: skip, limit: 25 }),
    tab === "traces" && chosenTraces(caller, incident),
  ]);
  const timeline = await timelineOf(caller, incident, reach);
  const mayWork = can(caller, "findings:work");
  const work = { id, version, mayMark: mayWork && status === "open" };
  const tabs = [
    { name: "actions", label: "Changes", count: reach.actions },
    { name: "customers", label: "Customers", count: reach.customers },
    { name: "traces", label: "Chosen traces", count: set.added.length + set.removed.length },
  ].map(({ name, ...rest }) => ({ ...rest, href: links.incident(id, { tab: name }), current: name === tab }));

  return (
    <>
      <PageHeader
        title={
          <>
            {title} <IncidentStatus status={status} />
          </>
        }
        description={<ScopeLine incident={incident} />}
        back={{ href: "/incidents", label: "Incidents" }}
      >
        {work.mayMark && <EditButton id={id} version={version} title={title} filter={filter ?? {}} />}
        <ButtonLink href={`${links.incident(id)}/report`} prefetch={false}>
          <FileText aria-hidden />
          Report
        </ButtonLink>
        {mayWork && (
          <StatusButton
            id={id}
            version={version}
            status={status}
            toReview={reach.byStanding.open.actions}
            toTell={reach.customersByStanding.open}
          />
        )}
      </PageHeader>
      <IgnoredFilters problems={(tab === "customers" ? ofCustomers : ofActions).problems} />
      <ReachCard id={id} reach={reach} timeline={timeline} />
      <Response
        incident={incident}
        reach={reach}
        stop={stop}
        mayPause={can(caller, "tools:pause")}
        mayReveal={can(caller, "evidence:read")}
      />
      <div className="grid items-start gap-x-8 gap-y-8 xl:grid-cols-[minmax(0,1fr)_20rem]">
        <div id="work" className="min-w-0">
          <Tabs label="What it holds" tabs={tabs} />
          {members && (
            <ActionsTab {...work} reach={reach} page={members} filter={ofActions.filter} cursor={ofActions.cursor} />
          )}
          {customers && <CustomersTab {...work} reach={reach} page={customers} filter={customerFilter} skip={skip} />}
          {chosen && (
            <ChosenTraces
              id={id}
              mayChoose={work.mayMark}
              traces={chosen}
              total={set.added.length + set.removed.length}
            />
          )}
        </div>
        <section aria-label="Timeline" className="min-w-0">
          <h2 className="mb-5 flex h-9 items-center border-b text-sm font-semibold">Timeline</h2>
          <TimelineList timeline={timeline} takeBackIn={work.mayMark ? id : undefined} />
          {mayWork && <NoteForm id={id} />}
        </section>
      </div>
    </>
  );
}
