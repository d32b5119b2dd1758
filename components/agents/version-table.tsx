import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { fillOf } from "@/components/charts/model";
import { cx } from "@/components/ui/cx";
import { Table } from "@/components/ui/table";
import { CHANGES, GATE_STOPS, RATES, type RateId } from "@/lib/domain/measures";
import { QUESTION_IDS } from "@/lib/domain/questions";
import { formatDays } from "@/lib/domain/trend";
import type { Version } from "@/lib/server/features/agents/agents";
import { type Caller, can } from "@/lib/server/platform/caller";
import { counted, currenciesIn, FigureLink, type Measure, medianWait, moved, rated } from "./figures";
import { IncidentButton, PauseAgentButton, PausedBadge, WorseBadge } from "./release-buttons";

interface Line {
  label: string;
  measure: Measure;
  rate?: RateId;
}

const rateLine = (rate: RateId): Line => ({ label: RATES[rate].label, measure: rated(rate), rate });

const MOST_CURRENCIES = 3;

function linesFor(versions: Version[]): Record<string, Line[]> {
  const currencies = currenciesIn(versions.flatMap(({ cells }) => cells)).slice(0, MOST_CURRENCIES);
  return {
    "What it did": [
      { label: "Changes", measure: counted(CHANGES) },
      ...currencies.map((currency) => ({ label: `Money moved, in ${currency}`, measure: moved(currency) })),
      ...(["with-finding", "failed", "unattended"] as const).map(rateLine),
    ],
    "Seven questions": QUESTION_IDS.map(rateLine),
    "People and the gate": [
      { label: "Median time to a decision", measure: medianWait },
      rateLine("denied-by-person"),
      ...(["held", "denied_by_rule", "expired", "refused"] as const).map((stop) => ({
        label: GATE_STOPS[stop].label,
        measure: counted(GATE_STOPS[stop].rows),
      })),
    ],
  };
}

function Row({ line: { label, measure, rate }, versions }: { line: Line; versions: Version[] }): ReactNode {
  const figures = versions.map((version) => ({ ...version, figure: measure(version.cells) }));
  return (
    <tr>
      <th scope="row" className="sticky left-0 z-10 h-8 min-w-28 bg-surface py-1">
        {label}
      </th>
      {figures.map(({ agent, version, verdict, figure }) => {
        const isWorse = verdict?.worse.some((one) => one.rate === rate);
        return (
          <td key={version} className={cx("h-8 border-l py-1 sm:whitespace-nowrap", isWorse && "bg-danger-soft")}>
            <FigureLink
              // No address can ask for the calls that named no version.
              figure={version ? figure : { ...figure, rows: undefined }}
              scope={{ agent, agent_version: version }}
              name={`${label}, ${version}`}
              className="flex items-center gap-2"
            >
              <span
                className={cx(
                  rate && "min-w-11",
                  isWorse && "font-semibold text-danger",
                  !figure.value && "text-muted",
                )}
              >
                {figure.text}
              </span>{" "}
              {rate && !!figure.value && (
                <span className="h-1.5 w-16 shrink-0 rounded-xs bg-sunken max-md:hidden">
                  <span
                    className="block h-full min-w-0.5 rounded-xs"
                    style={{ width: `${100 * figure.value}%`, background: fillOf(isWorse ? "danger" : "pale") }}
                  />
                </span>
              )}
              {!!figure.value && <span className="text-xs text-muted max-sm:sr-only">{figure.detail}</span>}
              {isWorse && (
                <TriangleAlert
                  role="img"
                  aria-label="Worse beyond chance"
                  className="ml-auto size-3.5 shrink-0 text-danger"
                />
              )}
            </FigureLink>
          </td>
        );
      })}
    </tr>
  );
}

function Heading({ version, caller }: { version: Version; caller: Caller }): ReactNode {
  const { agent, firstDay, lastDay, verdict, paused } = version;
  return (
    <th scope="col" className="border-l py-3 align-top font-normal whitespace-normal">
      <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <span className="text-lg font-semibold text-ink wrap-anywhere">{version.version || "No version"}</span>{" "}
        {verdict && <WorseBadge>Worse than {verdict.baseline}</WorseBadge>} {paused && <PausedBadge />}
      </span>
      <span className="block">{formatDays({ from: firstDay, to: lastDay })}</span>
      {version.version && (
        <span className="relative mt-2 flex flex-wrap gap-1.5 empty:hidden">
          {!paused && can(caller, "tools:pause") && (
            <PauseAgentButton agent={agent} version={version.version} size="sm" />
          )}
          <IncidentButton release={version} caller={caller} size="sm" />
        </span>
      )}
    </th>
  );
}

/** Each version over its whole life, the newest first, so that a phone shows it without scrolling. */
export function VersionTable({ versions: oldestFirst, caller }: { versions: Version[]; caller: Caller }): ReactNode {
  const versions = oldestFirst.toReversed();
  return (
    <Table label="Versions side by side">
      <thead>
        <tr>
          <th scope="col" className="sticky left-0 z-10 bg-surface md:w-60">
            <span className="sr-only">Measure</span>
          </th>
          {versions.map((version) => (
            <Heading key={version.version} version={version} caller={caller} />
          ))}
        </tr>
      </thead>
      {Object.entries(linesFor(versions)).map(([group, lines]) => (
        <tbody key={group} className="not-last:border-b">
          <tr className="bg-sunken/60">
            <th scope="rowgroup" colSpan={versions.length + 1} className="h-7 text-xs font-semibold text-muted">
              <span className="sticky left-3">{group}</span>
            </th>
          </tr>
          {lines.map((line) => (
            <Row key={line.label} line={line} versions={versions} />
          ))}
        </tbody>
      ))}
    </Table>
  );
}
