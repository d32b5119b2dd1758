import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { OpenIncidentLink } from "@/components/incidents/open-link";
import { ActionTable } from "@/components/lists/action-table";
import { ListPage } from "@/components/lists/list-page";
import { ACTION_SORTS, listActions } from "@/lib/server/features/reads/action-list";
import { actionFacets } from "@/lib/server/features/reads/facets";
import { actionFilterSchema } from "@/lib/server/features/reads/filters";
import { can } from "@/lib/server/platform/caller";
import { type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Actions" };

export default async function ActionsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const view = readList(actionFilterSchema, await searchParams, ACTION_SORTS);
  const [page, facets] = await Promise.all([listActions(caller, view.filter, view), actionFacets(caller, view.filter)]);
  const isNarrowed = Object.keys(view.filter).length > 0 && view.filter.incident_id === undefined;
  const mayOpen = isNarrowed && page.items.length > 0 && can(caller, "findings:work");
  return (
    <ListPage
      list="actions"
      caller={caller}
      view={view}
      page={page}
      facets={facets}
      tools={mayOpen && <OpenIncidentLink on={view.filter} />}
      table={(caption) => <ActionTable rows={page.items} caption={caption} />}
    />
  );
}
