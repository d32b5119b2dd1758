import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import * as measures from "@/lib/domain/measures";
import { formatMoney } from "@/lib/domain/money";
import { formatShare } from "@/lib/domain/trend";
import { formatCount, plural } from "@/lib/domain/words";
import { type ActionQuery, links } from "@/lib/links";
import type { Performance } from "@/lib/server/features/agents/performance";

const { countOf, fractionOf, RATES, shareIn, sumsOf, waitsIn, WENT_THROUGH } = measures;

/** One number about some cells, ready to show. */
export interface Figure {
  /** Undefined when there is nothing to measure. */
  value?: number;
  text: string;
  /** The actions behind it, if it has any. */
  rows?: measures.Selection;
  /** What a share or a sum is made of. */
  detail?: string;
}

export type Measure = (cells: measures.Cell[]) => Figure;

const NOTHING: Figure = { text: "–" };

export const counted =
  (rows: measures.Selection): Measure =>
  (cells) => {
    const value = countOf(cells, rows);
    return { value, text: formatCount(value), rows: value > 0 ? rows : undefined };
  };

export const rated =
  (id: measures.RateId): Measure =>
  (cells) => {
    const share = shareIn(cells, id);
    const value = fractionOf(share);
    if (value === undefined) return NOTHING;
    const detail = `${formatCount(share.count)} of ${formatCount(share.of)}`;
    return { value, text: formatShare(value), detail, rows: value > 0 ? RATES[id].part : undefined };
  };

export const moved =
  (currency: string | undefined): Measure =>
  (cells) => {
    const rows = { ...WENT_THROUGH, currency };
    const [sum] = sumsOf(cells, rows, "paidMinor");
    return sum
      ? { value: sum.minor, text: formatMoney(sum), rows, detail: `in ${plural(sum.actions, "action")}` }
      : NOTHING;
  };

export const currenciesIn = (cells: measures.Cell[]): string[] =>
  sumsOf(cells, WENT_THROUGH, "paidMinor").map(({ currency }) => currency);

export const medianWait: Measure = (cells) => {
  const { median, decided } = waitsIn(cells);
  if (!median) return NOTHING;
  const text = Number.isFinite(median.underMs) ? `Under ${median.limit}` : "Over a day";
  return { value: median.underMs, text, detail: `of ${plural(decided, "decision")}` };
};

interface FigureLinkProps {
  figure: Figure;
  /** Whose actions, and when. */
  scope: ActionQuery;
  /** What it measures, for those who hear the link without its surroundings. */
  name: string;
  className?: string;
  children?: ReactNode;
}

export function FigureLink({
  figure,
  scope,
  name,
  className = "",
  children = figure.text,
}: FigureLinkProps): ReactNode {
  if (!figure.rows) return <span className={className}>{children}</span>;
  return (
    <Link
      href={links.actions({ ...scope, ...figure.rows })}
      prefetch={false}
      className={`relative decoration-line-strong underline-offset-3 hover:underline ${className}`}
    >
      <span className="sr-only">{name}: </span>
      {children}
    </Link>
  );
}

interface ComparedProps {
  name: string;
  measure: Measure;
  performance: Performance;
}

/** "Under 5 min" loses its capital, and "CHF 12.00" does not. */
const midSentence = (text: string): string => text.replace(/^[A-Z][a-z]+ /, (word) => word.toLowerCase());

/** The same figure in the period before. Neither way is coloured, since more is not always worse. */
export function Before({ name, measure, performance: { agent, cells, before } }: ComparedProps): ReactNode {
  const [now, then] = [measure(cells), before?.cells.length ? measure(before.cells) : NOTHING];
  if (!before || then.value === undefined) return null;
  const hasMoved = now.text !== then.text && now.value !== undefined;
  const rose = (now.value ?? 0) > then.value;
  const Arrow = rose ? ArrowUp : ArrowDown;
  return (
    <FigureLink
      figure={then}
      scope={{ agent, ...before.period }}
      name={`${name}, before`}
      className="whitespace-nowrap"
    >
      {hasMoved && <Arrow role="img" aria-label={rose ? "Up, " : "Down, "} className="mr-0.5 mb-px inline size-3" />}
      {now.text === then.text ? "as before" : `${hasMoved ? "from" : "was"} ${midSentence(then.text)}`}
    </FigureLink>
  );
}

/** A headline figure, over the same in the period before. */
export function Headline(props: ComparedProps): ReactNode {
  const { name, measure, performance } = props;
  const { agent, period, cells } = performance;
  return (
    <div className="min-w-0">
      <p className="text-xs text-muted">{name}</p>
      <p className="mt-0.5 text-2xl font-semibold tracking-tight wrap-anywhere">
        <FigureLink figure={measure(cells)} scope={{ agent, ...period }} name={name} />
      </p>
      <p className="text-xs/6 text-muted empty:hidden">
        <Before {...props} />
      </p>
    </div>
  );
}
