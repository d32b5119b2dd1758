import { TriangleAlert } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import type { Placed } from "@/lib/domain/picture/layout";
import { formatCount } from "@/lib/domain/words";
import { Glyph } from "./glyph";

/** Stripes keep a wrong effect apart from a right one in greyscale. */
const STRIPED = "bg-[repeating-linear-gradient(135deg,transparent_0_7px,rgb(0_0_0/0.1)_7px_14px)]";

function lookOf({ body, mood }: Placed): string {
  if (body === "bare") return "border-transparent text-muted hover:bg-sunken";
  if (body === "solid") return cx("border-transparent text-page", mood === "fault" ? `bg-danger ${STRIPED}` : "bg-ink");
  if (body === "dashed") return "border-dashed border-waiting bg-waiting-soft/50 hover:bg-waiting-soft";
  return mood === "fault"
    ? "border-danger/60 bg-surface hover:border-danger"
    : "border-line-strong bg-surface hover:border-muted";
}

/** One step of the picture. In a narrow cell its glyph stands over its words. */
export function StepButton({ step, ...props }: { step: Placed } & ComponentProps<"button">): ReactNode {
  const { body, column, glyph, seals, label, note, alarm, count } = step;
  const isSolid = body === "solid";
  const isEffect = glyph === "effect" || glyph === "reversed";
  return (
    <button
      type="button"
      data-step={step.id}
      data-body={body}
      className={cx(
        "relative flex min-h-14 w-full items-center gap-x-2.5 gap-y-1 rounded-lg border-[1.5px] px-2.5 py-2 text-left outline-offset-4 transition-colors",
        "aria-expanded:ring-2 aria-expanded:ring-accent aria-expanded:ring-offset-2 aria-expanded:ring-offset-surface",
        "@max-[9rem]/cell:flex-col @max-[9rem]/cell:items-start @max-[9rem]/cell:px-2 @max-[9rem]/cell:py-2",
        lookOf(step),
      )}
      {...props}
    >
      <Glyph glyph={glyph} seals={seals} />
      <span className="flex max-w-full min-w-0 flex-col">
        <span className="sr-only">{column}: </span>
        <span
          className={cx(
            "line-clamp-2 wrap-break-word",
            column === "effect" && body !== "bare" ? "text-lg/5.5 tracking-tight" : "text-sm",
            body !== "bare" && "font-semibold",
            glyph === "reversed" && "line-through",
          )}
        >
          {label}{" "}
        </span>
        {note && (
          <span
            className={cx(
              "line-clamp-2 text-xs wrap-anywhere",
              !isSolid && "text-muted",
              isEffect && !count && "font-mono",
            )}
          >
            {note}{" "}
          </span>
        )}
      </span>
      {(alarm || count) && (
        <span className="absolute -top-3 right-1.5 flex h-4.5 items-center gap-1 rounded-full border border-danger bg-surface px-1.5 text-[0.6875rem] font-semibold whitespace-nowrap text-danger">
          {alarm && <TriangleAlert aria-hidden className="size-2.5" strokeWidth={2.5} />}
          {alarm} {count && `×${formatCount(count)}`}
        </span>
      )}
    </button>
  );
}
