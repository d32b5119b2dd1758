import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { AddToIncident } from "@/components/incidents/chosen-traces";
import { NewIncidentForm } from "@/components/incidents/new-form";
import { ReachToCome } from "@/components/incidents/reach-card";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { briefly, Once } from "@/components/ui/once";
import { PageHeader } from "@/components/ui/page-header";
import { draftIncident, previewIncident } from "@/lib/server/features/incidents/draft";
import { listIncidents } from "@/lib/server/features/incidents/incident";
import { knownNames } from "@/lib/server/features/pauses/pauses";
import { can } from "@/lib/server/platform/caller";
import type { Params } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Open an incident" };

export default async function NewIncidentPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("findings:work");
  const draft = await draftIncident(caller, await searchParams).catch(orNotFound);
  const { from, filter, traces } = draft;
  const preview = previewIncident(caller, from === "list" ? undefined : filter, traces);
  const [known, open] = await Promise.all([
    knownNames(caller),
    from === "trace" ? listIncidents(caller, { status: "open" }) : undefined,
    briefly(preview),
  ]);
  return (
    <div className="max-w-6xl">
      <PageHeader
        title="Open an incident"
        description="Name the changes that went wrong. The incident then tracks each one, and each customer, until all is put right."
        back={{ href: "/incidents", label: "Incidents" }}
      />
      <IgnoredFilters problems={draft.problems} />
      <Once of={preview} meanwhile={<ReachToCome />}>
        {(first) => (
          <NewIncidentForm
            key={JSON.stringify(draft)}
            draft={draft}
            first={first}
            known={known}
            mayPause={can(caller, "tools:pause")}
          >
            {open && open.items.length > 0 && traces[0] && (
              <AddToIncident trace={traces[0]} incidents={open.items.map(({ id, title }) => ({ id, title }))} />
            )}
          </NewIncidentForm>
        )}
      </Once>
    </div>
  );
}
