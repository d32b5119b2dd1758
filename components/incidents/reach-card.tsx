import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import type { Reach } from "@/lib/domain/incidents/reach";
import { ReachChart } from "./reach-chart";
import { ReachFigures } from "./reach-figures";

/** How far an incident reaches, and when. */
export function ReachCard({ id, reach, stacked }: { id: string; reach: Reach; stacked?: boolean }): ReactNode {
  return (
    <section
      aria-label="Reach"
      className={cx(
        "card mb-3 grid break-inside-avoid items-center gap-x-12 gap-y-5 p-4 sm:p-5",
        !stacked && "xl:grid-cols-[auto_minmax(0,1fr)]",
      )}
    >
      <ReachFigures id={id} reach={reach} />
      {reach.bars.length > 1 && <ReachChart id={id} bars={reach.bars} />}
    </section>
  );
}
