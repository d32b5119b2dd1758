import { Check, Flag, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { type FindingStatus, OUTCOME_LABELS, type Outcome } from "@/lib/domain/finding-text";

export function StatusBadge({ status, outcome }: { status: FindingStatus; outcome?: Outcome }): ReactNode {
  if (status === "cleared") return <Badge icon={Undo2}>Cleared</Badge>;
  if (status === "resolved") return <Badge icon={Check}>{outcome ? OUTCOME_LABELS[outcome] : "Resolved"}</Badge>;
  return (
    <Badge tone="waiting" icon={Flag}>
      Open
    </Badge>
  );
}
