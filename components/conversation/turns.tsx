import type { ReactNode } from "react";
import { FindingFlags } from "@/components/trace/finding-flags";
import { OpenRawEvent } from "@/components/trace/raw-events";
import { cx } from "@/components/ui/cx";
import { Disclosure } from "@/components/ui/disclosure";
import { Link } from "@/components/ui/link";
import { StateBadge } from "@/components/ui/state-badge";
import { Time } from "@/components/ui/time";
import type { Message, Turn } from "@/lib/domain/story/conversation";
import type { ActionLine } from "@/lib/domain/story/line";
import { formatCount, plural } from "@/lib/domain/words";
import { links, messageAnchor } from "@/lib/links";

const SPEAKERS = { customer: "Customer", agent: "Agent", operator: "Staff", handoff: "Handoff" };
const MOST_ACTIONS = 30;

function MessageView({
  message: { seq, role, text, at, leftOut },
  dated,
}: {
  message: Message;
  dated: boolean;
}): ReactNode {
  return (
    <div id={messageAnchor(seq)} className="grid scroll-mt-24 items-start gap-x-4 sm:grid-cols-[5.5rem_minmax(0,1fr)]">
      <div className="flex gap-x-2 pt-[3px] text-xs text-muted sm:flex-col">
        <span className={cx("font-semibold", role === "customer" && "text-ink")}>{SPEAKERS[role]}</span>
        {at && <Time at={at} format="clock" />}
        {at && dated && <Time at={at} format="day" />}
      </div>
      <p
        className={cx(
          "max-w-2xl whitespace-pre-line wrap-anywhere",
          role === "customer" && "w-fit rounded-md bg-sunken px-2.5 py-1.5 sm:-my-1.5 sm:-ml-2.5",
          (text === null || role === "handoff") && "text-muted",
        )}
      >
        {leftOut ? (
          <OpenRawEvent seq={seq}>This message came with a large payload. Open it</OpenRawEvent>
        ) : (
          (text ?? "The words of this message are not on record, or have been erased.")
        )}
      </p>
    </div>
  );
}

function Actions({ actions, className }: { actions: ActionLine[]; className: string }): ReactNode {
  if (actions.length === 0) return null;
  return (
    <ul className="flex flex-col gap-1.5">
      {actions.slice(0, MOST_ACTIONS).map(({ id, title, state, findings }) => (
        <li key={id}>
          <Link href={links.action(id)} prefetch={false} className={cx("flex items-start gap-1.5 text-sm", className)}>
            <span className="min-w-0 flex-1 wrap-anywhere">{title}</span>
            <FindingFlags kinds={findings} compact />
            <StateBadge state={state} />
          </Link>
        </li>
      ))}
      {actions.length > MOST_ACTIONS && (
        <li className="text-sm text-muted">And {formatCount(actions.length - MOST_ACTIONS)} more, in the trace.</li>
      )}
    </ul>
  );
}

function Reads({ reads }: { reads: ActionLine[] }): ReactNode {
  if (reads.length === 0) return null;
  const unanswered = reads.filter(({ state }) => state === "unknown" || state === "failed").length;
  return (
    <Disclosure
      summary={`${plural(reads.length, "read")}${unanswered > 0 ? `, ${unanswered} with no usable answer` : ""}`}
    >
      <Actions actions={reads} className="min-h-6 pl-4.5 text-muted hover:text-ink" />
    </Disclosure>
  );
}

/** The messages on the left, and on the right what the agent did in answer to each. */
export function Turns({ turns }: { turns: Turn[] }): ReactNode {
  return (
    <ol className="card divide-y overflow-clip">
      {turns.map(({ seq, messages, changes, reads }) => (
        <li key={seq} className="grid lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
          <div className="flex flex-col gap-4 p-4">
            {messages.map((message, index) => (
              <MessageView key={message.seq} message={message} dated={index === 0} />
            ))}
            {messages.length === 0 && <p className="text-sm text-muted">No message was recorded.</p>}
          </div>
          <div className="flex flex-col gap-2 bg-page p-4 max-lg:empty:hidden lg:border-l">
            <Reads reads={reads} />
            <Actions actions={changes} className="card px-3 py-2 hover:border-line-strong" />
          </div>
        </li>
      ))}
    </ol>
  );
}
