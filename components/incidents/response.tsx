import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { Link } from "@/components/ui/link";
import { Once } from "@/components/ui/once";
import { Proportions } from "@/components/ui/proportions";
import { Skeleton } from "@/components/ui/skeleton";
import { Time } from "@/components/ui/time";
import type { Reach } from "@/lib/domain/incidents/reach";
import { sumInWords } from "@/lib/domain/took-effect";
import { formatCount, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Incident } from "@/lib/server/features/incidents/incident";
import type { Stop } from "@/lib/server/features/incidents/stop";
import { ExportCustomers } from "./export-customers";
import { actionParts, customerParts } from "./progress";
import { StopButton } from "./work-forms";

interface StepProps {
  place: number;
  title: string;
  done: boolean;
  /** How it stands, in a few words. */
  status: string;
  button?: ReactNode;
  children: ReactNode;
}

function Step({ place, title, done, status, button, children }: StepProps): ReactNode {
  return (
    <li aria-label={title} className="card flex min-w-0 flex-col gap-3 p-4">
      <div className="flex min-h-7 items-center gap-2">
        <span
          className={cx(
            "flex size-5 shrink-0 items-center justify-center rounded-full text-xs font-semibold",
            done ? "bg-verified-soft text-verified" : "border border-line-strong text-muted",
          )}
        >
          {done ? <Check role="img" aria-label="Done" className="size-3" strokeWidth={3} /> : place}
        </span>
        <h2 className="font-semibold whitespace-nowrap">{title}</h2>
        <span className="ml-auto text-right text-sm text-muted">{status}</span>
      </div>
      {children}
      {button && <div className="mt-auto flex flex-wrap gap-2">{button}</div>}
    </li>
  );
}

interface ResponseProps {
  incident: Incident;
  reach: Promise<Reach>;
  stop: Stop;
  mayPause: boolean;
  mayReveal: boolean;
}

function StillRunning({ id, reach, isPaused }: { id: string; reach: Reach; isPaused: boolean }): ReactNode {
  return (
    <>
      {!isPaused && reach.last && (
        <p>
          Its latest change was on <Time at={reach.last} />.
        </p>
      )}
      {reach.ungated > 0 && (
        <p className="text-muted">
          <Link href={links.actions({ incident_id: id, gated: false })} prefetch={false} className="link">
            {plural(reach.ungated, "change")}
          </Link>{" "}
          went round the gate, where no pause reaches.
        </p>
      )}
      {reach.stopped.actions > 0 && (
        <p className="text-muted">The gate has held back {formatCount(reach.stopped.actions)} more.</p>
      )}
    </>
  );
}

function StopStep({ incident, reach, stop: { pauses, unpaused }, mayPause }: ResponseProps): ReactNode {
  const { id, version, status, filter } = incident;
  const [pause] = pauses;
  const isPaused = pause !== undefined && unpaused.length === 0;
  const isOffered = status === "open" && unpaused.length > 0;
  const standing = isPaused ? "Paused" : pause ? "Partly paused" : status === "closed" ? "Over" : "Not paused";
  return (
    <Step
      place={1}
      title="Stop it"
      done={isPaused || status === "closed"}
      status={standing}
      button={isOffered && mayPause && <StopButton id={id} version={version} targets={unpaused} />}
    >
      <div className="flex flex-col gap-1 text-sm">
        {isPaused && (
          <p className="wrap-anywhere">
            Since <Time at={pause.paused_at} />, the gate {pause.then === "deny" ? "denies" : "asks a person about"}{" "}
            each one.
          </p>
        )}
        <Once of={reach}>{(sums) => <StillRunning id={id} reach={sums} isPaused={isPaused} />}</Once>
        {isOffered && !mayPause && <p className="text-muted">An approver or an admin can pause it.</p>}
        {!pause && !isOffered && status === "open" && (
          <p className="text-muted">
            {filter
              ? "Its filter names nothing to pause, or too much. Use Pause at the top of the page."
              : "It holds only chosen traces, so there is nothing to pause."}
          </p>
        )}
      </div>
    </Step>
  );
}

const [PUT_RIGHT, TELL] = [
  { place: 2, title: "Put it right" },
  { place: 3, title: "Tell the customers" },
];

function MendingSteps({ id, reach, mayReveal }: { id: string; reach: Reach; mayReveal: boolean }): ReactNode {
  const [toReview, toTell] = [reach.byStanding.open.actions, reach.customersByStanding.open];
  const atStake = reach.byStanding.open.amounts;
  const progress = (left: number, all: number) => ({
    done: all > 0 && left === 0,
    status: `${formatCount(all - left)} of ${formatCount(all)}`,
  });
  return (
    <>
      <Step {...PUT_RIGHT} {...progress(toReview, reach.actions)}>
        <Proportions parts={actionParts(id, reach)} />
        <p className="mt-auto text-sm text-muted">
          {atStake.length > 0 && <span className="text-ink">{sumInWords(atStake)} is still to review. </span>}A change
          that is reversed or compensated counts as corrected.
        </p>
      </Step>
      <Step
        {...TELL}
        {...progress(toTell, reach.customers)}
        button={reach.customers > 0 && <ExportCustomers id={id} customers={reach.customers} mayReveal={mayReveal} />}
      >
        <Proportions parts={customerParts(id, reach)} />
      </Step>
    </>
  );
}

/** The three things to do about an incident, each with how far it has come. Stopping it waits for no sum. */
export function Response(props: ResponseProps): ReactNode {
  const { incident, reach, mayReveal } = props;
  const unsummed = [PUT_RIGHT, TELL].map((step) => (
    <Step key={step.place} {...step} done={false} status="">
      <Skeleton className="h-24" />
    </Step>
  ));
  return (
    <ol aria-label="What to do" className="mb-8 grid gap-3 lg:grid-cols-3">
      <StopStep {...props} />
      <Once of={reach} meanwhile={unsummed}>
        {(sums) => <MendingSteps id={incident.id} reach={sums} mayReveal={mayReveal} />}
      </Once>
    </ol>
  );
}
