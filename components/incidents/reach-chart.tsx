"use client";

import type { ReactNode } from "react";
import { ColumnChart } from "@/components/charts/column-chart";
import { formatTime, useZone } from "@/components/ui/time";
import { DAY_MS } from "@/lib/domain/durations";
import type { Reach } from "@/lib/domain/incidents/reach";
import { ACTION_STANDING_LABELS } from "@/lib/domain/incidents/words";
import { links } from "@/lib/links";
import type { Moment } from "@/lib/server/features/incidents/timeline";
import { ACTION_PROGRESS, STANDING_COLOURS } from "./progress";

const SERIES = ACTION_PROGRESS.map((standing) => ({
  label: ACTION_STANDING_LABELS[standing],
  colour: STANDING_COLOURS[standing],
}));

const MARKED: Partial<Record<Moment["type"], string>> = {
  "incident.opened": "Opened",
  pause: "Paused",
  rules: "New rules",
};

interface ReachChartProps {
  id: string;
  bars: Reach["bars"];
  moments: Pick<Moment, "type" | "at">[];
}

/** An incident's changes over time, by how they stand. Whole days are UTC days. */
export function ReachChart({ id, bars, moments }: ReachChartProps): ReactNode {
  const zone = useZone();
  const columns = bars.map(({ from, to, counts }) => {
    const [start, isDaily] = [new Date(from), to - from >= DAY_MS];
    return {
      label: isDaily ? formatTime(start, "day", "UTC") : formatTime(start, "minute", zone),
      title: isDaily ? formatTime(start, "dayAndZone", "UTC") : formatTime(start, "short", zone),
      href: links.actions({ incident_id: id, from: start.toISOString(), to: new Date(to).toISOString() }),
      values: ACTION_PROGRESS.map((standing) => ({ value: counts[standing] })),
    };
  });
  const markers = Object.entries(MARKED).flatMap(([type, label]) => {
    const at = Date.parse(moments.find((moment) => moment.type === type)?.at ?? "");
    const column = bars.findIndex(({ from, to }) => from <= at && at < to);
    return column < 0 ? [] : { column, label };
  });
  return <ColumnChart title="Its changes over time" series={SERIES} columns={columns} markers={markers} height={140} />;
}
