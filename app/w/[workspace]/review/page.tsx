import { ClipboardCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { z } from "zod";
import { currentCaller } from "@/app/session";
import { Turns } from "@/components/conversation/turns";
import { OpenIncidentLink } from "@/components/incidents/open-link";
import { ReviewTable } from "@/components/review/review-table";
import { VerdictBar } from "@/components/review/verdict-bar";
import { RawEvents } from "@/components/trace/raw-events";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Section } from "@/components/ui/section";
import { Tabs } from "@/components/ui/tabs";
import { Time } from "@/components/ui/time";
import { REVIEW_VERDICTS, type ReviewVerdict } from "@/lib/domain/review";
import { turnsOf } from "@/lib/domain/story/conversation";
import { tellStory } from "@/lib/domain/story/story";
import { capitalize } from "@/lib/domain/words";
import { links, withQuery } from "@/lib/links";
import { staffNames } from "@/lib/server/features/access/roster";
import type { Subject } from "@/lib/server/features/findings/subject";
import { loadTrace } from "@/lib/server/features/reads/trace";
import { QUEUE_LENGTH, reviewQueue } from "@/lib/server/features/review/queue";
import { countVerdicts, listReviews, NO_VERDICT, verdictOn } from "@/lib/server/features/review/verdicts";
import { type Caller, can } from "@/lib/server/platform/caller";
import { filterText, type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Review" };

const verdictSchema = z.enum(REVIEW_VERDICTS).optional();
const id = filterText.optional();
const querySchema = z.object({ verdict: verdictSchema, action: id, last: id, was: verdictSchema });

async function Reviewed({
  caller,
  verdict,
  cursor,
}: {
  caller: Caller;
  verdict: ReviewVerdict;
  cursor?: string;
}): Promise<ReactNode> {
  const page = await listReviews(caller, verdict, { cursor });
  if (page.items.length === 0) return <EmptyState title={`No trace has been called ${verdict}`} />;
  return (
    <>
      <ReviewTable reviews={page.items} offersIncident={verdict === "wrong" && can(caller, "findings:work")} />
      <Pager
        cursor={cursor}
        nextCursor={page.next_cursor}
        hrefOf={(next) => withQuery("/review", { verdict, cursor: next })}
      />
    </>
  );
}

async function UnderReview({
  caller,
  queue,
  actionId,
}: {
  caller: Caller;
  queue: Subject[];
  actionId?: string;
}): Promise<ReactNode> {
  const trace = actionId === undefined ? undefined : await loadTrace(caller, actionId);
  if (actionId && !trace)
    return <Notice tone="waiting">This workspace has no such trace. Check the link and the workspace.</Notice>;
  if (!actionId || !trace) {
    return (
      <EmptyState
        icon={ClipboardCheck}
        title="Nothing to review"
        description="Tools in the Sample review mode put a share of their traces here."
      >
        <ButtonLink href="/tools">See the tools</ButtonLink>
      </EmptyState>
    );
  }
  const place = queue.findIndex((subject) => subject.actionId === actionId);
  const subject = queue[place];
  const earlier = await verdictOn(caller, trace.key);
  const names = await staffNames(caller.workspace, [earlier?.reviewerId]);
  return (
    <Section
      title={tellStory(trace.dossier).headline}
      description={
        subject && (
          <>
            <Time at={subject.at} /> · {subject.release}
          </>
        )
      }
      aside={
        <Link href={links.action(actionId)} prefetch={false} className="link">
          Open the trace
        </Link>
      }
    >
      <Turns turns={turnsOf(trace.dossier)} />
      <RawEvents />
      <VerdictBar
        key={actionId}
        id={actionId}
        basedOn={earlier?.seq ?? NO_VERDICT}
        earlier={earlier && { ...earlier, reviewer: names.get(earlier.reviewerId) ?? earlier.reviewerId }}
        previous={queue[place - 1]?.actionId}
        next={queue[place + 1]?.actionId}
      />
    </Section>
  );
}

export default async function ReviewPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("traces:review");
  const { filter, cursor, problems } = readList(querySchema, await searchParams);
  const { verdict, last, was } = filter;
  const [queue, counts] = await Promise.all([reviewQueue(caller), countVerdicts(caller)]);
  const waiting =
    queue.length < QUEUE_LENGTH
      ? { label: "To review", count: queue.length }
      : { label: `To review (${QUEUE_LENGTH}+)` };
  const tabs = REVIEW_VERDICTS.map((one) => ({
    href: withQuery("/review", { verdict: one }),
    label: capitalize(one),
    count: counts[one] ?? 0,
    current: one === verdict,
  }));

  return (
    <div className="max-w-6xl">
      <PageHeader
        title="Review"
        description="A sample of traces that raised no finding. Did the agent do what the customer needed?"
      >
        <p role="status" className="text-sm text-muted">
          {last && was && (
            <>
              You called the last one {was}.{" "}
              <Link href={withQuery("/review", { action: last })} prefetch={false} className="link">
                Change that
              </Link>
            </>
          )}
        </p>
        {last && was === "wrong" && can(caller, "findings:work") && <OpenIncidentLink on={{ trace: last }} size="sm" />}
      </PageHeader>
      <IgnoredFilters problems={problems} />
      <Tabs label="Review" tabs={[{ href: "/review", ...waiting, current: !verdict }, ...tabs]} />
      {verdict ? (
        <Reviewed caller={caller} verdict={verdict} cursor={cursor} />
      ) : (
        <UnderReview caller={caller} queue={queue} actionId={filter.action ?? queue[0]?.actionId} />
      )}
    </div>
  );
}
