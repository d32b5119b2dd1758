import { BookOpen, ListFilter } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Command } from "@/components/ui/command";
import { EmptyState } from "@/components/ui/empty-state";
import { ExportLink } from "@/components/ui/export-link";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { ListView, type View } from "@/components/ui/list-view";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import type { Facets } from "@/lib/domain/facets";
import { capitalize } from "@/lib/domain/words";
import { csvOf, type ListName, withQuery } from "@/lib/links";
import { readPulse } from "@/lib/server/features/home/pulse";
import { titleIn } from "@/lib/server/features/incidents/incident";
import { namesInFilter } from "@/lib/server/features/profiles/subjects";
import type { Caller } from "@/lib/server/platform/caller";
import type { Page } from "@/sdk/src/contract";
import { Filters } from "./filters";
import { RowCount, SummaryCard, Summing } from "./summary";

interface ListFrameProps {
  list: ListName;
  caller: Caller;
  view: View & { problems: string[] };
  description?: string;
  /** More buttons for its header. */
  tools?: ReactNode;
  children: ReactNode;
}

/** What every list has around it: its header, its view in the address, and its summary. */
export async function ListFrame({
  list,
  caller,
  view,
  description,
  tools,
  children,
}: ListFrameProps): Promise<ReactNode> {
  const { filter, sort, cursor, problems } = view;
  const { size } = await readPulse(caller);
  return (
    <ListView view={view}>
      <PageHeader title={capitalize(list)} description={description}>
        <LiveRefresh key={withQuery(list, { ...filter, sort, cursor })} initially={false} everyMs={1000} />
        {tools}
        <ExportLink href={csvOf(list, { ...filter, sort })} />
      </PageHeader>
      <IgnoredFilters problems={problems} />
      <Summing list={list} filter={filter} logSize={size}>
        {children}
      </Summing>
    </ListView>
  );
}

export function ListPager({ path, view, next }: { path: string; view: View; next: string | null }): ReactNode {
  const { filter, sort, columns, cursor } = view;
  return (
    <Pager
      cursor={cursor}
      nextCursor={next}
      hrefOf={(at) => withQuery(path, { ...filter, sort, columns, cursor: at })}
      labels={sort && sort !== "-when" ? ["First", "Next"] : undefined}
    />
  );
}

interface ListPageProps extends Omit<ListFrameProps, "children"> {
  page: Page<unknown>;
  facets: Facets;
  table: (caption: ReactNode) => ReactNode;
}

/** A list with facets beside it. */
export async function ListPage({ page, facets, table, ...frame }: ListPageProps): Promise<ReactNode> {
  const { list, caller, view } = frame;
  const [path, noun] = [`/${list}`, list.slice(0, -1)];
  if (page.items.length === 0 && Object.keys(view.filter).length === 0 && view.cursor === undefined) {
    return (
      <ListFrame {...frame}>
        <EmptyState
          icon={BookOpen}
          title={`No ${list} yet`}
          description="Connect an agent, or import the events or chat transcripts that you already have."
        >
          <Command run="import chats.jsonl" workspace={caller.workspace.name} />
          <ButtonLink href="/connect" variant="primary">
            Connect an agent
          </ButtonLink>
        </EmptyState>
      </ListFrame>
    );
  }
  return (
    <ListFrame {...frame}>
      <Filters
        facets={facets}
        names={{ ...(await namesInFilter(caller, view.filter)), ...(await titleIn(caller, view.filter)) }}
      >
        {page.items.length > 0 ? (
          <>
            <SummaryCard />
            {table(<RowCount noun={noun} facets={facets} onPage={page.items.length} />)}
            <ListPager path={path} view={view} next={page.next_cursor} />
          </>
        ) : (
          <EmptyState icon={ListFilter} title={`No ${noun} matches these filters`}>
            <ButtonLink href={path}>Clear the filters</ButtonLink>
          </EmptyState>
        )}
      </Filters>
    </ListFrame>
  );
}
