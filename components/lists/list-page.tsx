import { BookOpen, ListFilter } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Command } from "@/components/ui/command";
import { EmptyState } from "@/components/ui/empty-state";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import type { Facets } from "@/lib/domain/facets";
import { capitalize, plural } from "@/lib/domain/words";
import { type Query, withQuery } from "@/lib/links";
import type { ListView } from "@/lib/server/platform/filters";
import type { Page } from "@/sdk/src/contract";
import { Filters } from "./filters";

interface ListPageProps {
  path: string;
  noun: string;
  workspace: string;
  view: ListView<Query>;
  page: Page<unknown>;
  facets: Facets;
  /** The table. */
  children: ReactNode;
}

/** What the lists of actions and conversations share: facets, paging and empty states. */
export function ListPage({ path, noun, workspace, view, page, facets, children }: ListPageProps): ReactNode {
  const { filter, cursor, problems } = view;
  const narrowed = Object.keys(filter).length > 0 || cursor !== undefined;
  const total = facets.countedOnly
    ? `At least ${plural(Math.max(facets.total, page.items.length), noun)}`
    : plural(facets.total, noun);

  const table = page.items.length > 0 && (
    <>
      {children}
      <Pager
        cursor={cursor}
        nextCursor={page.next_cursor}
        hrefOf={(next) => withQuery(path, { ...filter, cursor: next })}
      />
    </>
  );
  return (
    <>
      <PageHeader title={`${capitalize(noun)}s`}>
        <LiveRefresh key={withQuery(path, { ...filter, cursor })} initially={false} everyMs={1000} />
      </PageHeader>
      <IgnoredFilters problems={problems} />
      {table || narrowed ? (
        <Filters path={path} filter={filter} facets={facets} total={total}>
          {table || (
            <EmptyState icon={ListFilter} title={`No ${noun} matches these filters`}>
              <ButtonLink href={path}>Clear the filters</ButtonLink>
            </EmptyState>
          )}
        </Filters>
      ) : (
        <EmptyState
          icon={BookOpen}
          title={`No ${noun}s yet`}
          description="Connect an agent, or import the events or chat transcripts that you already have."
        >
          <Command run="import chats.jsonl" workspace={workspace} />
          <ButtonLink href="/connect" variant="primary">
            Connect an agent
          </ButtonLink>
        </EmptyState>
      )}
    </>
  );
}
