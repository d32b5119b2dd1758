import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import type { Reach } from "@/lib/domain/incidents/reach";
import type { Timeline } from "@/lib/server/features/incidents/timeline";
import { ReachChart } from "./reach-chart";
import { ReachFigures } from "./reach-figures";

interface ReachCardProps {
  id: string;
  reach: Reach;
  timeline: Timeline;
  /** The chart goes beneath the figures at any width. */
  stacked?: boolean;
}

/** How far an incident reaches, and when. */
export function ReachCard({ id, reach, timeline, stacked }: ReachCardProps): ReactNode {
  const moments = timeline.moments.map(({ type, at }) => ({ type, at }));
  return (
    <section
      aria-label="Reach"
      className={cx(
        "card mb-3 grid break-inside-avoid items-center gap-x-12 gap-y-4 p-4 xl:py-3",
        !stacked && "xl:grid-cols-[auto_minmax(0,1fr)]",
      )}
    >
      <ReachFigures id={id} reach={reach} />
      {reach.bars.length > 1 && <ReachChart id={id} bars={reach.bars} moments={moments} />}
    </section>
  );
}

export function ReachToCome(): ReactNode {
  return (
    <p role="status" className="card mb-3 flex h-48 items-center justify-center text-sm text-muted">
      Summing its changes and customers…
    </p>
  );
}
