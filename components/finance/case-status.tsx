import { Check, Flag, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { OUTCOME_LABELS } from "@/lib/domain/finding-text";
import type { FindingView } from "@/lib/server/features/findings/list";

interface CaseStatusProps {
  finding: FindingView;
  /** In minor units. A duplicate is described by where its money is now, whatever its outcome said at the time. */
  money?: { recovered: number; writtenOff: number; open: number };
}

function closedAs({ finding, money }: CaseStatusProps): string {
  if (!money) return finding.resolution ? OUTCOME_LABELS[finding.resolution.outcome] : "Closed";
  if (money.recovered > 0) return money.writtenOff > 0 ? "Recovered in part" : "Recovered";
  if (money.writtenOff > 0) return "Written off";
  return finding.resolution?.outcome === "not_a_fault" ? "Not a duplicate" : "No longer a duplicate";
}

export function CaseStatus({ finding, money }: CaseStatusProps): ReactNode {
  if (finding.status === "open" || (money?.open ?? 0) > 0) {
    return (
      <Badge tone="waiting" icon={Flag}>
        Open
      </Badge>
    );
  }
  if (finding.status === "cleared") return <Badge icon={Undo2}>{money ? "No longer a duplicate" : "Cleared"}</Badge>;
  return <Badge icon={Check}>{closedAs({ finding, money })}</Badge>;
}
