import type { ReactNode } from "react";
import { FindingFlags } from "@/components/trace/finding-flags";
import { StateBadge } from "@/components/ui/state-badge";
import type { FindingKind, State } from "@/sdk/src/contract";

/** A conversation shows the first of these that one of its actions is in. */
const TELLING_STATES: State[] = [
  "unknown",
  "awaiting_approval",
  "started",
  "pending",
  "reversed",
  "denied",
  "expired",
  "failed",
  "approved",
  "reconciled",
  "completed",
  "proposed",
];

export function Outcome({ states, findings }: { states: State[]; findings: FindingKind[] }): ReactNode {
  const state = TELLING_STATES.find((one) => states.includes(one));
  if (!state && findings.length === 0) return null;
  return (
    <span className="flex items-center gap-1.5">
      {state && <StateBadge state={state} />}
      <FindingFlags kinds={findings} compact />
    </span>
  );
}
