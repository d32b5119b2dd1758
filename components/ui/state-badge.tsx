import {
  Ban,
  Check,
  CheckCheck,
  Circle,
  CircleDot,
  CircleQuestionMark,
  CornerDownRight,
  Ellipsis,
  Hand,
  type LucideIcon,
  Play,
  TimerOff,
  Undo2,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { capitalize, spaced } from "@/lib/domain/words";
import type { State } from "@/sdk/src/contract";
import { Badge } from "./badge";
import type { Tone } from "./tone";

const LOOKS: Record<State, { icon: LucideIcon; tone?: Tone; dashed?: true }> = {
  completed: { icon: Check },
  reconciled: { icon: CheckCheck, tone: "verified" },
  started: { icon: Play, dashed: true },
  pending: { icon: Ellipsis, dashed: true },
  unknown: { icon: CircleQuestionMark, tone: "waiting", dashed: true },
  reversed: { icon: Undo2 },
  superseded: { icon: CornerDownRight },
  denied: { icon: Ban, tone: "danger" },
  expired: { icon: TimerOff },
  awaiting_approval: { icon: Hand, tone: "waiting" },
  failed: { icon: X, tone: "danger" },
  approved: { icon: CircleDot, dashed: true },
  proposed: { icon: Circle, dashed: true },
};

/** An action's state, with its own word and shape. */
export function StateBadge({ state }: { state: State }): ReactNode {
  return <Badge {...LOOKS[state]}>{capitalize(spaced(state))}</Badge>;
}
