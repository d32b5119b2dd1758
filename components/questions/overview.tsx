import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import type { Question } from "@/lib/domain/questions";
import { formatShare } from "@/lib/domain/trend";
import { capitalize, formatCount, plural } from "@/lib/domain/words";
import type { Answer, Chart } from "@/lib/server/features/questions/answer";
import type { BarsProps } from "./bars";
import { LazyChart } from "./chart";
import { colourOf, MOST_SERIES } from "./series";

const sum = (values: Iterable<number>): number => [...values].reduce((total, value) => total + value, 0);

function plotted({ chart, releases }: Answer, unit: string, split: boolean): Pick<BarsProps, "series" | "bars"> {
  const rates = chart.shape === "ranking" && chart.rates;
  if (!split) {
    const bars = chart.bars.map((bar) => ({
      label: bar.label,
      values: ["total" in bar ? bar.total : sum(bar.values.values())],
    }));
    return { series: [rates ? "Unknown" : capitalize(unit)], bars };
  }
  const affected = releases.filter(({ count }) => count > 0).map(({ release }) => release);
  const [named, others] = [affected.slice(0, MOST_SERIES), rates ? [] : affected.slice(MOST_SERIES)];
  const groups = [...named.map((release) => [release]), ...(others.length > 0 ? [others] : [])];
  const bars = chart.bars.map(({ label, values }) => ({
    label,
    values: groups.map((group) => sum(group.map((release) => values.get(release) ?? 0))),
  }));
  return { series: others.length > 0 ? [...named, "Other versions"] : named, bars };
}

function captionOf(chart: Chart): string {
  if (chart.shape === "ranking")
    return chart.rates ? "as a share of each tool's attempts" : "ranked by who caused them";
  return chart.daysPerBar === 1 ? "by UTC day" : `by ${chart.daysPerBar} days`;
}

interface OverviewProps {
  question: Question;
  answer: Answer;
  split: boolean;
  /** The agent version that the answer is narrowed to. */
  release?: string;
  hrefOf: (change: { release?: string; focus?: string }) => string;
}

function Releases({ question, answer: { releases, chart }, split, release: chosen, hrefOf }: OverviewProps): ReactNode {
  const ofAttempts = chart.shape === "ranking" && chart.rates;
  return (
    <Table label="By agent version">
      <thead>
        <tr>
          <th scope="col">Agent version</th>
          <th scope="col" className="numeric">
            {ofAttempts ? "Unknown" : capitalize(question.unit[1])}
          </th>
          <th scope="col" className="numeric">
            Rate
          </th>
        </tr>
      </thead>
      <tbody>
        {releases.map(({ release, count, of }, place) => (
          <tr key={release} aria-current={release === chosen || undefined} className="aria-current:bg-sunken">
            <th scope="row" className="wrap-anywhere">
              {split && !chosen && count > 0 && (
                <span className="mr-2 inline-block size-2.5 rounded-xs" style={{ background: colourOf(place) }} />
              )}
              {release}
            </th>
            <td className="numeric">
              {count > 0 ? (
                <Link href={hrefOf({ release })} prefetch={false} className="link">
                  {formatCount(count)}
                </Link>
              ) : (
                0
              )}{" "}
              <span className="text-muted">in {plural(of, ofAttempts ? "attempt" : "action")}</span>
            </td>
            <td className="numeric">{formatShare(count / of)}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Ranks({ answer: { chart }, hrefOf }: OverviewProps): ReactNode {
  if (chart.shape !== "ranking" || chart.bars.length === 0) return null;
  return (
    <ol aria-label="Ranking" className="mt-3 flex flex-wrap gap-x-4 gap-y-1 border-t pt-3 text-sm">
      {chart.bars.map(({ label, total }) => (
        <li key={label} className="wrap-anywhere">
          <Link href={`${hrefOf({ focus: label })}#rows`} prefetch={false} className="link">
            {label}
          </Link>{" "}
          {chart.rates ? formatShare(total) : formatCount(total)}
        </li>
      ))}
    </ol>
  );
}

/** The total, its trend or ranking, and how each agent version did. */
export function Overview(props: OverviewProps): ReactNode {
  const { question, answer, split, release } = props;
  const { chart, total } = answer;
  const ranking = chart.shape === "ranking";
  return (
    <div className="mb-8 grid items-start gap-4 xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
      <figure className="card min-w-0 p-4">
        <figcaption className="mb-3">
          <span className="text-lg font-semibold">{plural(total, ...question.unit)}</span>{" "}
          <span className="text-sm text-muted">
            {release && `of ${release}, `}
            {captionOf(chart)}
          </span>
        </figcaption>
        {chart.bars.length === 0 ? (
          <p className="text-sm text-muted">None of these actions names one, so there is nothing to rank.</p>
        ) : (
          <div style={{ height: ranking ? 48 + chart.bars.length * (chart.rates ? 52 : 26) : 220 }}>
            <LazyChart
              title={question.asks}
              ranking={ranking}
              rates={ranking && chart.rates}
              {...plotted(answer, question.unit[1], split && !release)}
            />
          </div>
        )}
        <Ranks {...props} />
      </figure>
      <div className="max-h-120 overflow-y-auto">
        <Releases {...props} />
      </div>
    </div>
  );
}
