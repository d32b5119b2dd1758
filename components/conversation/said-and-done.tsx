import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { FindingFlags } from "@/components/trace/finding-flags";
import { CopyButton } from "@/components/ui/copy";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { StateBadge } from "@/components/ui/state-badge";
import type { Comparisons } from "@/lib/domain/story/conversation";
import type { Reply } from "@/lib/domain/story/reply";
import { plural } from "@/lib/domain/words";
import { links } from "@/lib/links";

export function Part({ label, aside, children }: { label: string; aside?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 space-y-1 px-4 pt-2 pb-4 wrap-anywhere">
      <div className="flex min-h-8 items-center justify-between gap-2">
        <p className="caption">{label}</p>
        {aside}
      </div>
      {children}
    </div>
  );
}

export function YouCanSay({ reply }: { reply: Reply }): ReactNode {
  return (
    <Part label="What you can say" aside={<CopyButton text={reply.text}>Copy</CopyButton>}>
      <p>{reply.text}</p>
      {reply.caution && (
        <p className="flex gap-1.5 text-sm text-waiting">
          <TriangleAlert aria-hidden className="mt-0.75 size-3.5 shrink-0" />
          {reply.caution}
        </p>
      )}
    </Part>
  );
}

/** For each action: the agent's claim, the confirmed facts, and words that are safe to pass on. */
export function SaidAndDone({ compared, total, unclassified }: Comparisons): ReactNode {
  return (
    <div className="@container flex flex-col gap-3">
      {total + unclassified === 0 && (
        <Notice>No action that changes anything is recorded here, whatever the messages say.</Notice>
      )}
      {unclassified > 0 && (
        <Notice>
          Nothing says what {plural(unclassified, "call")} here changed, because the catalogue does not know the tool.
          An admin can add it under{" "}
          <Link href="/tools" className="link">
            Tools
          </Link>
          .
        </Notice>
      )}
      {total > compared.length && (
        <p className="text-sm text-muted">
          The latest {compared.length} of {plural(total, "action")}.
        </p>
      )}
      {compared.map(({ id, title, state, findings, said, verdict, confirmed, reply }) => (
        <article key={id} className="card">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1 border-b px-4 py-2.5">
            <h3 className="font-semibold wrap-anywhere">{title}</h3>
            <StateBadge state={state} />
            <FindingFlags kinds={findings} />
            <Link href={links.action(id)} prefetch={false} className="link ml-auto text-sm">
              Open the trace
            </Link>
          </div>
          <div className="grid divide-y @3xl:grid-cols-3 @3xl:divide-x @3xl:divide-y-0">
            <Part label="The agent told the customer">
              {said ? (
                <p className="line-clamp-6">“{said}”</p>
              ) : (
                <p className="text-muted">Nothing that is on record.</p>
              )}
            </Part>
            <Part label="What is confirmed">
              <p className="font-semibold">{verdict}</p>
              <p className="text-sm text-muted">{confirmed}</p>
            </Part>
            <YouCanSay reply={reply} />
          </div>
        </article>
      ))}
    </div>
  );
}
