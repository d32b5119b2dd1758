import type { ReactNode } from "react";
import { ColumnChart } from "@/components/charts/column-chart";
import { colourAt } from "@/components/charts/model";
import { type Figure, kindLabel, NET_PAID, sumOf, valuesOf } from "@/lib/domain/ledger/figures";
import { monthName } from "@/lib/domain/ledger/months";
import { financeLinks } from "./links";

interface MonthChartProps {
  months: { month: string; figures: Figure[] }[];
  currency: string;
  zone: string;
}

/** What was paid out in each month, in one currency and stacked by kind. The last month is the one on show. */
export function MonthChart({ months, currency, zone }: MonthChartProps): ReactNode {
  const paid = (figures: Figure[], kind: string): number =>
    sumOf(figures, NET_PAID, { currency, kind, adjusts: false });
  const all = months.flatMap(({ figures }) => figures);
  const kinds = valuesOf(all, "kind")
    .filter((kind) => paid(all, kind) !== 0)
    .sort((a, b) => paid(all, b) - paid(all, a));
  const title = `Net paid out, in ${currency}`;
  return (
    <div className="card p-4">
      <p className="caption mb-1">{title}</p>
      <ColumnChart
        title={title}
        height={170}
        currency={currency}
        series={kinds.map((kind, place) => ({ label: kindLabel(kind), colour: colourAt(place) }))}
        columns={months.map(({ month, figures }) => ({
          label: monthName(month).slice(0, 3),
          title: monthName(month),
          href: financeLinks.report({ month, zone, currency }),
          values: kinds.map((kind) => ({ value: paid(figures, kind) })),
        }))}
      />
    </div>
  );
}
