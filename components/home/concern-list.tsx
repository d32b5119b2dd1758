import type { ReactNode } from "react";
import { RelativeTime } from "@/components/ui/time";
import { CONCERNS, type Concern } from "@/lib/domain/concerns";
import { formatCount } from "@/lib/domain/words";
import type { Concerns } from "@/lib/server/features/home/home";
import { QUEUE_LENGTH } from "@/lib/server/features/review/queue";
import { LinkRow, LinkRows } from "./link-row";

export function ConcernList({
  shown,
  concerns: { counts, nextDeadline },
  own,
}: {
  shown: Concern[];
  concerns: Concerns;
  own?: boolean;
}): ReactNode {
  return (
    <LinkRows>
      {shown.map((concern) => {
        const { href, says } = CONCERNS[concern];
        const count = counts[concern];
        const deadline = concern === "approvals" && nextDeadline && (
          <span className="block text-xs text-muted">
            {" "}
            The first expires <RelativeTime at={nextDeadline} />
          </span>
        );
        return (
          <LinkRow key={concern} href={href}>
            <span className="flex items-baseline gap-3">
              <strong
                className={own ? "min-w-7 shrink-0 text-right text-lg/5 text-waiting" : "min-w-7 shrink-0 text-right"}
              >
                {formatCount(count)}
                {concern === "review" && count === QUEUE_LENGTH && "+"}
              </strong>{" "}
              <span>
                {says[count === 1 ? 0 : 1]}
                {deadline}
              </span>
            </span>
          </LinkRow>
        );
      })}
    </LinkRows>
  );
}
