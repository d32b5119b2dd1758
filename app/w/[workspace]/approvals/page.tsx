import { Inbox as InboxIcon } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ChangeCards } from "@/components/approvals/change-cards";
import { Inbox } from "@/components/approvals/inbox";
import { RequestCard } from "@/components/approvals/request-card";
import { EmptyState } from "@/components/ui/empty-state";
import { Anchor } from "@/components/ui/link";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { plural } from "@/lib/domain/words";
import { cardOf } from "@/lib/server/features/approvals/card";
import { decidedRequests, expiredRequests, waitingRequests } from "@/lib/server/features/approvals/inbox";
import { changesAwaiting } from "@/lib/server/features/two-person/decide";
import { can } from "@/lib/server/platform/caller";

export const metadata: Metadata = { title: "Approvals" };

const EMPTY = {
  waiting: {
    title: "Nothing is waiting",
    description:
      "When an agent proposes something that needs a person, it appears here at once, the most urgent first.",
  },
  besideChanges: {
    title: "No agent is waiting",
    description: "Only the changes above need a person. An agent's request would appear here at once.",
  },
  othersOnly: {
    title: "Nothing is waiting for you",
    description: "The other requests are for other groups, run on your behalf, or have your approval already.",
  },
  decided: { title: "Nothing has been decided yet", description: "The last 100 decisions will be listed here." },
  expired: {
    title: "Nothing has expired",
    description: "A request that nobody answered in time would be listed here, to be asked again.",
  },
};

const PAST = { decided: decidedRequests, expired: expiredRequests };

export default async function ApprovalsPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const query = await searchParams;
  const mayDecide = can(caller, "approvals:decide");
  const { all, mine } = await waitingRequests(caller);
  const view = query.view === "decided" || query.view === "expired" ? query.view : "waiting";
  const onlyMine = mayDecide && query.view !== "all";
  const waiting = onlyMine ? mine : all;
  const requests = view === "waiting" ? waiting : await PAST[view](caller);
  const changes = can(caller, "changes:confirm") ? await changesAwaiting(caller) : [];
  const nothingWaits = changes.length > 0 ? "besideChanges" : "waiting";
  const empty = EMPTY[view !== "waiting" ? view : all.length > 0 ? "othersOnly" : nothingWaits];
  const asked = typeof query.action === "string" ? query.action : undefined;
  const openId = asked ?? requests[0]?.id;
  const card = openId === undefined ? undefined : await cardOf(caller, openId);

  return (
    <>
      <PageHeader title="Approvals">
        {card && changes.length > 0 && (
          <Anchor href="#changes" className="link text-sm">
            {plural(changes.length, "change")} to confirm
          </Anchor>
        )}
        <LiveRefresh />
      </PageHeader>
      {!card && <ChangeCards changes={changes} />}
      <Tabs
        label="Requests"
        tabs={[
          ...(mayDecide
            ? [{ href: "/approvals", label: "For you", count: mine.length, current: view === "waiting" && onlyMine }]
            : []),
          {
            href: "/approvals?view=all",
            label: "All waiting",
            count: all.length,
            current: view === "waiting" && !onlyMine,
          },
          { href: "/approvals?view=decided", label: "Decided", current: view === "decided" },
          { href: "/approvals?view=expired", label: "Expired", current: view === "expired" },
        ]}
      />
      <Inbox key={view} view={view} requests={requests} openId={card?.action.action_id} mayDecide={mayDecide}>
        {card && <RequestCard key={card.action.action_id} card={card} />}
        {!card && asked && (
          <Notice tone="waiting">This workspace has no such request. Check the link and the workspace.</Notice>
        )}
        {!card && !asked && <EmptyState icon={InboxIcon} {...empty} />}
      </Inbox>
      {card && changes.length > 0 && (
        <div id="changes" className="mt-8">
          <ChangeCards changes={changes} />
        </div>
      )}
    </>
  );
}
