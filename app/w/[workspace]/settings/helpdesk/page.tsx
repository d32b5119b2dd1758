import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { PatternForm } from "@/components/helpdesk/pattern-form";
import { Section } from "@/components/ui/section";
import { keyInAlias } from "@/lib/domain/envelope";
import { ticketPattern, versionOfPattern } from "@/lib/server/features/helpdesk/ticket-pattern";
import { listConversations } from "@/lib/server/features/reads/container-list";

export const metadata: Metadata = { title: "Helpdesk" };

export default async function HelpdeskPage(): Promise<ReactNode> {
  const caller = await currentCaller("workspace:manage");
  const [pattern, newest] = await Promise.all([ticketPattern(caller), listConversations(caller, {}, { limit: 10 })]);
  const example = newest.items.map((item) => item.conversation_id).find((id) => !keyInAlias(id)) ?? "ticket-4411";
  return (
    <Section
      title="Links to your tickets"
      description="If your agent sends a ticket's id as its conversation id, each conversation here can link back to that ticket."
      className="max-w-2xl"
    >
      <PatternForm saved={pattern ?? ""} version={versionOfPattern(pattern)} example={example} />
    </Section>
  );
}
