import { Plus, Siren } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { IncidentRow } from "@/components/incidents/incident-row";
import { ButtonLink } from "@/components/ui/button";
import { Chip } from "@/components/ui/chip";
import { EmptyState } from "@/components/ui/empty-state";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { INCIDENT_STATUSES } from "@/lib/domain/incidents/model";
import { capitalize } from "@/lib/domain/words";
import { links, withQuery } from "@/lib/links";
import { countIncidents, incidentListSchema, listIncidents } from "@/lib/server/features/incidents/incident";
import { measureEach } from "@/lib/server/features/incidents/reach";
import { can } from "@/lib/server/platform/caller";
import { type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Incidents" };

export default async function IncidentsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const { filter, cursor, problems } = readList(incidentListSchema, await searchParams);
  const [page, counts] = await Promise.all([listIncidents(caller, filter, { cursor }), countIncidents(caller)]);
  const all = counts.open + counts.closed;
  const openOne = can(caller, "findings:work") && (
    <ButtonLink href={links.newIncident()} prefetch={false} variant={all > 0 ? "secondary" : "primary"}>
      <Plus aria-hidden />
      Open an incident
    </ButtonLink>
  );
  return (
    <div className="max-w-6xl">
      <PageHeader
        title="Incidents"
        description="What went wrong, whom it reached, and how much of it has been put right."
      >
        {all > 0 && openOne}
      </PageHeader>
      <IgnoredFilters problems={problems} />
      {all === 0 ? (
        <EmptyState
          icon={Siren}
          title="No incident so far"
          description="Open one from an agent's version, a list of actions, a finding or a flagged trace. A limit that pauses an agent opens one by itself."
        >
          {openOne}
        </EmptyState>
      ) : (
        <>
          <nav aria-label="Status" className="mb-3 flex flex-wrap gap-1.5">
            {[undefined, ...INCIDENT_STATUSES].map((status) => (
              <Chip
                key={`${status}`}
                href={withQuery("/incidents", { status })}
                on={status === filter.status}
                count={status ? counts[status] : all}
              >
                {capitalize(status ?? "all")}
              </Chip>
            ))}
          </nav>
          {page.items.length === 0 ? (
            <EmptyState title={filter.status ? `No incident is ${filter.status}` : "No more incidents"} />
          ) : (
            <ul aria-label="Incidents" className="card divide-y">
              {measureEach(caller, page.items).map(({ incident, reach }) => (
                <IncidentRow key={incident.id} incident={incident} reach={reach} />
              ))}
            </ul>
          )}
          <Pager
            cursor={cursor}
            nextCursor={page.next_cursor}
            hrefOf={(next) => withQuery("/incidents", { ...filter, cursor: next })}
          />
        </>
      )}
    </div>
  );
}
