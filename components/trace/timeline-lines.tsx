import {
  ArrowRightLeft,
  Braces,
  ChevronRight,
  Diamond,
  Eye,
  Lightbulb,
  type LucideIcon,
  MessageSquare,
  ReceiptText,
  SearchCheck,
  Send,
  Stamp,
} from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { Link } from "@/components/ui/link";
import { StateBadge } from "@/components/ui/state-badge";
import { Time } from "@/components/ui/time";
import type { Phase } from "@/lib/domain/story/steps";
import type { PlacedStep, TimelineRow } from "@/lib/domain/story/timeline";
import { links } from "@/lib/links";
import { FindingFlags } from "./finding-flags";
import { MOOD_TEXT } from "./track";

const ICONS: Record<Phase, LucideIcon> = {
  intent: Lightbulb,
  decision: Stamp,
  attempt: Send,
  check: SearchCheck,
  effect: Diamond,
  receipt: ReceiptText,
  message: MessageSquare,
  handoff: ArrowRightLeft,
  note: Eye,
};

interface ActionLineProps {
  action: NonNullable<TimelineRow["action"]>;
  open: boolean;
  onToggle: () => void;
}

export function ActionLine({ action, open, onToggle }: ActionLineProps): ReactNode {
  return (
    <button
      type="button"
      aria-expanded={open}
      onClick={onToggle}
      className="flex min-w-0 flex-1 items-start gap-2 py-2 pr-2 text-left -outline-offset-2"
    >
      <ChevronRight
        aria-hidden
        className={cx("mt-0.5 size-4 shrink-0 text-muted transition-transform", open && "rotate-90")}
      />
      <span className="flex min-w-0 flex-wrap items-center gap-x-2 gap-y-1">
        <span className={cx("wrap-anywhere", action.read ? "text-muted" : "font-semibold")}>{action.title}</span>
        {!(action.read && action.state === "completed") && <StateBadge state={action.state} />}
        <FindingFlags kinds={action.findings} compact />
      </span>
    </button>
  );
}

interface StepLineProps {
  step: PlacedStep;
  nested: boolean;
  onRaw: (seqs: string) => void;
}

export function StepLine({ step, nested, onRaw }: StepLineProps): ReactNode {
  const Icon = ICONS[step.phase];
  return (
    <div className={cx("flex min-w-0 flex-1 items-start gap-2 py-2", nested && "ml-2 border-l pl-3.5")}>
      <Icon aria-hidden className={cx("mt-0.5 size-4 shrink-0", MOOD_TEXT[step.mood])} strokeWidth={1.75} />
      <p className="min-w-0 flex-1 wrap-anywhere">
        {step.text}{" "}
        {step.see && (
          <Link href={links.action(step.see)} prefetch={false} className="link print:hidden">
            Open it
          </Link>
        )}
      </p>
      <button
        type="button"
        title="Show the raw event"
        onClick={() => onRaw(step.seqs.join(","))}
        className="relative -my-0.5 flex h-6 shrink-0 items-center gap-1.5 rounded-sm px-1.5 text-xs text-muted hover:bg-sunken hover:text-ink"
      >
        <span className="sr-only">Raw event {step.seqs.join(" and ")}, source: </span>
        <span className="max-sm:sr-only">{step.source}</span>
        <span className="hidden font-mono print:inline">#{step.seqs.join(", ")}</span>
        <Braces aria-hidden className="size-3 print:hidden" />
      </button>
    </div>
  );
}

/** The time of day, under its date when that is not the date of the line above. */
export function LineTime({ at, dated }: { at: string | null; dated: boolean }): ReactNode {
  return (
    <div className="w-18 shrink-0 py-2 text-xs/5 text-muted sm:w-22">
      {at ? <Time at={at} format="clock" /> : <span title="No time was recorded">–</span>}
      {at && dated && (
        <div className="text-xs">
          <Time at={at} format="day" />
        </div>
      )}
    </div>
  );
}
