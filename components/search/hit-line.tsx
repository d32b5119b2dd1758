import { List, MessagesSquare, Package, Route, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { Outcome } from "@/components/lists/outcome";
import { Time } from "@/components/ui/time";
import type { Hit } from "./hit";

const ICONS = { action: List, trace: Route, conversation: MessagesSquare, customer: UserRound, target: Package };

export function HitLine({ hit }: { hit: Hit }): ReactNode {
  const Icon = ICONS[hit.what];
  return (
    <span className="flex min-w-0 flex-1 items-center gap-3 text-sm">
      <Icon aria-hidden className="size-4 shrink-0 text-muted" strokeWidth={1.75} />
      <span className="min-w-0 flex-1">
        <span className="line-clamp-2 wrap-anywhere sm:line-clamp-1">{hit.title}</span>
        <span className="block truncate text-xs text-muted">{hit.note}</span>
      </span>
      <span className="flex shrink-0 items-end gap-1 max-sm:flex-col sm:items-center sm:gap-3">
        <Outcome {...hit} />
        {hit.at && (
          <span className="text-xs text-muted">
            <Time at={hit.at} format="date" />
          </span>
        )}
      </span>
    </span>
  );
}
