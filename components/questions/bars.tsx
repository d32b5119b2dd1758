"use client";

import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import { formatShare } from "@/lib/domain/trend";
import { clipped, formatCount } from "@/lib/domain/words";
import { colourOf } from "./series";

export interface BarsProps {
  title: string;
  /** A ranking's bars lie on their side. */
  ranking: boolean;
  /** Rates cannot be added up, so their bars stand side by side. */
  rates: boolean;
  series: string[];
  /** `values` are in the order of `series`. */
  bars: { label: string; values: number[] }[];
}

const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--muted)", fontSize: 12 } };
const TOOLTIP = { background: "var(--raised)", border: "1px solid var(--line)", borderRadius: 6, fontSize: 13 };
const DAY = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

export function Bars({ title, ranking, rates, series, bars }: BarsProps): ReactNode {
  const format = rates ? formatShare : formatCount;
  const values = {
    ...AXIS,
    type: "number",
    tickFormatter: format,
    allowDecimals: rates,
    niceTicks: "snap125",
  } as const;
  const labels = { ...AXIS, type: "category", dataKey: "label" } as const;
  return (
    <BarChart responsive title={title} data={bars} layout={ranking ? "vertical" : "horizontal"} className="size-full">
      <CartesianGrid stroke="var(--line)" horizontal={!ranking} vertical={ranking} />
      {ranking ? (
        <XAxis {...values} />
      ) : (
        <XAxis {...labels} minTickGap={24} tickFormatter={(day) => DAY.format(new Date(day))} />
      )}
      {ranking ? (
        <YAxis {...labels} width="auto" interval={0} tickFormatter={(label) => clipped(label, 24)} />
      ) : (
        <YAxis {...values} width="auto" />
      )}
      <Tooltip
        cursor={{ fill: "var(--sunken)" }}
        contentStyle={TOOLTIP}
        itemStyle={{ color: "var(--ink)" }}
        formatter={(value) => format(Number(value))}
        isAnimationActive={false}
      />
      {series.map((name, place) => (
        <Bar
          key={name}
          name={name}
          dataKey={(bar: BarsProps["bars"][number]) => bar.values[place]}
          stackId={rates ? undefined : "all"}
          fill={colourOf(place)}
          maxBarSize={22}
          isAnimationActive={false}
        />
      ))}
    </BarChart>
  );
}
