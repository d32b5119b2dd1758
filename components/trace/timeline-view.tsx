"use client";

import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { useQueryState } from "nuqs";
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { cx } from "@/components/ui/cx";
import { formatTime, useZone } from "@/components/ui/time";
import type { PlacedStep, Timeline, TimelineRow } from "@/lib/domain/story/timeline";
import { ActionLine, LineTime, StepLine } from "./timeline-lines";
import { Axis, Track } from "./track";

/** Up to this many lines are all in the page, where the browser's own search finds them. */
const MOST_UNWINDOWED = 200;
const LINE_PX = 37;

interface Line {
  key: string;
  row: TimelineRow;
  /** Absent on an action's own line. */
  step?: PlacedStep;
  at: string | null;
}

function linesOf(rows: TimelineRow[], isOpen: (row: TimelineRow) => boolean): Line[] {
  return rows.flatMap((row) => {
    const steps = isOpen(row)
      ? row.steps.map((step) => ({ key: `${row.action?.id} ${step.seqs[0]}`, row, step, at: step.at }))
      : [];
    return row.action ? [{ key: row.action.id, row, at: row.steps[0]?.at ?? null }, ...steps] : steps;
  });
}

/** Paper gets every line, with every action that is not a read opened. */
function usePrinting(): boolean {
  const [printing, setPrinting] = useState(false);
  useEffect(() => {
    const done = new AbortController();
    addEventListener("beforeprint", () => flushSync(() => setPrinting(true)), done);
    addEventListener("afterprint", () => setPrinting(false), done);
    return () => done.abort();
  }, []);
  return printing;
}

/** One row an action, which opens into its steps. A long one draws only the lines in view. */
export function TimelineView({
  timelineJson,
  initiallyOpen,
}: {
  timelineJson: string;
  initiallyOpen: string[];
}): ReactNode {
  // React would take several times as long to send thousands of rows value by value.
  const { rows, breaks, startsAt, totalMs } = useMemo(() => JSON.parse(timelineJson) as Timeline, [timelineJson]);
  const [, showRaw] = useQueryState("event");
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const printing = usePrinting();
  const zone = useZone();
  const lines = useMemo(() => {
    const isOpen = ({ action }: TimelineRow): boolean =>
      !action || (printing && !action.read) || (toggled.get(action.id) ?? initiallyOpen.includes(action.id));
    return linesOf(rows, isOpen);
  }, [rows, toggled, initiallyOpen, printing]);

  const list = useRef<HTMLOListElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => setTop(Math.round((list.current?.getBoundingClientRect().top ?? 0) + scrollY)));
  const windowed = lines.length > MOST_UNWINDOWED && !printing;
  const getItemKey = useMemo(() => (index: number) => lines[index]?.key ?? index, [lines]);
  const virtual = useWindowVirtualizer({
    enabled: windowed,
    count: lines.length,
    getItemKey,
    estimateSize: () => LINE_PX,
    overscan: 20,
    scrollMargin: top,
    useFlushSync: false,
  });
  const inView = virtual.getVirtualItems();
  const indexes = windowed ? inView.map(({ index }) => index) : [...lines.keys()];
  const dayOf = (at: string | null | undefined): string => (at ? formatTime(new Date(at), "day", zone) : "");

  function draw(index: number): ReactNode {
    const { key, row, step, at } = lines[index] as Line;
    const { action } = row;
    const open = lines[index + 1]?.row === row;
    return (
      <li
        key={key}
        data-index={index}
        ref={windowed ? virtual.measureElement : undefined}
        className={cx("flex items-stretch pl-3 max-md:pr-1.5", !(action && step) && "border-t")}
      >
        {startsAt && <LineTime at={at} dated={dayOf(at) !== dayOf(lines[index - 1]?.at ?? startsAt)} />}
        {step && <StepLine step={step} nested={action !== undefined} onRaw={showRaw} />}
        {!step && action && (
          <ActionLine action={action} open={open} onToggle={() => setToggled(new Map(toggled).set(action.id, !open))} />
        )}
        {startsAt ? <Track steps={step ? [step] : row.steps} breaks={breaks} /> : <span className="w-1.5" />}
      </li>
    );
  }

  return (
    <div className="card overflow-clip text-sm">
      <div className="caption flex h-9 items-center justify-between pl-3">
        {startsAt ? formatTime(new Date(startsAt), "dayAndZone", zone) : "In order"}
        <Axis breaks={breaks} totalMs={totalMs} />
      </div>
      <ol
        ref={list}
        style={
          windowed
            ? { height: virtual.getTotalSize(), paddingTop: (inView[0]?.start ?? top) - top, overflowAnchor: "none" }
            : undefined
        }
      >
        {indexes.map(draw)}
      </ol>
    </div>
  );
}
