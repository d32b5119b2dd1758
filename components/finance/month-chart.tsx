import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { Link } from "@/components/ui/link";
import { type Figure, kindLabel, NET_PAID, sumOf, valuesOf } from "@/lib/domain/ledger/figures";
import { monthName } from "@/lib/domain/ledger/months";
import { formatMoney, toMajor } from "@/lib/domain/money";
import { financeLinks } from "./links";

const FILLS = ["bg-accent", "bg-accent/45", "bg-ink/60", "bg-ink/25"];
const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

interface MonthChartProps {
  months: { month: string; figures: Figure[] }[];
  currency: string;
  zone: string;
}

/** What was paid out in each month, in one currency and stacked by kind. The last month is the one on show. */
export function MonthChart({ months, currency, zone }: MonthChartProps): ReactNode {
  const paid = (figures: Figure[], kind?: string): number =>
    sumOf(figures, NET_PAID, { currency, kind, adjusts: false });
  const all = months.flatMap(({ figures }) => figures);
  const kinds = valuesOf(all, "kind")
    .filter((kind) => paid(all, kind) !== 0)
    .sort((a, b) => paid(all, b) - paid(all, a));
  const heightOf = (figures: Figure[]): number =>
    kinds.reduce((sum, kind) => sum + Math.max(0, paid(figures, kind)), 0);
  const tallest = Math.max(1, ...months.map(({ figures }) => heightOf(figures)));
  const fillOf = (kind: string): string | undefined => FILLS[Math.min(kinds.indexOf(kind), FILLS.length - 1)];
  return (
    <figure className="card p-4">
      <ol className="grid grid-cols-6 gap-1 sm:grid-cols-12 sm:gap-2">
        {months.map(({ month, figures }, place) => {
          const total = { minor: paid(figures), currency };
          const isShown = place === months.length - 1;
          return (
            <li key={month} className={place < months.length / 2 ? "max-sm:hidden" : undefined}>
              <Link
                href={financeLinks.report({ month, zone, currency })}
                prefetch={false}
                title={`${monthName(month)}: ${formatMoney(total)}`}
                className="block rounded-sm text-center text-xs hover:bg-sunken"
              >
                <span className="flex h-36 flex-col justify-end border-b border-line-strong">
                  {total.minor !== 0 && <span>{SHORT.format(Number(toMajor(total)))}</span>}
                  {kinds.toReversed().map((kind) => (
                    <span
                      key={kind}
                      className={cx("mx-auto w-3/5 shrink-0", fillOf(kind))}
                      style={{ height: `${(Math.max(0, paid(figures, kind)) / tallest) * 85}%` }}
                    />
                  ))}
                </span>
                <span className={cx("block py-1", isShown ? "font-semibold" : "text-muted")}>
                  {monthName(month).slice(0, 3)}
                </span>
              </Link>
            </li>
          );
        })}
      </ol>
      <figcaption className="mt-2 flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
        <span>Net paid out, in {currency}</span>
        {kinds.map((kind) => (
          <span key={kind} className="flex items-center gap-1.5">
            <span className={cx("size-2.5", fillOf(kind))} />
            {kindLabel(kind)}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
