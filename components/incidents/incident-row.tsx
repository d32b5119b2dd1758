import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Once } from "@/components/ui/once";
import { type Part, ProportionBar } from "@/components/ui/proportions";
import { Skeleton } from "@/components/ui/skeleton";
import { Time } from "@/components/ui/time";
import type { Reach } from "@/lib/domain/incidents/reach";
import { formatCount, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Incident } from "@/lib/server/features/incidents/incident";
import { Amounts, IncidentStatus, ScopeLine } from "./labels";
import { actionParts, customerParts } from "./progress";

function Gauge({ parts, noun, left }: { parts: Part[]; noun: string; left: string }): ReactNode {
  const all = parts.reduce((sum, { value }) => sum + value, 0);
  const open = parts.at(-1)?.value ?? 0;
  return (
    <div className="flex flex-col gap-1.5">
      <span className="font-semibold">{plural(all, noun)}</span>
      <ProportionBar parts={parts} />
      <span className="text-xs text-muted">{open > 0 ? `${formatCount(open)} ${left}` : `None ${left}`}</span>
    </div>
  );
}

function Figures({ id, reach }: { id: string; reach: Reach }): ReactNode {
  return (
    <div className="grid grid-cols-3 gap-x-5 text-sm">
      <Gauge parts={actionParts(id, reach)} noun="change" left="to review" />
      <Gauge parts={customerParts(id, reach)} noun="customer" left="to tell" />
      <p className="text-right font-semibold">
        <Amounts amounts={reach.amounts} />
      </p>
    </div>
  );
}

/** Its figures follow its words, since a large incident takes a moment to sum. */
export function IncidentRow({ incident, reach }: { incident: Incident; reach: Promise<Reach> }): ReactNode {
  const { id, title, status, openedAt, openedBy, limitId } = incident;
  return (
    <li className="relative grid items-start gap-x-10 gap-y-3 p-4 hover:bg-sunken/60 lg:grid-cols-[minmax(0,1fr)_26rem]">
      <div className="min-w-0">
        <Link
          href={links.incident(id)}
          prefetch={false}
          className="font-semibold wrap-anywhere after:absolute after:inset-0"
        >
          {title}
        </Link>{" "}
        <IncidentStatus status={status} />
        <p className="mt-0.5 text-sm text-muted">
          <ScopeLine incident={incident} />
        </p>
        <p className="mt-0.5 text-xs text-muted">
          Opened by {limitId ? "a limit" : openedBy} on <Time at={openedAt} />
        </p>
      </div>
      <Once of={reach} meanwhile={<Skeleton className="h-14" />}>
        {(sums) => <Figures id={id} reach={sums} />}
      </Once>
    </li>
  );
}
