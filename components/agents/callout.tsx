import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { fillOf } from "@/components/charts/model";
import { ButtonLink } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { CHANGES, countOf, RATES } from "@/lib/domain/measures";
import { type Harm, releaseName } from "@/lib/domain/releases";
import { dayOf, formatDay } from "@/lib/domain/trend";
import { clipped, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Callout } from "@/lib/server/features/agents/agents";
import { type Caller, can } from "@/lib/server/platform/caller";
import { FigureLink, rated } from "./figures";
import { IncidentButton, PauseAgentButton, PausedBadge } from "./release-buttons";

const MOST_RATES = 2;

function Comparison({ rate, callout: { newer, older } }: { rate: Harm; callout: Callout }): ReactNode {
  const { label } = RATES[rate];
  const pair = [newer, older].map((version) => ({ ...version, figure: rated(rate)(version.cells) }));
  const most = Math.max(...pair.map(({ figure }) => figure.value ?? 0)) || 1;
  return (
    <div className="grid min-w-0 flex-1 basis-40 grid-cols-[fit-content(40%)_1fr_auto] content-start items-center gap-x-2 text-xs/6">
      <p className="col-span-full truncate text-muted">{label}</p>
      {pair.map(({ agent, version, figure }, place) => (
        <FigureLink
          key={version}
          figure={figure}
          scope={{ agent, agent_version: version }}
          name={label}
          className="col-span-full grid grid-cols-subgrid items-center"
        >
          <span className="truncate">{version}</span>{" "}
          <span
            className="h-2 min-w-px rounded-xs"
            style={{ width: `${(100 * (figure.value ?? 0)) / most}%`, background: fillOf(place ? "quiet" : "danger") }}
          />
          <span className={place ? "text-right text-muted" : "text-right text-sm font-semibold"}>{figure.text}</span>
        </FigureLink>
      ))}
    </div>
  );
}

/** Names a version that is worse beyond chance, shows how, and offers the two things to do about it. */
export function ReleaseCallout({ callout, caller }: { callout: Callout; caller: Caller }): ReactNode {
  const { verdict, newer } = callout;
  const { agent, version, baseline, worse, findingId } = verdict;
  const title = `${releaseName(verdict)} is worse than ${baseline}`;
  const wentRound = countOf(newer.cells, { ...CHANGES, gated: false }) > 0;
  return (
    <section
      aria-label={title}
      className="card mb-6 grid items-center gap-x-10 gap-y-3 border-l-3 border-l-danger p-4 xl:grid-cols-[minmax(0,6fr)_minmax(0,5fr)]"
    >
      <div className="min-w-0">
        <h2 className="text-lg font-semibold wrap-anywhere">
          <TriangleAlert aria-hidden className="mr-2 mb-0.5 inline size-4 text-danger" />
          {title} {newer.paused && <PausedBadge />}
        </h2>
        <p className="mt-0.5 text-sm text-muted">
          Beyond chance, over {plural(countOf(newer.cells, CHANGES), "change")} since {formatDay(newer.firstDay)}.{" "}
          {newer.lastDay === dayOf(Date.now()) ? (
            <strong className="text-ink">It ran today.</strong>
          ) : (
            `It last ran on ${formatDay(newer.lastDay)}.`
          )}{" "}
          <Link href={links.finding(findingId)} prefetch={false} className="link">
            See the finding
          </Link>
        </p>
        {newer.paused && wentRound && (
          <p className="mt-1 text-sm text-waiting">Some of its changes went round the gate, where no pause reaches.</p>
        )}
        <div className="mt-3 flex flex-wrap gap-2">
          {!newer.paused && can(caller, "tools:pause") && (
            <PauseAgentButton
              agent={agent}
              version={version}
              variant="danger"
              label={`Pause ${clipped(version, 16)}`}
            />
          )}
          <IncidentButton release={verdict} caller={caller} />
          <ButtonLink href={links.agent(agent)} prefetch={false}>
            Compare versions
          </ButtonLink>
        </div>
        {!newer.paused && !can(caller, "tools:pause") && (
          <p className="mt-2 text-xs text-muted">An admin or an approver can pause it.</p>
        )}
      </div>
      <div className="flex flex-wrap gap-x-8 gap-y-2">
        {worse.slice(0, MOST_RATES).map(({ rate }) => (
          <Comparison key={rate} rate={rate} callout={callout} />
        ))}
      </div>
    </section>
  );
}
