import { type KeyboardEvent, type ReactNode, useState } from "react";
import { usePlotArea } from "recharts";
import { Link } from "@/components/ui/link";
import { inFull, type Plot, totalOf } from "./model";

/** A link over a whole column, or over one series of it. */
interface Stop {
  column: number;
  /** 0 for the whole column, and then its series from the bottom up. */
  level: number;
  href: string;
  says: string;
  /** The values between which it lies. */
  span: [low: number, high: number];
}

function stopsOf({ columns, series, currency }: Plot, top: number): Stop[] {
  return columns.flatMap((one, column) => {
    let below = 0;
    return [{ value: totalOf(one), href: one.href }, ...one.values].flatMap(({ value, href }, level) => {
      const span: Stop["span"] = level === 0 ? [0, top] : [below, below + value];
      if (level > 0) below += Math.max(0, value);
      const what = level === 0 || series.length === 1 ? "" : `, ${series[level - 1]?.label}`;
      const says = `${one.title ?? one.label}${what}: ${inFull(value, currency)}`;
      return href && value > 0 ? { column, level, href, says, span } : [];
    });
  });
}

const firstOf = (stops: Stop[], other?: Stop): Stop | undefined => stops.find(({ column }) => column === other?.column);

const MOVES: Record<string, (stops: Stop[], from: Stop) => Stop | undefined> = {
  ArrowRight: (stops, from) => stops.find(({ column }) => column > from.column),
  ArrowLeft: (stops, from) =>
    firstOf(
      stops,
      stops.findLast(({ column }) => column < from.column),
    ),
  ArrowUp: (stops, from) => stops.find(({ column, level }) => column === from.column && level > from.level),
  ArrowDown: (stops, from) => stops.findLast(({ column, level }) => column === from.column && level < from.level),
  Home: (stops) => stops[0],
  End: (stops) => firstOf(stops, stops.at(-1)),
};

const nameOf = ({ column, level }: Stop): string => `${column} ${level}`;

interface MarksProps {
  plot: Plot;
  /** The value at the top of the axis. */
  top: number;
  /** The column that the keyboard is on, if any. */
  onColumn: (column: number | undefined) => void;
}

/**
 * The links lie over the bars, since Recharts makes its bars anew at each render, which would drop the focus. However
 * many there are, they are one stop for Tab.
 */
export function Marks({ plot, top, onColumn }: MarksProps): ReactNode {
  const area = usePlotArea();
  const [last, setLast] = useState<string>();
  if (!area) return null;
  const stops = stopsOf(plot, top);
  const entry = stops.find((stop) => nameOf(stop) === last) ?? stops[0];
  const step = area.width / plot.columns.length;
  const heightOf = (value: number): number => (value / top) * area.height;

  function move(event: KeyboardEvent<Element>, from: Stop): void {
    const next = MOVES[event.key];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    const to = next(stops, from);
    if (to) event.currentTarget.parentElement?.querySelector<SVGAElement>(`[data-mark="${nameOf(to)}"]`)?.focus();
  }

  return (
    <g>
      {stops.map((stop) => (
        <Link
          key={nameOf(stop)}
          href={stop.href}
          prefetch={false}
          aria-label={stop.says}
          data-mark={nameOf(stop)}
          tabIndex={stop === entry ? 0 : -1}
          onKeyDown={(event) => move(event, stop)}
          onFocus={({ currentTarget }) => {
            setLast(nameOf(stop));
            if (currentTarget.matches(":focus-visible")) onColumn(stop.column);
          }}
          onBlur={() => onColumn(undefined)}
          className={stop.level > 0 ? "fill-transparent hover:fill-surface/30" : "fill-transparent"}
        >
          <rect
            x={area.x + stop.column * step}
            y={area.y + area.height - heightOf(stop.span[1])}
            width={step}
            height={heightOf(stop.span[1] - stop.span[0])}
          />
        </Link>
      ))}
    </g>
  );
}
