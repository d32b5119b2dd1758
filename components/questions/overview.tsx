import type { ReactNode } from "react";
import { BarList, type BarRow } from "@/components/charts/bar-list";
import { ColumnChart } from "@/components/charts/column-chart";
import { colourAt, MOST_SERIES } from "@/components/charts/model";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import type { Question } from "@/lib/domain/questions";
import { formatDay, formatDays, formatShare, lengthOf, type Period } from "@/lib/domain/trend";
import { capitalize, formatCount, plural } from "@/lib/domain/words";
import type { Answer, Chart } from "@/lib/server/features/questions/answer";

function captionOf(chart: Chart): string {
  if (chart.shape === "ranking")
    return chart.rates ? "as a share of each tool's attempts" : "ranked by who caused them";
  const days = chart.bars[0] ? lengthOf(chart.bars[0]) : 1;
  return days === 1 ? "by UTC day" : `by ${days} days`;
}

interface OverviewProps {
  question: Question;
  answer: Answer;
  split: boolean;
  /** The agent version that the answer is narrowed to. */
  release?: string;
  hrefOf: (change: Period & { release?: string; focus?: string }) => string;
}

type ChartProps<Shape> = OverviewProps & { chart: Extract<Chart, { shape: Shape }> };

function Releases({ question, answer: { releases, chart }, release: chosen, hrefOf }: OverviewProps): ReactNode {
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
        {releases.map(({ release, count, of }) => (
          <tr key={release} aria-current={release === chosen || undefined} className="aria-current:bg-sunken">
            <th scope="row" className="wrap-anywhere">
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

/** The worst versions each get a series. The rest share the last, which no one link can open. */
function Trend({ question, answer, chart, split, release: chosen, hrefOf }: ChartProps<"trend">): ReactNode {
  const affected = answer.releases.filter(({ count }) => count > 0).map(({ release }) => release);
  const named = split && !chosen ? affected.slice(0, MOST_SERIES - 1) : [];
  const rest = { label: named.length > 0 ? "Other versions" : question.title, colour: colourAt(named.length) };
  const series = named.map((release, place) => ({
    label: release,
    colour: colourAt(place),
    href: hrefOf({ release }),
  }));
  const columns = chart.bars.map(({ rows, ...days }) => {
    const sum = (isIn: (release: string) => boolean): number =>
      rows.reduce((total, { series, count }) => total + (isIn(series) ? count : 0), 0);
    const values = named.map((release) => ({
      value: sum((one) => one === release),
      href: `${hrefOf({ ...days, release })}#rows`,
    }));
    return {
      label: formatDay(days.from),
      title: formatDays(days),
      href: `${hrefOf(days)}#rows`,
      values: [...values, { value: sum((one) => !named.includes(one)) }],
    };
  });
  return <ColumnChart title={question.asks} series={[...series, rest]} columns={columns} />;
}

function Ranking({ chart, split, hrefOf }: ChartProps<"ranking">): ReactNode {
  const rowOf = (focus: string, value: number, release?: string): BarRow => ({
    label: release ? `${focus}, by ${release}` : focus,
    value,
    text: chart.rates ? formatShare(value) : undefined,
    href: `${hrefOf({ focus, ...(release && { release }) })}#rows`,
  });
  const rows = chart.bars.flatMap(({ label, total, values }) =>
    split
      ? [...values].flatMap(([release, value]) => (value > 0 ? rowOf(label, value, release) : []))
      : rowOf(label, total),
  );
  if (rows.length === 0) {
    return <p className="text-sm text-muted">None of these actions names one, so there is nothing to rank.</p>;
  }
  return <BarList title="Ranking" rows={rows.sort((a, b) => b.value - a.value)} />;
}

/** The total, its trend or ranking, and how each agent version did. */
export function Overview(props: OverviewProps): ReactNode {
  const { question, answer, release } = props;
  const { chart, total, actions } = answer;
  return (
    <div className="mb-8 grid items-start gap-4 xl:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
      <section aria-label="The answer" className="card min-w-0 p-4">
        <p className="mb-3">
          <span className="text-lg font-semibold">
            {plural(total, ...question.unit)}
            {question.ofReadsToo && ` in ${plural(actions, "action")}`}
          </span>{" "}
          <span className="text-sm text-muted">
            {release && `of ${release}, `}
            {captionOf(chart)}
          </span>
        </p>
        {chart.shape === "trend" ? <Trend {...props} chart={chart} /> : <Ranking {...props} chart={chart} />}
      </section>
      <div className="max-h-120 overflow-y-auto">
        <Releases {...props} />
      </div>
    </div>
  );
}
