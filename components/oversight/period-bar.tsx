import type { ReactNode } from "react";
import { DaysForm } from "@/components/questions/period-picker";
import { PrintButton } from "@/components/trace/print";
import { Chip } from "@/components/ui/chip";
import { ExportLink } from "@/components/ui/export-link";
import { Once } from "@/components/ui/once";
import { Skeleton } from "@/components/ui/skeleton";
import { reportingPeriods } from "@/lib/domain/oversight/periods";
import { dayOf } from "@/lib/domain/trend";
import { withQuery } from "@/lib/links";
import type { Days } from "@/lib/server/features/oversight/oversight";

const PATH = "/audit/oversight";

/** `report` resolves when there is all of it to print. */
export function PeriodBar({ days, report }: { days: Days; report: Promise<unknown> }): ReactNode {
  return (
    <div className="mb-6 flex flex-wrap items-center gap-x-4 gap-y-2 print:hidden">
      <nav aria-label="Period" className="flex flex-wrap gap-1">
        {Object.entries(reportingPeriods(dayOf(Date.now()))).map(([label, { from, to }]) => (
          <Chip key={label} href={withQuery(PATH, { from, to })} on={from === days.from && to === days.to}>
            {label}
          </Chip>
        ))}
      </nav>
      <DaysForm path={PATH} period={days} keep={{}} />
      <div className="flex gap-2 lg:ml-auto">
        <ExportLink href={withQuery(`${PATH}/csv`, { ...days })} />
        <Once of={report} meanwhile={<Skeleton className="h-8 w-20" />}>
          {() => <PrintButton size="md" />}
        </Once>
      </div>
    </div>
  );
}
