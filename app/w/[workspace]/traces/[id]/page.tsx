import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { type ReactNode, Suspense } from "react";
import { redirect } from "@/app/redirect";
import { currentCaller } from "@/app/session";
import { RevealContact } from "@/components/evidence/reveal-contact";
import { TraceProof } from "@/components/proof/trace-proof";
import { FlagButton, FlagNotice } from "@/components/review/flag";
import { ActionFooter } from "@/components/trace/action-footer";
import { FindingCards } from "@/components/trace/finding-cards";
import { PrintButton, PrintHeading } from "@/components/trace/print";
import { RawEvents } from "@/components/trace/raw-events";
import { StoryView } from "@/components/trace/story-view";
import { TimelineView } from "@/components/trace/timeline-view";
import { Truncated } from "@/components/trace/truncated";
import { CopyId } from "@/components/ui/copy";
import { Fact, Facts } from "@/components/ui/facts";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { tellStory } from "@/lib/domain/story/story";
import { layOut } from "@/lib/domain/story/timeline";
import { formatDuration } from "@/lib/domain/words";
import { idInPath, links } from "@/lib/links";
import { loadTrace, tracesOf } from "@/lib/server/features/reads/trace";
import { can } from "@/lib/server/platform/caller";

export const metadata: Metadata = { title: "Trace" };

/** Past this many actions, rendering the page for every new event in the workspace would cost too much. */
const MOST_FOLLOWED = 50;

export default async function TracePage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const id = idInPath((await params).id);
  const trace = await loadTrace(caller, id);
  if (!trace) {
    const [only, ...others] = await tracesOf(caller, id);
    if (!only || only === id) notFound();
    redirect(caller, others.length > 0 ? links.search(id) : links.trace(only));
  }
  const { dossier, conversationId, findings, focusId } = trace;
  const story = tellStory(dossier, focusId);
  const timeline = layOut(dossier, Date.now());
  const deeds = new Map(dossier.deeds.map((deed) => [deed.id, deed]));

  return (
    <>
      <PrintHeading workspace={caller.workspace.name} reader={caller.email} at={new Date().toISOString()} />
      <PageHeader
        title={story.headline}
        back={
          conversationId
            ? { href: links.conversation(conversationId), label: "Conversation" }
            : { href: links.actions(), label: "Actions" }
        }
      >
        <LiveRefresh initially={dossier.deeds.length + dossier.notes.length <= MOST_FOLLOWED} everyMs={2000} />
        {can(caller, "contact:read") && <RevealContact traceId={trace.id} />}
        <FlagButton caller={caller} trace={trace} />
        <PrintButton />
      </PageHeader>
      <FlagNotice caller={caller} trace={trace} />
      {trace.truncated && <Truncated what="trace" dossier={dossier} href={links.actions({ trace_id: trace.id })} />}

      <div className="grid items-start gap-x-8 xl:grid-cols-[minmax(0,1fr)_21rem] print:block">
        <Section title="What happened">
          <StoryView
            story={story}
            footer={(chapter) => <ActionFooter caller={caller} deed={deeds.get(chapter.id)} />}
          />
        </Section>
        <div>
          {findings.length > 0 && (
            <Section title="Findings">
              <FindingCards findings={findings} named={story.chapters.length > 1} />
            </Section>
          )}
          <Section title="This trace">
            <Facts>
              <Fact label="Trace">
                <CopyId id={trace.id} />
              </Fact>
              <Fact label="Conversation">{conversationId && <CopyId id={conversationId} />}</Fact>
              <Fact label="Began">
                <Time at={timeline.startsAt} format="full" />
              </Fact>
              <Fact label="Spans">{timeline.totalMs > 0 && formatDuration(timeline.totalMs)}</Fact>
            </Facts>
          </Section>
        </div>
      </div>

      <Section
        title="Timeline"
        description={!timeline.startsAt && "No times were recorded, so the steps have only their order."}
      >
        <TimelineView
          timelineJson={JSON.stringify(timeline)}
          initiallyOpen={story.chapters.map((chapter) => chapter.id)}
        />
      </Section>
      <RawEvents />
      <Suspense>
        <TraceProof caller={caller} traceKey={trace.key} />
      </Suspense>
    </>
  );
}
