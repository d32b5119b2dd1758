import {
  Ban,
  Check,
  CornerDownRight,
  Hand,
  Lightbulb,
  type LucideIcon,
  Scale,
  Send,
  TimerOff,
  Undo2,
  UserX,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import type { Figure, Glyph as Name } from "@/lib/domain/picture/figure";

const ROUND = "rounded-full";
const UNSETTLED = "rounded-full border-[1.5px] border-dashed border-current text-waiting";

const LOOKS: Record<Name, { icon?: LucideIcon; className: string }> = {
  intent: { icon: Lightbulb, className: "rounded-md bg-sunken text-ink" },
  person: { icon: Check, className: `${ROUND} bg-accent text-on-accent` },
  rule: { icon: Scale, className: `${ROUND} bg-accent-soft text-accent` },
  waiting: { icon: Hand, className: UNSETTLED },
  expired: { icon: TimerOff, className: `${ROUND} bg-sunken text-muted` },
  replaced: { icon: CornerDownRight, className: `${ROUND} bg-sunken text-muted` },
  missing: { icon: UserX, className: `${ROUND} border-[1.5px] border-current text-danger` },
  stop: { className: "bg-danger [clip-path:polygon(30%_0,70%_0,100%_30%,100%_70%,70%_100%,30%_100%,0_70%,0_30%)]" },
  sent: { icon: Send, className: `${ROUND} bg-sunken text-ink` },
  unknown: { className: `${UNSETTLED} text-lg font-semibold` },
  failed: { icon: X, className: `${ROUND} bg-danger-soft text-danger` },
  effect: { className: "" },
  reversed: { icon: Undo2, className: `${ROUND} bg-danger-soft text-danger` },
  nothing: { icon: Ban, className: "text-muted" },
};

const INSIDE: Partial<Record<Name, ReactNode>> = {
  stop: <span className="h-1 w-4 rounded-xs bg-surface" />,
  unknown: "?",
  effect: <span className="size-4 rotate-45 rounded-xs bg-current" />,
};

const BOX = "grid size-8 shrink-0 place-items-center";

/** A seal for each approval, and an empty one for each that is still needed. */
function Seals({ seals }: { seals: (string | null)[] }): ReactNode {
  return (
    <span aria-hidden className="flex shrink-0 -space-x-2">
      {seals.map((initials, index) => (
        <span
          key={index}
          className={cx(
            BOX,
            "text-xs font-semibold",
            initials === null
              ? `${UNSETTLED} bg-surface`
              : `${LOOKS.person.className} outline-1 -outline-offset-3 outline-on-accent/60 ring-2 ring-surface`,
          )}
        >
          {initials === "" ? <Check className="size-4" /> : initials}
        </span>
      ))}
    </span>
  );
}

export function Glyph({ glyph, seals }: Pick<Figure, "glyph" | "seals">): ReactNode {
  if (seals?.length) return <Seals seals={seals} />;
  const { icon: Icon, className } = LOOKS[glyph];
  return (
    <span aria-hidden className={cx(BOX, className)}>
      {Icon ? <Icon className="size-4" /> : INSIDE[glyph]}
    </span>
  );
}
