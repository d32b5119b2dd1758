"use client";

import { type ReactNode, useMemo, useState } from "react";
import { Bar, BarChart, type BarShapeProps, CartesianGrid, Tooltip, XAxis, YAxis, ZIndexLayer } from "recharts";
import { Annotations } from "./annotations";
import { Marks } from "./marks";
import { fillOf, inFull, inShort, type Plot, ticksFor } from "./model";
import { Swatch } from "./swatch";
import { useDrag } from "./use-drag";

const AXIS = { tickLine: false, tick: { fill: "var(--muted)", fontSize: 11 } };
const ABOVE_THE_BARS = 1000;

function Readout({ place, plot }: { place: number; plot: Plot }): ReactNode {
  const { columns, series, markers = [], currency } = plot;
  const column = columns[place];
  if (!column) return null;
  const lines = series.flatMap((one, level) => {
    const value = column.values[level]?.value;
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
      {markers.map(
        ({ column, label, title = label }) =>
          column === place && (
            <p key={label} className="mt-1 max-w-60 truncate border-t pt-1 text-muted">
              {title}
            </p>
          ),
      )}
    </div>
  );
}

/** A hairline parts the series, and the smallest value is still seen. */
function Block({ x, y, width, height, fill }: BarShapeProps): ReactNode {
  const drawn = Math.max(1.5, height - 1);
  return height > 0 && <rect x={x} y={y + height - drawn} width={width} height={drawn} fill={fill} />;
}

export function ColumnPlot(plot: Plot): ReactNode {
  const { series, columns, markers = [], currency, onRange } = plot;
  const [focused, setFocused] = useState<number>();
  const drag = useDrag(onRange);
  const { data, ticks } = useMemo(() => {
    const heights = columns.map(({ values }) => values.map(({ value }) => Math.max(0, value)));
    const tallest = Math.max(0, ...heights.map((values) => values.reduce((sum, value) => sum + value, 0)));
    return { data: heights.map((values, place) => ({ place, ...values })), ticks: ticksFor(tallest) };
  }, [columns]);
  const top = ticks.at(-1) ?? 1;

  return (
    <div className="size-full select-none [&_:is(svg,g):focus]:outline-none" {...drag.guards}>
      <BarChart
        responsive
        accessibilityLayer={false}
        data={data}
        margin={{ top: markers.length > 0 ? 24 : 8, right: 0, bottom: 0, left: 0 }}
        barCategoryGap="12%"
        className="size-full"
        {...drag.handlers}
      >
        <CartesianGrid stroke="var(--line)" vertical={false} />
        <XAxis
          {...AXIS}
          dataKey="place"
          height={22}
          stroke="var(--line-strong)"
          minTickGap={columns.length > 12 ? 28 : 6}
          interval="equidistantPreserveStart"
          tickFormatter={(place: number) => columns[place]?.label ?? ""}
        />
        <YAxis
          {...AXIS}
          axisLine={false}
          width="auto"
          domain={[0, top]}
          ticks={ticks}
          interval={0}
          tickFormatter={(value: number) => inShort(value, currency)}
        />
        <Tooltip
          cursor={{ fill: "var(--sunken)", stroke: "none" }}
          isAnimationActive={false}
          offset={24}
          defaultIndex={focused}
          wrapperStyle={{ zIndex: 10 }}
          content={({ label }) => <Readout place={Number(label)} plot={plot} />}
        />
        {series.map(({ label, colour }, level) => (
          <Bar
            key={label}
            dataKey={`${level}`}
            stackId="all"
            fill={fillOf(colour)}
            maxBarSize={44}
            isAnimationActive={false}
            shape={Block}
          />
        ))}
        <ZIndexLayer zIndex={ABOVE_THE_BARS}>
          <Marks plot={plot} top={top} onColumn={setFocused} />
          <Annotations plot={plot} dragged={drag.range} />
        </ZIndexLayer>
      </BarChart>
    </div>
  );
}
