import type { ReactNode } from "react";
import { TicketLink } from "@/components/helpdesk/ticket-link";
import { Outcome } from "@/components/lists/outcome";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { tookEffectWords } from "@/lib/domain/totals";
import { capitalize } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { ConversationRow } from "@/lib/server/features/reads/conversation-rows";

export function ConversationLines({ rows }: { rows: ConversationRow[] }): ReactNode {
  return (
    <ul className="card divide-y text-sm">
      {rows.map((row) => (
        <li key={row.conversation_id} className="flex flex-wrap items-center gap-x-4 gap-y-1 px-3 py-2.5">
          <div className="min-w-0 flex-1 basis-64">
            <Link
              href={links.conversation(row.conversation_id)}
              prefetch={false}
              className="line-clamp-2 w-fit wrap-anywhere hover:underline"
            >
              {row.opening ? `“${row.opening}”` : `Conversation ${row.conversation_id}`}
            </Link>
            <p className="mt-0.5 text-xs text-muted wrap-anywhere">
              <Time at={row.at} format="minute" /> ·{" "}
              {capitalize(tookEffectWords(row.tookEffect)) || "No change took effect"}
            </p>
          </div>
          <Outcome {...row} />
          <TicketLink conversationId={row.conversation_id} />
        </li>
      ))}
    </ul>
  );
}
