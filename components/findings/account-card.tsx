import type { ReactNode } from "react";
import { Passages } from "@/components/trace/story-view";
import { StateBadge } from "@/components/ui/state-badge";
import { Time } from "@/components/ui/time";
import type { Account } from "@/lib/server/features/review/incident";
import { ActionLink } from "./action-link";

/** One action's story, to be read beside another's. */
export function AccountCard({ account: { subject, chapter } }: { account: Account }): ReactNode {
  return (
    <article className="card p-4 text-sm">
      <div className="flex items-start justify-between gap-3">
        <h3 className="text-base font-semibold">
          <ActionLink action={subject} />
        </h3>
        <StateBadge state={subject.state} />
      </div>
      <p className="mb-3 text-muted wrap-anywhere">
        <Time at={subject.at} /> · {subject.release}
      </p>
      <Passages passages={chapter.passages} references={chapter.references} />
    </article>
  );
}
