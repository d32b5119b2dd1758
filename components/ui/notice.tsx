import { CircleCheck, Info, type LucideIcon, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "./cx";
import { TONE_FILL, TONE_TEXT, type Tone } from "./tone";

const ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  waiting: TriangleAlert,
  danger: OctagonAlert,
  verified: CircleCheck,
};

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  /** For one that appears after something was done, so that it is read aloud. */
  role?: "alert" | "status";
  className?: string;
  children?: ReactNode;
}

/** A sentence or two that must not be missed. */
export function Notice({ tone = "neutral", title, role, className, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div role={role} className={cx("flex gap-2.5 rounded-md px-3 py-2.5 text-sm", TONE_FILL[tone], className)}>
      <Icon aria-hidden className={cx("mt-0.5 size-4 shrink-0", TONE_TEXT[tone])} />
      <div className="min-w-0 flex-1 wrap-anywhere">
        {title && <p className={cx("font-semibold", tone !== "neutral" && TONE_TEXT[tone])}>{title}</p>}
        {children}
      </div>
    </div>
  );
}
