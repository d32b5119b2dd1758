import { type MouseEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import type { MouseHandlerDataParam } from "recharts";
import type { Plot } from "./model";

export type Range = [first: number, last: number];

const columnAt = ({ activeTooltipIndex }: MouseHandlerDataParam): number | undefined =>
  activeTooltipIndex === null || activeTooltipIndex === undefined ? undefined : Number(activeTooltipIndex);

/** Dragging across columns chooses them. A press that stays in one column is a click on its mark. */
export function useDrag(onRange: Plot["onRange"]) {
  const start = useRef<number>(undefined);
  const [range, setRange] = useState<Range>();

  // A drag to the last column often ends outside the chart.
  const release = useEffectEvent(() => {
    if (range) onRange?.(...range);
    start.current = undefined;
    setRange(undefined);
  });
  useEffect(() => {
    const released = (): void => release();
    window.addEventListener("mouseup", released);
    return () => window.removeEventListener("mouseup", released);
  }, []);

  const handlers = {
    onMouseDown(at: MouseHandlerDataParam): void {
      start.current = columnAt(at);
    },
    onMouseMove(at: MouseHandlerDataParam): void {
      const [from, to] = [start.current, columnAt(at)];
      if (from === undefined || to === undefined) return;
      setRange(from === to ? undefined : [Math.min(from, to), Math.max(from, to)]);
    },
  };
  // A browser would otherwise drag the link that the press began on.
  const guards = { onDragStart: (event: MouseEvent) => event.preventDefault() };
  return { range, guards, handlers: onRange && handlers };
}
