"use client";

import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Skeleton } from "@/components/ui/skeleton";
import { inFull, type Plot, totalOf } from "./model";
import { Swatch } from "./swatch";

/** Recharts is larger than the rest of a page, so it loads after the page is usable. */
const LazyPlot = dynamic(() => import("./column-plot").then((module) => module.ColumnPlot), {
  ssr: false,
  loading: () => <Skeleton className="h-full" />,
});

function inWords({ columns, markers = [], currency }: Plot): string {
  const nameOf = (place: number): string => columns.at(place)?.title ?? columns.at(place)?.label ?? "";
  const totals = columns.map(totalOf);
  const [sum, most] = [totals.reduce((all, total) => all + total, 0), Math.max(0, ...totals)];
  return [
    `${inFull(sum, currency)} from ${nameOf(0)} to ${nameOf(-1)}.`,
    ...(most > 0 ? [`The most was ${inFull(most, currency)}, at ${nameOf(totals.indexOf(most))}.`] : []),
    ...markers.map(({ column, label, title = label }) => `${title} at ${nameOf(column)}.`),
    "The arrow keys move between its marks.",
  ].join(" ");
}

function Key({ series, columns, currency }: Plot): ReactNode {
  const totals = series.map((_, place) => columns.reduce((sum, { values }) => sum + (values[place]?.value ?? 0), 0));
  return (
    <ul className="mb-2 flex flex-wrap gap-x-4 text-xs/6 text-muted">
      {series.map(
        ({ label, colour, href }, place) =>
          totals[place] !== 0 && (
            <li key={label} className="min-w-0 wrap-anywhere">
              <Swatch colour={colour} />
              {href ? (
                <Link href={href} prefetch={false} className="hover:text-ink hover:underline">
                  {label} <strong className="text-ink">{inFull(totals[place] ?? 0, currency)}</strong>
                </Link>
              ) : (
                label
              )}
            </li>
          ),
      )}
    </ul>
  );
}

/** Stacked columns, mostly over time. Its key and its text come with the page, and its marks a moment later. */
export function ColumnChart({ title, height = 200, ...plot }: Plot & { title: string; height?: number }): ReactNode {
  return (
    <figure aria-label={title} className="relative min-w-0 break-inside-avoid">
      {plot.series.length > 1 && <Key {...plot} />}
      <p className="sr-only">{inWords(plot)}</p>
      <div style={{ height }}>
        <LazyPlot {...plot} />
      </div>
    </figure>
  );
}
