import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { type Break, labelsOf } from "@/lib/domain/story/scale";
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
const WIDTH = "relative mr-5 ml-4 w-[32%] shrink-0 max-md:hidden print:hidden";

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
    <div aria-hidden className={cx(WIDTH, "self-stretch")}>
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

/** Over the tracks: what each collapsed stretch stands for. */
export function Axis({ breaks, totalMs }: { breaks: Break[]; totalMs: number }): ReactNode {
  return (
    <div className={cx(WIDTH, "h-4 font-normal whitespace-nowrap")}>
      {breaks.length === 0 && totalMs > 0 && <span className="absolute right-0">{formatDuration(totalMs)} in all</span>}
      {labelsOf(breaks).map(({ text, left, width }) => (
        <span key={left} className="absolute flex justify-center" style={{ left: `${left}%`, width: `${width}%` }}>
          {text}
        </span>
      ))}
    </div>
  );
}
