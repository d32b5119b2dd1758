import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "./cx";
import { TONE_FILL, TONE_TEXT, type Tone } from "./tone";

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  /** Dashed means pending or unknown. */
  dashed?: boolean;
  children: ReactNode;
}

/** A status in a word. Give it an icon too, so that it survives greyscale. */
export function Badge({ tone = "neutral", icon: Icon, dashed, children }: BadgeProps): ReactNode {
  return (
    <span
      className={cx(
        "inline-flex h-5 shrink-0 items-center gap-1 rounded-sm border px-1.5 align-middle text-xs font-normal whitespace-nowrap",
        TONE_TEXT[tone],
        dashed ? "border-dashed border-current" : `border-transparent ${TONE_FILL[tone]}`,
      )}
    >
      {Icon && <Icon aria-hidden className="size-3" strokeWidth={2.25} />}
      {children}
    </span>
  );
}
