import type { ReactNode } from "react";
import { RevealContact } from "@/components/evidence/reveal-contact";
import { TicketLink } from "@/components/helpdesk/ticket-link";
import { CopyId } from "@/components/ui/copy";
import { Fact, Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { type Named, named } from "@/lib/domain/named";
import { links } from "@/lib/links";
import type { Trace } from "@/lib/server/features/reads/trace";
import { type Caller, can } from "@/lib/server/platform/caller";

const MOST_NAMED = 4;

function pagesOf(all: (Named | null)[], to: "customer" | "target"): ReactNode {
  const distinct = [...new Map(all.flatMap((one) => (one ? [[one.alias, one] as const] : []))).values()];
  if (distinct.length === 0) return null;
  return (
    <span className="flex flex-wrap gap-x-3">
      {distinct.slice(0, MOST_NAMED).map(({ alias, name }) => (
        <Link key={alias} href={links[to](alias)} prefetch={false} className="link">
          {name ?? "Erased"}
        </Link>
      ))}
      {distinct.length > MOST_NAMED && "and more"}
    </span>
  );
}

/** Whom and what the trace concerns, with the ids that lead back to it. */
export function TraceFacts({
  caller,
  trace,
  startsAt,
}: {
  caller: Caller;
  trace: Trace;
  startsAt: string | null;
}): ReactNode {
  const { id, conversationId, actions } = trace;
  const customers = actions.map(({ row }) => named(row.customerId, row.customerKey));
  const targets = actions.map(({ row }) => named(row.target, row.targetKey));
  return (
    <Section title="This trace" aside={can(caller, "contact:read") && <RevealContact traceId={id} />}>
      <Facts>
        <Fact label="Customer">{pagesOf(customers, "customer")}</Fact>
        <Fact label="Acted on">{pagesOf(targets, "target")}</Fact>
        <Fact label="Trace">
          <CopyId id={id} />
        </Fact>
        <Fact label="Conversation">
          {conversationId && (
            <>
              <CopyId id={conversationId} /> <TicketLink conversationId={conversationId} />
            </>
          )}
        </Fact>
        <Fact label="Began">
          <Time at={startsAt} format="full" />
        </Fact>
      </Facts>
    </Section>
  );
}
