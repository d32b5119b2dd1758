import {
  Check,
  CircleCheck,
  Download,
  GitBranch,
  type LucideIcon,
  MessageSquare,
  Pause,
  Pencil,
  Play,
  RotateCcw,
  Scale,
  Siren,
  Zap,
} from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { TONE_FILL, TONE_TEXT, type Tone } from "@/components/ui/tone";
import { links } from "@/lib/links";
import type { Moment, Timeline } from "@/lib/server/features/incidents/timeline";
import { TakeBackButton } from "./work-forms";

const LOOKS: Record<Moment["type"], [LucideIcon, Tone?]> = {
  change: [Zap, "danger"],
  pause: [Pause, "waiting"],
  resume: [Play],
  rules: [Scale, "accent"],
  "incident.opened": [Siren, "waiting"],
  "incident.renamed": [Pencil],
  "incident.scoped": [Pencil],
  "incident.trace_chosen": [GitBranch],
  "incident.noted": [MessageSquare],
  "incident.marked": [Check],
  "incident.exported": [Download],
  "incident.closed": [CircleCheck, "verified"],
  "incident.reopened": [RotateCcw, "waiting"],
};

function Entry({ moment, takeBackIn }: { moment: Moment; takeBackIn?: string }): ReactNode {
  const { seq, at, type, who, what, note, noteGone, actionId, canTakeBack } = moment;
  const [Icon, tone = "neutral"] = LOOKS[type];
  return (
    <li className="group flex gap-3">
      <div aria-hidden className="flex flex-col items-center">
        <span
          className={cx(
            "flex size-6 shrink-0 items-center justify-center rounded-full",
            TONE_FILL[tone],
            TONE_TEXT[tone],
          )}
        >
          <Icon className="size-3" strokeWidth={2.25} />
        </span>
        <span className="w-px flex-1 bg-line group-last:hidden" />
      </div>
      <div className="min-w-0 flex-1 pt-0.5 pb-4 wrap-anywhere print:pb-2 group-last:pb-0">
        <p>
          {who && <strong>{who} </strong>}
          {what}
        </p>
        {note && <p className="my-1 max-w-2xl rounded-md bg-sunken px-2.5 py-1.5 whitespace-pre-line">{note}</p>}
        {noteGone && <p className="text-muted">Its text has been erased, or has expired.</p>}
        <div className="flex flex-wrap items-center gap-x-2 text-xs text-muted">
          <Time at={at} />
          {seq !== undefined && <span className="hidden print:inline">Event {seq}</span>}
          {actionId && (
            <Link href={links.action(actionId)} prefetch={false} className="link print:hidden">
              The trace
            </Link>
          )}
          {takeBackIn && canTakeBack && seq !== undefined && <TakeBackButton id={takeBackIn} step={seq} what={what} />}
        </div>
      </div>
    </li>
  );
}

/** `takeBackIn` is the incident's id, for a reader who may take its marks back. */
export function TimelineList({ timeline, takeBackIn }: { timeline: Timeline; takeBackIn?: string }): ReactNode {
  return (
    <>
      {timeline.cut && (
        <p className="mb-3 text-sm text-muted">Only the latest steps are shown. The log has them all.</p>
      )}
      <ol className="text-sm">
        {timeline.moments.map((moment) => (
          <Entry key={moment.seq ?? moment.what} moment={moment} takeBackIn={takeBackIn} />
        ))}
      </ol>
    </>
  );
}
