"use client";

import type { ReactNode } from "react";
import { ColumnChart } from "@/components/charts/column-chart";
import type { Column, Series } from "@/components/charts/model";
import { useListView } from "@/components/ui/list-view";
import { formatMinute, formatTime, useZone, zoneWords } from "@/components/ui/time";
import { DAY_MS } from "@/lib/domain/durations";
import { windowWords } from "@/lib/domain/limits/sentences";
import { CHANGE_OUTCOMES } from "@/lib/domain/measures";
import type { Rhythm } from "@/lib/domain/slots";
import { capitalize, formatCount, plural } from "@/lib/domain/words";
import { type ListName, withQuery } from "@/lib/links";
import { rangeQuery, useSetRange } from "./range-picker";

const { through, stopped, failed, open, finding } = CHANGE_OUTCOMES;

/** From the bottom up, so that what went wrong lies on the axis, where its heights compare. */
const SERIES: Record<ListName, Record<string, Series>> = {
  actions: {
    finding: { label: finding.label, colour: "danger" },
    failed: { label: failed.label, colour: "ink" },
    stopped: { label: stopped.label, colour: "accent" },
    open: { label: open.label, colour: "waiting" },
    through: { label: through.label, colour: "quiet" },
    read: { label: "Reads", colour: "faint" },
  },
  conversations: {
    flagged: { label: finding.label, colour: "danger" },
    other: { label: "With no finding", colour: "quiet" },
  },
  findings: {
    about_money: { label: "Put money at risk", colour: "danger" },
    other: { label: "Others", colour: "pale" },
  },
};

/** What a slot is called on the axis, and in full. */
function namesOf(start: Date, end: Date, { length, edges }: Rhythm, zone: string): Pick<Column, "label" | "title"> {
  const span = (edges.at(-1) ?? 0) - (edges[0] ?? 0);
  if (length < DAY_MS) {
    const title = `${formatMinute(start, zone)} – ${formatTime(end, "hour", zone)}`;
    return { title, label: formatTime(start, span > DAY_MS ? "minute" : "hour", zone) };
  }
  const [first, last] = [start, new Date(end.getTime() - 1)].map((day) => formatTime(day, "date", zone));
  return {
    title: first === last ? first : `${first} – ${last}`,
    label: formatTime(start, span > 300 * DAY_MS ? "date" : "day", zone),
  };
}

/** The list's rows over time. Dragging across it, or choosing a column, sets the list's range. */
export function RangeChart({
  list,
  rhythm,
  untimed = 0,
}: {
  list: ListName;
  rhythm: Rhythm;
  untimed?: number;
}): ReactNode {
  const { filter, sort, columns: chosen } = useListView();
  const [zone, setRange] = [useZone(), useSetRange()];
  const { edges, counts, length, count, isCut } = rhythm;
  const columns = edges.slice(1).map((end, place): Column => {
    const start = edges[place] ?? end;
    return {
      ...namesOf(new Date(start), new Date(end), rhythm, zone),
      href: withQuery(`/${list}`, { ...filter, ...rangeQuery(start, end), sort, columns: chosen }),
      values: Object.keys(SERIES[list]).map((name) => ({ value: counts[name]?.[place] ?? 0 })),
    };
  });
  const each = length === DAY_MS ? "day" : windowWords(length / 1000).replace(/^1 /, "");
  return (
    <>
      <ColumnChart
        title={`${capitalize(list)} over time`}
        series={Object.values(SERIES[list])}
        columns={columns}
        height={116}
        onRange={(first, last) => setRange(edges[first], edges[last + 1])}
      />
      <p className="mt-1 flex flex-wrap justify-between gap-x-4 text-xs text-muted">
        <span>
          Per {each}, {zoneWords(zone)}.{isCut && ` Only the newest ${formatCount(count)} are drawn.`}
          {untimed > 0 && ` ${plural(untimed, "has", "have")} no recorded time, and the time of arrival stands in.`}
        </span>
        <span className="max-sm:hidden pointer-coarse:hidden print:hidden">Drag across it to set the range</span>
      </p>
    </>
  );
}
