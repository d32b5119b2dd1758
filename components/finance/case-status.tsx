import { Check, Flag, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { OUTCOME_LABELS } from "@/lib/domain/finding-text";
import { formatMoney } from "@/lib/domain/money";
import type { FindingView } from "@/lib/server/features/findings/list";

function outcomeOf({ outcome, amount }: NonNullable<FindingView["resolution"]>, excess: FindingView["amount"]): string {
  if (outcome === "not_a_fault") return "Not a duplicate";
  const isPart = amount && excess && amount.minor < excess.minor;
  return isPart ? `${OUTCOME_LABELS[outcome]} in part: ${formatMoney(amount)}` : OUTCOME_LABELS[outcome];
}

export function CaseStatus({ finding: { status, resolution, amount } }: { finding: FindingView }): ReactNode {
  if (status === "resolved" && resolution) return <Badge icon={Check}>{outcomeOf(resolution, amount)}</Badge>;
  if (status === "cleared") return <Badge icon={Undo2}>Cleared by a reversal</Badge>;
  return (
    <Badge tone="waiting" icon={Flag}>
      Open
    </Badge>
  );
}
