import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { type ReactNode, Suspense } from "react";
import { redirect } from "@/app/redirect";
import { currentCaller } from "@/app/session";
import { TraceProof } from "@/components/proof/trace-proof";
import { FlagButton, FlagNotice } from "@/components/review/flag";
import { ActionButtons, ActionFooter } from "@/components/trace/action-footer";
import { FindingCards } from "@/components/trace/finding-cards";
import { LaneView } from "@/components/trace/lane-view";
import { PrintButton, PrintHeading } from "@/components/trace/print";
import { RawEvents } from "@/components/trace/raw-events";
import { StoryLines } from "@/components/trace/story-lines";
import { TimelineView } from "@/components/trace/timeline-view";
import { TraceFacts } from "@/components/trace/trace-facts";
import { Truncated } from "@/components/trace/truncated";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { pictureOf } from "@/lib/domain/picture/picture";
import { timelineOf } from "@/lib/domain/picture/timeline";
import { linesOf } from "@/lib/domain/picture/told";
import { changesIn, type Deed } from "@/lib/domain/story/record";
import { caveatsOf, headlineOf } from "@/lib/domain/story/story";
import { plural } from "@/lib/domain/words";
import { idInPath, links } from "@/lib/links";
import { loadTrace, tracesOf } from "@/lib/server/features/reads/trace";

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
  const lanes = pictureOf(dossier, focusId);
  const timeline = timelineOf(dossier, lanes, Date.now());
  const undrawn = changesIn(dossier).filter((deed) => !lanes.some((lane) => lane.id === deed.id)).length;

  return (
    <>
      <PrintHeading workspace={caller.workspace.name} reader={caller.email} at={new Date().toISOString()} />
      <PageHeader
        title={headlineOf(dossier)}
        back={
          conversationId
            ? { href: links.conversation(conversationId), label: "Conversation" }
            : { href: links.actions(), label: "Actions" }
        }
      >
        <LiveRefresh initially={dossier.deeds.length + dossier.notes.length <= MOST_FOLLOWED} everyMs={2000} />
        <FlagButton caller={caller} trace={trace} />
        <PrintButton />
      </PageHeader>
      <FlagNotice caller={caller} trace={trace} />
      {trace.truncated && <Truncated what="trace" dossier={dossier} href={links.actions({ trace_id: trace.id })} />}

      <section
        aria-labelledby="picture"
        className={lanes.length > 0 || timeline.totalMs > 0 ? "card mb-8 divide-y" : "hidden"}
      >
        <h2 id="picture" className="sr-only border-0">
          What happened
        </h2>
        {lanes.map((lane) => {
          const deed = dossier.deeds.find((one) => one.id === lane.id) as Deed;
          return (
            <LaneView
              key={lane.id}
              lane={lane}
              numbered={lanes.length > 1}
              buttons={<ActionButtons caller={caller} deed={deed} />}
            >
              <ActionFooter caller={caller} deed={deed} />
            </LaneView>
          );
        })}
        {undrawn > 0 && (
          <p className="px-4 py-2.5 text-sm text-muted sm:px-5">
            The story lists {plural(undrawn, "more change")}. Choose one there to see it drawn.
          </p>
        )}
        <TimelineView timeline={timeline} />
      </section>

      <div className="grid items-start gap-x-8 xl:grid-cols-[minmax(0,1fr)_21rem] print:block">
        <div className="xl:order-last">
          {findings.length > 0 && (
            <Section title="Findings">
              <FindingCards findings={findings} named={lanes.length > 1} />
            </Section>
          )}
          <TraceFacts caller={caller} trace={trace} startsAt={timeline.startsAt} />
        </div>
        <Section title="The story">
          <StoryLines linesJson={JSON.stringify(linesOf(dossier, lanes))} numbered={lanes.length > 1} />
          <p className="mt-2 text-sm text-muted empty:hidden">{caveatsOf(dossier).join(" ")}</p>
        </Section>
      </div>
      <RawEvents />
      <Suspense>
        <TraceProof caller={caller} traceKey={trace.key} />
      </Suspense>
    </>
  );
}
