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
import { ReachCard, ReachToCome } from "@/components/incidents/reach-card";
import { Response } from "@/components/incidents/response";
import { TimelineList } from "@/components/incidents/timeline-list";
import { EditButton, NoteForm, StatusButton } from "@/components/incidents/work-forms";
import { ButtonLink } from "@/components/ui/button";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { briefly, Once } from "@/components/ui/once";
import { PageHeader } from "@/components/ui/page-header";
import { Skeleton, SkeletonRows } from "@/components/ui/skeleton";
import { Tabs } from "@/components/ui/tabs";
import type { Reach } from "@/lib/domain/incidents/reach";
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
  // These sum all of its changes, which can take a second.
  const reach = measureReach(caller, incident);
  const dated = reach.then(async (reach) => ({ reach, timeline: await timelineOf(caller, incident, reach) }));
  const customers =
    tab === "customers" &&
    reach.then(async (reach) => ({
      reach,
      page: await listCustomers(caller, incident, customerFilter, { cursor: skip, limit: 25 }),
    }));
  const [stop, members, chosen] = await Promise.all([
    stopOf(caller, filter, incident.pauseId),
    tab === "actions" && listMembers(caller, incident, ofActions.filter, { cursor: ofActions.cursor, limit: 25 }),
    tab === "traces" && chosenTraces(caller, incident),
    briefly(dated, customers),
  ]);
  const mayWork = can(caller, "findings:work");
  const work = { id, version, mayMark: mayWork && status === "open" };
  function tabs(counts?: Reach): ReactNode {
    const all = [
      { name: "actions", label: "Changes", count: counts?.actions },
      { name: "customers", label: "Customers", count: counts?.customers },
      { name: "traces", label: "Chosen traces", count: set.added.length + set.removed.length },
    ].map(({ name, ...rest }) => ({ ...rest, href: links.incident(id, { tab: name }), current: name === tab }));
    return <Tabs label="What it holds" tabs={all} />;
  }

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
          <Once of={reach} meanwhile={<Skeleton className="h-8 w-20" />}>
            {({ byStanding, customersByStanding }) => (
              <StatusButton
                id={id}
                version={version}
                status={status}
                toReview={byStanding.open.actions}
                toTell={customersByStanding.open}
              />
            )}
          </Once>
        )}
      </PageHeader>
      <IgnoredFilters problems={(tab === "customers" ? ofCustomers : ofActions).problems} />
      <Once of={dated} meanwhile={<ReachToCome />}>
        {(figures) => <ReachCard id={id} {...figures} />}
      </Once>
      <Response
        incident={incident}
        reach={reach}
        stop={stop}
        mayPause={can(caller, "tools:pause")}
        mayReveal={can(caller, "evidence:read")}
      />
      <div className="grid items-start gap-x-8 gap-y-8 xl:grid-cols-[minmax(0,1fr)_20rem]">
        <div id="work" className="min-w-0">
          <Once of={reach} meanwhile={tabs()}>
            {tabs}
          </Once>
          {members && (
            <ActionsTab {...work} reach={reach} page={members} filter={ofActions.filter} cursor={ofActions.cursor} />
          )}
          {customers && (
            <Once of={customers} meanwhile={<SkeletonRows />}>
              {(ranked) => <CustomersTab {...work} {...ranked} filter={customerFilter} skip={skip} />}
            </Once>
          )}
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
          <Once of={dated} meanwhile={<Skeleton className="mb-4 h-48" />}>
            {({ timeline }) => <TimelineList timeline={timeline} takeBackIn={work.mayMark ? id : undefined} />}
          </Once>
          {mayWork && <NoteForm id={id} />}
        </section>
      </div>
    </>
  );
}
