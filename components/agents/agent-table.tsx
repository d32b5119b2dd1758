import type { ReactNode } from "react";
import { Sparkline } from "@/components/charts/sparkline";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import { CHANGES, RATES } from "@/lib/domain/measures";
import type { Days } from "@/lib/domain/trend";
import { clipped } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { AgentLine } from "@/lib/server/features/agents/agents";
import { counted, currenciesIn, FigureLink, type Measure, moved, rated } from "./figures";
import { PauseAgentButton, PausedBadge, WorseBadge } from "./release-buttons";

const COLUMNS: Record<string, Measure> = {
  Changes: counted(CHANGES),
  [RATES["with-finding"].label]: rated("with-finding"),
  [RATES.unattended.label]: rated("unattended"),
  "Money moved": (cells) => moved(currenciesIn(cells)[0])(cells),
};

/** A phone keeps the first, so that the pause stays in view. */
const columnClass = (place: number): string => (place > 0 ? "numeric max-sm:hidden" : "numeric");

const MOST_VERSIONS = 4;

function Name({ line: { agent, versions, paused } }: { line: AgentLine }): ReactNode {
  if (!agent) return <span className="text-muted">Calls that named no agent</span>;
  const named = versions.filter(({ version }) => version !== "").toReversed();
  return (
    <>
      <Link href={links.agent(agent)} prefetch={false} className="link text-base font-semibold wrap-anywhere">
        {agent}
      </Link>{" "}
      {paused && <PausedBadge />}
      <span className="mt-0.5 flex flex-wrap items-center gap-x-2 gap-y-1 text-xs text-muted">
        {named.slice(0, MOST_VERSIONS).map((one) => {
          const words = `${clipped(one.version, 24)}${one.paused && !paused ? " (paused)" : ""}`;
          return one.worse ? (
            <WorseBadge key={one.version}>{words} is worse</WorseBadge>
          ) : (
            <span key={one.version}>{words} </span>
          );
        })}
        {named.length > MOST_VERSIONS && `and ${named.length - MOST_VERSIONS} more`}
      </span>
    </>
  );
}

export function AgentTable({
  lines,
  period,
  mayPause,
}: {
  lines: AgentLine[];
  period: Days;
  mayPause: boolean;
}): ReactNode {
  return (
    <Table label="Agents">
      <thead>
        <tr>
          <th scope="col">Agent and versions</th>
          <th scope="col" className="max-md:hidden">
            Changes over time
          </th>
          {Object.keys(COLUMNS).map((name, place) => (
            <th key={name} scope="col" className={columnClass(place)}>
              {name}
            </th>
          ))}
          {mayPause && (
            <th scope="col">
              <span className="sr-only">Pause</span>
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {lines.map((line) => {
          const { agent, cells, trend, paused } = line;
          return (
            <tr key={agent}>
              <th scope="row" className="min-w-40 py-3">
                <Name line={line} />
              </th>
              <td className="max-md:hidden">
                <Sparkline values={trend} className="h-7 w-40" />
              </td>
              {Object.entries(COLUMNS).map(([name, measure], place) => (
                <td key={name} className={columnClass(place)}>
                  <FigureLink
                    // No address can ask for the calls that named no agent.
                    figure={{ ...measure(cells), ...(!agent && { rows: undefined }) }}
                    scope={{ agent, ...period }}
                    name={`${name}, ${agent}`}
                  />
                </td>
              ))}
              {mayPause && (
                <td className="numeric">{agent && !paused && <PauseAgentButton agent={agent} size="sm" />}</td>
              )}
            </tr>
          );
        })}
      </tbody>
    </Table>
  );
}
