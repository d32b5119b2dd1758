"use client";

import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { Time } from "@/components/ui/time";
import type { Mark, Timeline, Track } from "@/lib/domain/picture/timeline";
import { type Break, labelsOf } from "@/lib/domain/story/scale";
import { formatDuration } from "@/lib/domain/words";
import { MOOD_TEXT } from "./mood";

const NAMES: Record<Track, string> = {
  message: "Messages",
  approval: "Approval",
  attempt: "Attempts",
  effect: "Effects",
};

const SHAPES: Record<Mark["shape"], string> = {
  dot: "-ml-1 size-2 rounded-full bg-current",
  ring: "-ml-1 size-2 rounded-full border-[1.5px] border-current bg-surface",
  wait: "border-t-2 border-dotted border-current",
  bar: "h-4 min-w-1 rounded-xs",
  read: "h-1.5 min-w-1 rounded-xs bg-current opacity-60",
  stop: "-ml-0.5 h-4 w-1 rounded-full bg-current",
  diamond: "-ml-1.25 size-2.5 rotate-45 rounded-[1px] bg-current",
};

function MarkView({ mark, chosen, onChoose }: { mark: Mark; chosen: boolean; onChoose?(): void }): ReactNode {
  const { shape, mood, left, width, label, title } = mark;
  const isOpen = shape === "bar" && mood === "doubt";
  const colour = shape === "diamond" && mood === "plain" ? "text-ink" : MOOD_TEXT[mood];
  const words = "text-[0.6875rem] leading-none whitespace-nowrap @max-2xl:hidden";
  return (
    <>
      {/* A short cut for a pointer. The keyboard reaches the same step in the picture. */}
      <span
        aria-hidden
        title={title}
        data-shape={shape}
        onClick={onChoose}
        style={{ left: `${left}%`, width: width > 0 ? `${width}%` : undefined }}
        className={cx(
          "absolute top-1/2 grid -translate-y-1/2 place-items-center after:absolute after:-inset-1",
          colour,
          SHAPES[shape],
          shape === "bar" && (isOpen ? "min-w-2.5 border border-dashed border-current bg-waiting-soft" : "bg-current"),
          onChoose && "cursor-pointer",
          chosen && "z-10 outline-2 outline-offset-2 outline-accent print:outline-0",
        )}
      >
        {label && shape === "bar" && <span className={cx(words, !isOpen && "text-page")}>{label}</span>}
      </span>
      {label && shape !== "bar" && (
        <span
          style={{ right: `${100 - left}%` }}
          className={cx(
            "absolute top-1/2 mr-2.5 -translate-y-1/2 rounded-sm bg-surface px-1 font-semibold",
            words,
            colour,
          )}
        >
          {label}
        </span>
      )}
    </>
  );
}

function BreakLabels({
  breaks,
  letters,
  className,
}: {
  breaks: Break[];
  letters: number;
  className: string;
}): ReactNode {
  return labelsOf(breaks, letters).map(({ text, left, width }) => (
    <span
      key={left}
      className={cx("absolute flex justify-center", className)}
      style={{ left: `${left}%`, width: `${width}%` }}
    >
      {text}
    </span>
  ));
}

/** The whole trace on one axis, on which idle time collapses. The story gives the same times in words. */
export function TimelineView({ timeline }: { timeline: Timeline }): ReactNode {
  const { marks, breaks, startsAt, totalMs } = timeline;
  const [chosenId, choose] = useQueryState("step");
  if (!startsAt || totalMs === 0) return null;
  const tracks = (Object.keys(NAMES) as Track[]).filter((track) => marks.some((mark) => mark.track === track));
  return (
    <figure className="@container break-inside-avoid rounded-b-md px-4 pt-3 pb-2.5 text-xs text-muted sm:px-5">
      <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 pr-1.5">
        <figcaption className="caption">Timeline</figcaption>
        <div className="relative mb-1 h-4 whitespace-nowrap">
          <BreakLabels breaks={breaks} letters={36} className="@2xl:hidden" />
          <BreakLabels breaks={breaks} letters={100} className="@max-2xl:hidden" />
        </div>
        <div aria-hidden>
          {tracks.map((track) => (
            <p key={track} className="flex h-5.5 items-center">
              {NAMES[track]}
            </p>
          ))}
        </div>
        <div aria-hidden className="relative">
          {breaks.map(({ left, width }) => (
            <span
              key={left}
              className="absolute inset-y-0 rounded-xs bg-sunken"
              style={{ left: `${left}%`, width: `${width}%` }}
            />
          ))}
          {tracks.map((track) => (
            <div key={track} className="relative h-5.5 before:absolute before:inset-x-0 before:top-1/2 before:border-t">
              {marks.map(
                (mark, index) =>
                  mark.track === track && (
                    <MarkView
                      key={index}
                      mark={mark}
                      chosen={mark.step === chosenId}
                      onChoose={mark.step ? () => choose(mark.step ?? null, { history: "push" }) : undefined}
                    />
                  ),
              )}
            </div>
          ))}
        </div>
        <p className="col-2 mt-1 flex justify-between gap-3">
          <Time at={startsAt} />
          <span>{formatDuration(totalMs)} later</span>
        </p>
      </div>
    </figure>
  );
}
