import { Check, CircleCheck, CircleDashed, CircleDot, type LucideIcon, MailCheck, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Money } from "@/components/ui/money";
import { Time } from "@/components/ui/time";
import type { Tone } from "@/components/ui/tone";
import type { ActionStanding, CustomerStanding, IncidentStatus as Status } from "@/lib/domain/incidents/model";
import { largestFirst } from "@/lib/domain/incidents/reach";
import { filterWords } from "@/lib/domain/incidents/words";
import { capitalize, plural } from "@/lib/domain/words";
import type { Incident } from "@/lib/server/features/incidents/incident";
import type { Money as Amount } from "@/sdk/src/contract";

export function IncidentStatus({ status }: { status: Status }): ReactNode {
  return (
    <span className="ml-1 tracking-normal">
      <Badge {...(status === "open" ? { tone: "waiting", icon: CircleDot } : { icon: CircleCheck })}>
        {capitalize(status)}
      </Badge>
    </span>
  );
}

export type Standing = ActionStanding | CustomerStanding;

const LOOKS: Record<Exclude<Standing, "open">, { icon: LucideIcon; tone?: Tone }> = {
  corrected: { icon: Undo2, tone: "accent" },
  told: { icon: MailCheck, tone: "accent" },
  no_harm: { icon: Check },
};

/** Most rows begin open, so that one is no more than a word. */
export function StandingBadge({ standing, children }: { standing: Standing; children: ReactNode }): ReactNode {
  if (standing !== "open") return <Badge {...LOOKS[standing]}>{children}</Badge>;
  return (
    <span className="inline-flex items-center gap-1 px-1.75 text-xs whitespace-nowrap text-waiting">
      <CircleDashed aria-hidden className="size-3" strokeWidth={2.25} />
      {children}
    </span>
  );
}

/** A sum in each of its currencies, the largest first. They share a line where there is room. */
export function Amounts({ amounts }: { amounts: Amount[] }): ReactNode {
  if (amounts.length === 0) return <Money />;
  return (
    <span className="inline-flex flex-wrap justify-end gap-x-1">
      {largestFirst(amounts).map((amount, place) => (
        <span key={amount.currency} className="whitespace-nowrap">
          {place > 0 && <span className="font-normal text-muted">+ </span>}
          <Money amount={amount} />
        </span>
      ))}
    </span>
  );
}

/** What an incident holds, and over what time. */
export function ScopeLine({ incident: { filter, set, closedAt } }: { incident: Incident }): ReactNode {
  const [added, removed] = [set.added.length, set.removed.length];
  if (!filter) return `The changes in ${plural(added, "chosen trace")}.`;
  const to = [filter.to, closedAt].flatMap((time) => time ?? []).sort()[0];
  return (
    <span className="wrap-anywhere">
      {capitalize(filterWords(filter))}
      {filter.from && (
        <>
          , from <Time at={filter.from} />
        </>
      )}
      {to ? (
        <>
          {filter.from ? "" : ","} until <Time at={to} />
        </>
      ) : (
        ", as they come"
      )}
      {added > 0 && `, plus ${plural(added, "trace")}`}
      {removed > 0 && `, less ${plural(removed, "trace")}`}.
    </span>
  );
}
