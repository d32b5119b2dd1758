import type { ReactNode } from "react";
import { z } from "zod";
import { orNotFound } from "@/app/or-not-found";
import { redirect } from "@/app/redirect";
import { currentCaller } from "@/app/session";
import { ActionTable } from "@/components/lists/action-table";
import { ListPager } from "@/components/lists/list-page";
import { TotalsStrip } from "@/components/lists/totals-strip";
import { LimitMeters, OpenFindings, Related } from "@/components/profile/aside";
import { ConversationLines } from "@/components/profile/conversation-lines";
import { GoneNotice, LastChange, ProfileHeader, TenantChoice } from "@/components/profile/heading";
import { Chip } from "@/components/ui/chip";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { Link } from "@/components/ui/link";
import { ListView } from "@/components/ui/list-view";
import { Section } from "@/components/ui/section";
import { csvOf, idInPath, links, withQuery } from "@/lib/links";
import { loadProfile } from "@/lib/server/features/profiles/profile";
import type { Subject } from "@/lib/server/features/profiles/subjects";
import { ACTION_SORTS, listActions } from "@/lib/server/features/reads/action-list";
import { previewAction } from "@/lib/server/features/reads/previews";
import type { Caller } from "@/lib/server/platform/caller";
import { filterText, flag, type Params, readList } from "@/lib/server/platform/filters";

export interface ProfileProps {
  params: Promise<{ id: string }>;
  searchParams: Promise<Params>;
}

const querySchema = z.object({ reads: flag("Reads are listed too"), tenant_id: filterText.optional() });

const ROWS = 20;

/** The page of a customer or of a target. */
export async function profilePage(
  find: (caller: Caller, id: string) => Promise<Subject>,
  { params, searchParams }: ProfileProps,
): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const id = idInPath((await params).id);
  const subject = await find(caller, id);
  const view = readList(querySchema, await searchParams, ACTION_SORTS);
  const { filter: query, sort, columns } = view;
  const { reads, tenant_id } = query;
  const path = links[subject.what](subject.address);

  const [profile, page] = await Promise.all([
    loadProfile(caller, subject, tenant_id).catch(orNotFound),
    listActions(caller, { ...subject.filter, tenant_id, read: reads ? undefined : false }, { ...view, limit: ROWS }),
  ]);
  // Another system may link here by the id itself, which should not stay in the address.
  if (id !== subject.address) redirect(caller, withQuery(path, { ...query, sort, columns }));
  const { totals, conversations, lastChange } = profile;
  const latest = lastChange && (await previewAction(caller, lastChange));
  const inLists = { [subject.what === "customer" ? "for_customer" : "about"]: subject.address, tenant_id };
  const showing = (withReads: boolean): string =>
    withQuery(path, { tenant_id, reads: withReads || undefined, sort, columns });
  const count = (actions: number): number | undefined => (totals.caveat ? undefined : actions);
  const choice = (
    <nav aria-label="Which actions" className="flex flex-wrap gap-1 text-ink">
      <Chip href={showing(false)} on={!reads} count={count(totals.actions - totals.reads)}>
        Changes
      </Chip>
      <Chip href={showing(true)} on={reads === true} count={count(totals.actions)}>
        With reads
      </Chip>
    </nav>
  );
  const toList = (list: string, words: string): ReactNode => (
    <Link href={withQuery(list, inLists)} prefetch={false} className="link">
      {words}
    </Link>
  );

  return (
    <ListView view={view}>
      <ProfileHeader subject={subject} profile={profile} csv={csvOf("actions", { ...inLists, sort })} />
      <IgnoredFilters problems={view.problems} />
      <GoneNotice subject={subject} erasedAt={profile.erasedAt} />
      <TenantChoice subject={subject} tenants={profile.tenants} chosen={tenant_id} path={path} />
      <div className="card mb-8 divide-y">
        {latest && <LastChange {...latest} />}
        <TotalsStrip totals={totals} path="/actions" query={inLists} />
      </div>
      <div className="grid items-start gap-x-8 xl:grid-cols-[minmax(0,1fr)_19rem]">
        <div className="min-w-0">
          <Section title="What was done" aside={toList("/actions", "Chart and filter")}>
            {page.items.length > 0 ? (
              <ActionTable rows={page.items} caption={choice} narrow />
            ) : (
              <>
                {choice}
                <p className="card mt-2 px-4 py-6 text-center text-sm text-muted">
                  No {reads ? "action" : "change"} is on record.
                </p>
              </>
            )}
            <ListPager path={path} view={view} next={page.next_cursor} />
          </Section>
          {conversations.rows.length > 0 && (
            <Section
              title="Conversations"
              aside={conversations.hasMore && toList("/conversations", "All conversations")}
            >
              <ConversationLines rows={conversations.rows} />
            </Section>
          )}
        </div>
        <div className="min-w-0">
          <OpenFindings {...profile.findings} all={withQuery("/findings", inLists)} />
          <LimitMeters limits={profile.limits} what={subject.noun.toLowerCase()} />
          <Related title={subject.what === "customer" ? "Acted on" : "Also acted on"} targets={profile.targets} />
        </div>
      </div>
    </ListView>
  );
}
