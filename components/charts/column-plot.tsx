"use client";

import { type KeyboardEvent, type ReactNode, useMemo, useState } from "react";
import { Bar, BarChart, type BarShapeProps, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import { Link } from "@/components/ui/link";
import { Annotations } from "./annotations";
import { type Column, fillOf, inFull, inShort, type Plot, totalOf } from "./model";
import { Swatch } from "./swatch";
import { useDrag } from "./use-drag";

const AXIS = { tickLine: false, tick: { fill: "var(--muted)", fontSize: 11 } };

/** A link's place among those of its column: the whole column, and then its series from the bottom up. */
const WHOLE = -1;

interface Stop {
  column: number;
  level: number;
  href: string;
  says: string;
}

function stopsOf({ columns, series, currency }: Plot): Stop[] {
  return columns.flatMap((one, column) => {
    const marks = [{ value: totalOf(one), href: one.href }, ...one.values];
    return marks.flatMap(({ value, href }, place) => {
      const level = place + WHOLE;
      const what = level === WHOLE || series.length === 1 ? "" : `, ${series[level]?.label}`;
      const says = `${one.title ?? one.label}${what}: ${inFull(value, currency)}`;
      return href && value > 0 ? { column, level, href, says } : [];
    });
  });
}

const MOVES: Record<string, (stops: Stop[], from: Stop) => Stop | undefined> = {
  ArrowRight: (stops, from) => stops.find(({ column }) => column > from.column),
  ArrowLeft: (stops, from) => {
    const before = stops.findLast(({ column }) => column < from.column);
    return stops.find(({ column }) => column === before?.column);
  },
  ArrowUp: (stops, from) => stops.find(({ column, level }) => column === from.column && level > from.level),
  ArrowDown: (stops, from) => stops.findLast(({ column, level }) => column === from.column && level < from.level),
  Home: (stops) => stops[0],
  End: (stops) => stops.at(-1),
};

const nameOf = ({ column, level }: Pick<Stop, "column" | "level">): string => `${column} ${level}`;

function Readout({ column, plot: { series, currency } }: { column?: Column; plot: Plot }): ReactNode {
  if (!column) return null;
  const lines = series.flatMap((one, place) => {
    const value = column.values[place]?.value;
    return value ? { ...one, value } : [];
  });
  return (
    <div aria-hidden className="rounded-md border bg-raised px-2.5 py-1.5 text-xs/5 shadow-overlay">
      <p className="font-semibold">{column.title ?? column.label}</p>
      {lines.length === 0 && <p className="text-muted">None</p>}
      {lines.toReversed().map(({ label, colour, value }) => (
        <p key={label} className="flex items-center">
          <Swatch colour={colour} />
          <span className="mr-4 max-w-48 truncate text-muted">{label}</span>
          <span className="ml-auto">{inFull(value, currency)}</span>
        </p>
      ))}
    </div>
  );
}

/** The chart is one stop for Tab, however many marks it has. */
export function ColumnPlot(plot: Plot): ReactNode {
  const { series, columns, markers = [], currency, onRange } = plot;
  const [focused, setFocused] = useState<Stop>();
  const drag = useDrag(onRange);
  const stops = stopsOf(plot);
  const byName = new Map(stops.map((stop) => [nameOf(stop), stop]));
  const data = useMemo(
    () => columns.map(({ values }, place) => ({ place, ...values.map(({ value }) => Math.max(0, value)) })),
    [columns],
  );

  function move(event: KeyboardEvent<HTMLElement>): void {
    const from = byName.get((event.target as Element).getAttribute("data-mark") ?? "");
    if (!from || !MOVES[event.key]) return;
    event.preventDefault();
    const to = MOVES[event.key]?.(stops, from);
    if (to) event.currentTarget.querySelector<SVGAElement>(`[data-mark="${nameOf(to)}"]`)?.focus();
  }

  const markAt = (level: number, fill: string) =>
    function Mark({ index: column, x, y, width, height }: BarShapeProps): ReactNode {
      const stop = byName.get(nameOf({ column, level }));
      // A hairline parts the series, and the smallest is still seen.
      const box = { x, y, width, height: height > 0 ? Math.max(1.5, height - (level > 0 ? 1 : 0)) : 0, fill };
      if (!stop) return <rect {...box} pointerEvents="none" />;
      return (
        <Link
          href={stop.href}
          prefetch={false}
          aria-label={stop.says}
          data-mark={nameOf(stop)}
          tabIndex={nameOf(stop) === nameOf(focused ?? stops[0] ?? stop) ? 0 : -1}
          onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && setFocused(stop)}
          onBlur={() => setFocused(undefined)}
          className="hover:opacity-75"
        >
          <rect {...box} />
        </Link>
      );
    };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears what happens to the links inside it
    <div className="size-full select-none [&_:is(svg,g):focus]:outline-none" onKeyDown={move} {...drag.guards}>
      <BarChart
        responsive
        accessibilityLayer={false}
        data={data}
        margin={{ top: markers.length > 0 ? 26 : 16, right: 0, bottom: 0, left: 0 }}
        barCategoryGap="14%"
        className="size-full"
        {...drag.handlers}
      >
        <CartesianGrid stroke="var(--line)" vertical={false} />
        <XAxis
          {...AXIS}
          dataKey="place"
          height={22}
          stroke="var(--line-strong)"
          minTickGap={columns.length > 12 ? 28 : 4}
          interval="equidistantPreserveStart"
          tickFormatter={(place: number) => columns[place]?.label ?? ""}
        />
        <YAxis
          {...AXIS}
          axisLine={false}
          width="auto"
          allowDecimals={false}
          niceTicks="snap125"
          tickCount={4}
          tickFormatter={(value: number) => inShort(value, currency)}
        />
        <Tooltip
          cursor={{ fill: "var(--sunken)" }}
          isAnimationActive={false}
          defaultIndex={focused?.column}
          wrapperStyle={{ zIndex: 10 }}
          content={({ label }) => <Readout column={columns[Number(label)]} plot={plot} />}
        />
        {series.map(({ label, colour }, level) => (
          <Bar
            key={label}
            dataKey={`${level}`}
            stackId="all"
            maxBarSize={44}
            isAnimationActive={false}
            shape={markAt(level, fillOf(colour))}
            background={level === 0 && markAt(WHOLE, "transparent")}
          />
        ))}
        <Annotations plot={plot} dragged={drag.range} />
      </BarChart>
    </div>
  );
}
