import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ActionTable } from "@/components/lists/action-table";
import { ListPage } from "@/components/lists/list-page";
import { ACTION_SORTS, listActions } from "@/lib/server/features/reads/action-list";
import { actionFacets } from "@/lib/server/features/reads/facets";
import { actionFilterSchema } from "@/lib/server/features/reads/filters";
import { type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Actions" };

export default async function ActionsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const view = readList(actionFilterSchema, await searchParams, ACTION_SORTS);
  const [page, facets] = await Promise.all([listActions(caller, view.filter, view), actionFacets(caller, view.filter)]);
  return (
    <ListPage
      list="actions"
      caller={caller}
      view={view}
      page={page}
      facets={facets}
      table={(caption) => <ActionTable rows={page.items} caption={caption} />}
    />
  );
}
