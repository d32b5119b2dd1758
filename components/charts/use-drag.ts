import { type MouseEvent, useRef, useState } from "react";
import type { MouseHandlerDataParam } from "recharts";
import type { Plot } from "./model";

export type Range = [first: number, last: number];

const columnAt = ({ activeTooltipIndex }: MouseHandlerDataParam): number | undefined =>
  activeTooltipIndex === null || activeTooltipIndex === undefined ? undefined : Number(activeTooltipIndex);

/** Dragging across columns chooses them. A press that stays in one column is a click on its mark. */
export function useDrag(onRange: Plot["onRange"]) {
  const start = useRef<number>(undefined);
  const [range, setRange] = useState<Range>();

  function end(): void {
    start.current = undefined;
    setRange(undefined);
  }

  const handlers = {
    onMouseDown(at: MouseHandlerDataParam): void {
      start.current = columnAt(at);
    },
    onMouseMove(at: MouseHandlerDataParam): void {
      const [from, to] = [start.current, columnAt(at)];
      if (from === undefined || to === undefined) return;
      setRange(from === to ? undefined : [Math.min(from, to), Math.max(from, to)]);
    },
    onMouseUp(): void {
      if (range) onRange?.(...range);
      end();
    },
    onMouseLeave: end,
  };
  // A browser would otherwise drag the link that the press began on.
  const guards = { onDragStart: (event: MouseEvent) => event.preventDefault() };
  return { range, guards, handlers: onRange && handlers };
}
