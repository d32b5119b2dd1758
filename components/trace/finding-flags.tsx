import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { FINDING_TITLES } from "@/lib/domain/finding-text";
import { FINDING_KINDS, type FindingKind } from "@/sdk/src/contract";

/** The gravest finding in words, and how many more there are. `compact` leaves the words to the tooltip. */
export function FindingFlags({ kinds, compact }: { kinds: readonly FindingKind[]; compact?: boolean }): ReactNode {
  const titles = FINDING_KINDS.filter((kind) => kinds.includes(kind)).map((kind) => FINDING_TITLES[kind]);
  if (titles.length === 0) return null;
  return (
    <span title={titles.join(", ")} className="relative inline-flex shrink-0 align-middle">
      <Badge tone="danger" icon={Flag}>
        {compact ? titles.length : `${titles[0]}${titles.length > 1 ? ` +${titles.length - 1}` : ""}`}
        {compact && <span className="sr-only">: {titles.join(", ")}</span>}
      </Badge>
    </span>
  );
}
