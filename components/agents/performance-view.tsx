import type { ReactNode } from "react";
import { BarList } from "@/components/charts/bar-list";
import { ColumnChart } from "@/components/charts/column-chart";
import type { Colour, Column, Marker } from "@/components/charts/model";
import { ComparedPeriodPicker } from "@/components/questions/period-picker";
import { QuestionList } from "@/components/questions/question-list";
import { Chip } from "@/components/ui/chip";
import { EmptyState } from "@/components/ui/empty-state";
import { Section } from "@/components/ui/section";
import * as measures from "@/lib/domain/measures";
import { formatMoney } from "@/lib/domain/money";
import { isSameRelease, type Release, releaseName } from "@/lib/domain/releases";
import { TRAIT_LABELS, WAITS } from "@/lib/domain/traits";
import { type Days, formatDay, formatDays, lengthOf, type Period } from "@/lib/domain/trend";
import { plural } from "@/lib/domain/words";
import { links, withQuery } from "@/lib/links";
import type { Performance } from "@/lib/server/features/agents/performance";
import { Before, counted, currenciesIn, Headline, medianWait, moved, rated } from "./figures";

const { CHANGE_OUTCOMES, CHANGES, countOf, decidedIn, GATE_STOPS, RATES, sumsOf, waitsIn, WENT_THROUGH } = measures;

/** From the bottom up. Trouble lies on the axis, where its height is easiest to follow. */
const OUTCOME_COLOURS: Record<measures.ChangeOutcome, Colour> = {
  finding: "danger",
  failed: "ink",
  stopped: "accent",
  open: "waiting",
  through: "quiet",
};

const MOST_MARKERS = 12;
const MOST_CURRENCIES = 4;

interface Props {
  performance: Performance;
}

const rowsOf = ({ agent, period }: Performance, rows: measures.Selection, { from, to }: Days = period): string =>
  links.actions({ agent, ...rows, from, to });

const axisOf = (days: Days): Pick<Column, "label" | "title"> => ({
  label: formatDay(days.from),
  title: formatDays(days),
});

function markersOf({ agent, released, bars }: Performance, worse: Release[]): Marker[] {
  return released.slice(-MOST_MARKERS).map((release) => {
    const label = agent ? release.version : releaseName(release);
    return {
      column: bars.findIndex(({ to }) => release.firstDay <= to),
      label,
      title: `${label} began`,
      href: release.agent ? links.actions({ agent: release.agent, agent_version: release.version }) : undefined,
      alarming: worse.some((one) => isSameRelease(one, release)),
    };
  });
}

function Outcomes({ performance, worse }: Props & { worse: Release[] }): ReactNode {
  const outcomes = Object.entries(OUTCOME_COLOURS).map(([name, colour]) => ({
    ...CHANGE_OUTCOMES[name as measures.ChangeOutcome],
    colour,
  }));
  return (
    <ColumnChart
      title="Changes by outcome"
      height={210}
      markers={markersOf(performance, worse)}
      series={outcomes.map(({ label, colour, rows }) => ({ label, colour, href: rowsOf(performance, rows) }))}
      columns={performance.bars.map((bar) => ({
        ...axisOf(bar),
        href: rowsOf(performance, CHANGES, bar),
        values: outcomes.map(({ rows }) => {
          const value = countOf(bar.rows, rows);
          return { value, href: value > 0 ? rowsOf(performance, rows, bar) : undefined };
        }),
      }))}
    />
  );
}

interface PanelProps {
  title: string;
  /** A line under the title. */
  note?: ReactNode;
  aside?: ReactNode;
  children: ReactNode;
}

function Panel({ title, note, aside, children }: PanelProps): ReactNode {
  return (
    <section aria-label={title} className="card flex min-w-0 flex-col px-4 py-3">
      <div className="mb-2 flex items-start justify-between gap-3">
        <div className="min-w-0">
          <h3 className="text-sm font-semibold">{title}</h3>
          {note && <p className="text-xs/5 text-muted">{note}</p>}
        </div>
        {aside && <div className="flex flex-wrap justify-end gap-1">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

const None = ({ children }: { children: ReactNode }): ReactNode => (
  <p className="my-auto py-6 text-center text-sm text-muted">{children}</p>
);

function MoneyMoved({ performance, currency }: Props & { currency?: string }): ReactNode {
  if (!currency) return <None>No change with an amount took effect.</None>;
  const rows = { ...WENT_THROUGH, currency };
  return (
    <ColumnChart
      title={`Money moved, in ${currency}`}
      height={140}
      currency={currency}
      series={[{ label: "Moved", colour: "pale" }]}
      columns={performance.bars.map((bar) => ({
        ...axisOf(bar),
        href: rowsOf(performance, rows, bar),
        values: [{ value: sumsOf(bar.rows, rows, "paidMinor")[0]?.minor ?? 0 }],
      }))}
    />
  );
}

function Waits({ performance }: Props): ReactNode {
  const { counts, median } = waitsIn(performance.cells);
  if (!median) return <None>No person decided a request.</None>;
  return (
    <ColumnChart
      title="Decisions by how long they took"
      height={140}
      series={[{ label: "Decisions", colour: "pale" }]}
      columns={WAITS.map((wait, place) => ({
        label: Number.isFinite(wait.underMs) ? `<${wait.limit.replace(" min", "m").replace(" h", "h")}` : "more",
        title: TRAIT_LABELS[wait.trait],
        href: rowsOf(performance, decidedIn(wait)),
        values: [{ value: counts[place] ?? 0 }],
      }))}
    />
  );
}

function GateStops({ performance, currency }: Props & { currency?: string }): ReactNode {
  const { cells, before } = performance;
  if (countOf(cells, { gated: true }) === 0) {
    return <None>No call asked the gate. Calls that are only reported cannot be held.</None>;
  }
  const rows = Object.values(GATE_STOPS).map(({ label, rows }) => {
    const [asked] = sumsOf(cells, { ...rows, currency }, "askedMinor");
    const earlier = before?.cells.length ? `was ${counted(rows)(before.cells).text}` : undefined;
    return {
      label,
      value: countOf(cells, rows),
      href: rowsOf(performance, rows),
      colour: "accent" as const,
      note: (
        <>
          {asked && formatMoney(asked)}{" "}
          {earlier && <span className="inline-block min-w-14 max-sm:hidden">{earlier}</span>}
        </>
      ),
    };
  });
  return <BarList title="What the gate held or prevented" rows={rows} />;
}

export function describePeriod({ period, before }: Pick<Performance, "period" | "before">): string {
  const shown = `${formatDays(period)}, UTC`;
  if (!before?.cells.length) return shown;
  const days = lengthOf(before.period);
  return `${shown}, against the ${days === 1 ? "day" : plural(days, "day")} before`;
}

interface ViewProps extends Props {
  title: string;
  /** The versions that are called out. */
  worse: Release[];
  /** The page that it is on, and what that page was asked for. */
  path: string;
  query: Period & { currency?: string; up_to?: string };
}

/** How the agents, or one of them, did in a period. Every figure and mark opens its rows. */
export function PerformanceView({ title, performance, worse, path, query }: ViewProps): ReactNode {
  const { from, to, ...kept } = query;
  const currencies = currenciesIn(performance.cells);
  const currency = currencies.find((one) => one === query.currency) ?? currencies[0];
  const chips = currencies.slice(0, MOST_CURRENCIES).map((one) => (
    <Chip key={one} href={withQuery(path, { ...query, currency: one })} on={one === currency}>
      {one}
    </Chip>
  ));
  const [wait, money] = [medianWait(performance.cells), moved(currency)(performance.cells)];
  return (
    <Section
      title={title}
      description={describePeriod(performance)}
      aside={<ComparedPeriodPicker path={path} period={performance.period} keep={kept} />}
      className="@container"
    >
      {performance.cells.length === 0 ? (
        <EmptyState title="No action in this period" description="Choose a longer one, or other dates." />
      ) : (
        <div className="grid gap-3 @xl:grid-cols-2">
          <div className="card col-span-full min-w-0">
            <div className="grid grid-cols-2 gap-x-4 gap-y-2 border-b px-4 pt-4 pb-3 @xl:grid-cols-4">
              <Headline name="Changes" measure={counted(CHANGES)} performance={performance} />
              <Headline name={RATES["with-finding"].label} measure={rated("with-finding")} performance={performance} />
              <Headline name={RATES.unattended.label} measure={rated("unattended")} performance={performance} />
              <Headline
                name={currencies.length > 1 ? `Money moved, in ${currency}` : "Money moved"}
                measure={moved(currency)}
                performance={performance}
              />
            </div>
            <div className="px-4 pt-3 pb-2">
              {countOf(performance.cells, CHANGES) > 0 ? (
                <Outcomes performance={performance} worse={worse} />
              ) : (
                <None>Every call in this period was a read.</None>
              )}
            </div>
          </div>
          <Panel
            title="Money moved"
            note={money.detail && `${money.text} ${money.detail}`}
            aside={chips.length > 1 && chips}
          >
            <MoneyMoved performance={performance} currency={currency} />
          </Panel>
          <Panel
            title="Time to a decision"
            note={
              wait.value !== undefined && (
                <>
                  Median {wait.text.toLowerCase()}
                  {performance.before && medianWait(performance.before.cells).detail && ", "}
                  <Before name="Median wait" measure={medianWait} performance={performance} />
                </>
              )
            }
          >
            <Waits performance={performance} />
          </Panel>
          <div className="col-span-full grid gap-3 @4xl:grid-cols-2">
            <Panel
              title="What the gate held or prevented"
              note={currency && `Changes, and what they asked for in ${currency}`}
            >
              <GateStops performance={performance} currency={currency} />
            </Panel>
            <Panel title="Seven questions" note="Actions that went wrong in each way, and when">
              <QuestionList performance={performance} />
            </Panel>
          </div>
        </div>
      )}
    </Section>
  );
}
