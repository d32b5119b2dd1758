"use client";

import { ArrowUpRight } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { buttonClass } from "@/components/ui/button";
import { Anchor } from "@/components/ui/link";
import { ticketLink } from "@/lib/domain/ticket-link";

const Pattern = createContext<string | undefined>(undefined);

export function TicketPattern({ pattern, children }: { pattern?: string; children: ReactNode }): ReactNode {
  return <Pattern value={pattern}>{children}</Pattern>;
}

export const useHasTickets = (): boolean => use(Pattern) !== undefined;

/** Opens a conversation's ticket in the helpdesk. It is nothing at all if the workspace has set no link. */
export function TicketLink({
  conversationId,
  asButton,
}: {
  conversationId?: string | null;
  asButton?: boolean;
}): ReactNode {
  const href = ticketLink(use(Pattern), conversationId);
  if (!href) return null;
  return (
    <Anchor
      href={href}
      target="_blank"
      rel="noreferrer"
      title={href}
      className={asButton ? buttonClass() : "link inline-flex min-h-6 shrink-0 items-center gap-0.5 print:hidden"}
    >
      {asButton ? "Open the ticket" : "Ticket"}
      <ArrowUpRight aria-hidden className="size-3" />
    </Anchor>
  );
}
