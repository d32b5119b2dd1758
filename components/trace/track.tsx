import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import type { Break } from "@/lib/domain/story/scale";
import type { Mood } from "@/lib/domain/story/steps";
import type { PlacedStep } from "@/lib/domain/story/timeline";
import { formatDuration } from "@/lib/domain/words";

export const MOOD_TEXT: Record<Mood, string> = {
  plain: "text-muted",
  waiting: "text-waiting",
  doubt: "text-waiting",
  fault: "text-danger",
  proof: "text-verified",
};

const MOST_MARKS = 200;
const LABELLED_BREAKS = 2;

/** An attempt is a bar, a wait a thin line, an effect a diamond and anything else a dot. Dashed is unknown. */
function shapeOf({ phase, mood, width }: PlacedStep): string {
  if (mood === "waiting" && width > 0) return "border-t-2 border-dotted border-current";
  if (phase === "attempt") {
    return cx(
      "h-3 min-w-1.5 rounded-xs",
      mood === "doubt" ? "min-w-3 border border-dashed border-current bg-waiting-soft" : "bg-current",
    );
  }
  return phase === "effect" ? "-ml-1 size-2 rotate-45 bg-current" : "-ml-0.75 size-1.5 rounded-full bg-current";
}

/** Steps on the time axis. The sentences beside it say the same, so it is hidden from screen readers. */
export function Track({ steps, breaks }: { steps: PlacedStep[]; breaks: Break[] }): ReactNode {
  return (
    <div aria-hidden className="relative mr-5 ml-4 w-[32%] shrink-0 self-stretch max-md:hidden">
      {breaks.map(({ left, width }) => (
        <span
          key={left}
          className="absolute inset-y-0 border-x border-dashed bg-page"
          style={{ left: `${left}%`, width: `${width}%` }}
        />
      ))}
      {steps
        .slice(0, MOST_MARKS)
        .map(
          (step) =>
            step.left !== null && (
              <span
                key={step.seqs[0]}
                className={cx("absolute top-4.5 -translate-y-1/2", MOOD_TEXT[step.mood], shapeOf(step))}
                style={{ left: `${step.left}%`, width: step.width > 0 ? `${step.width}%` : undefined }}
              />
            ),
        )}
    </div>
  );
}

const describe = ({ ms, wait }: Break): string => `${formatDuration(ms)} ${wait ?? "idle"}`;

/** Over the tracks: how long each collapsed stretch was. */
export function Axis({ breaks, totalMs }: { breaks: Break[]; totalMs: number }): ReactNode {
  if (breaks.length === 0) return <span>{formatDuration(totalMs)} in all</span>;
  const longest = breaks.toSorted((a, b) => b.ms - a.ms).slice(0, LABELLED_BREAKS);
  const others = breaks.length - longest.length;
  return (
    <span title={breaks.map(describe).join(", ")} className="flex min-w-0 items-center gap-1.5">
      <span aria-hidden className="h-3.5 w-3 shrink-0 border-x border-dashed border-line-strong bg-page" />
      <span className="truncate">
        <span className="sr-only">Collapsed: </span>
        {breaks
          .filter((one) => longest.includes(one))
          .map(describe)
          .join(", ")}
        {others > 0 && `, and ${others} more`}
      </span>
    </span>
  );
}
