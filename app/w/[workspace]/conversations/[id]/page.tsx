import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { SaidAndDone } from "@/components/conversation/said-and-done";
import { Turns } from "@/components/conversation/turns";
import { RevealContact } from "@/components/evidence/reveal-contact";
import { TicketLink } from "@/components/helpdesk/ticket-link";
import { RawEvents } from "@/components/trace/raw-events";
import { Truncated } from "@/components/trace/truncated";
import { ButtonLink } from "@/components/ui/button";
import { CopyId } from "@/components/ui/copy";
import { Link } from "@/components/ui/link";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { comparisonsOf, turnsOf } from "@/lib/domain/story/conversation";
import { actionCountOf } from "@/lib/domain/story/record";

import { plural } from "@/lib/domain/words";
import { idInPath, links, withQuery } from "@/lib/links";
import { loadConversation } from "@/lib/server/features/reads/conversation";
import { can } from "@/lib/server/platform/caller";

export const metadata: Metadata = { title: "Conversation" };

const TURNS_A_PAGE = 100;
const MOST_COMPARED = 20;

interface Props {
  params: Promise<{ id: string }>;
  searchParams: Promise<{ part?: string; at?: string }>;
}

export default async function ConversationPage({ params, searchParams }: Props): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const conversation = await loadConversation(caller, idInPath((await params).id));
  if (!conversation) notFound();
  const { id, customer, dossier } = conversation;
  const turns = turnsOf(dossier);
  const parts = Math.max(1, Math.ceil(turns.length / TURNS_A_PAGE));
  const asked = await searchParams;
  const turnAsked = turns.findIndex(({ messages }) => messages.some(({ seq }) => `${seq}` === asked.at));
  const partAsked = turnAsked >= 0 ? turnAsked / TURNS_A_PAGE + 1 : Number(asked.part);
  const part = Math.min(parts, Math.max(1, Math.trunc(partAsked) || 1));
  const partHref = (number: number): string => `${withQuery(links.conversation(id), { part: number })}#messages`;

  const allActions = links.actions({ conversation_id: id });

  const description = (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-1 text-sm">
      <CopyId id={id} length={40} />
      {customer && (
        <span className="wrap-anywhere">
          Customer{" "}
          <Link href={links.customer(customer.alias)} prefetch={false} className="link">
            {customer.name ?? "since erased"}
          </Link>
        </span>
      )}
      {conversation.at ? <Time at={conversation.at} format="full" /> : <span>Time not recorded</span>}
    </div>
  );
  return (
    <>
      <PageHeader
        title="Conversation"
        description={description}
        back={{ href: links.conversations(), label: "Conversations" }}
      >
        <LiveRefresh initially={parts === 1} everyMs={2000} />
        <TicketLink conversationId={id} asButton />
        {can(caller, "contact:read") && <RevealContact conversationId={id} />}
      </PageHeader>
      {conversation.truncated && <Truncated what="conversation" dossier={dossier} href={allActions} />}

      <Section title="Said and done">
        <SaidAndDone {...comparisonsOf(dossier, MOST_COMPARED)} />
      </Section>

      <Section
        id="messages"
        title="Messages and actions"
        aside={
          dossier.deeds.length > 0 && (
            <Link href={allActions} prefetch={false} className="link">
              {plural(actionCountOf(dossier), "action")} as a list
            </Link>
          )
        }
      >
        <Turns turns={turns.slice((part - 1) * TURNS_A_PAGE, part * TURNS_A_PAGE)} />
        {parts > 1 && (
          <nav aria-label="Parts" className="mt-3 flex items-center justify-end gap-2 text-sm text-muted">
            Part {part} of {parts}
            {part > 1 && <ButtonLink href={partHref(part - 1)}>Earlier</ButtonLink>}
            {part < parts && <ButtonLink href={partHref(part + 1)}>Later</ButtonLink>}
          </nav>
        )}
      </Section>
      <RawEvents />
    </>
  );
}
