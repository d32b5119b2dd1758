import { Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { resumePause } from "@/app/w/[workspace]/pauses/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Link } from "@/components/ui/link";
import { RelativeTime } from "@/components/ui/time";
import { clipped, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { PauseReply } from "@/lib/server/features/pauses/pauses";
import { FollowPauses } from "./follow-pauses";

const SHOWN_AT_ONCE = 3;

function ResumeButton({ pause: { id, holds, limit, then } }: { pause: PauseReply }): ReactNode {
  const meanwhile =
    then === "deny" ? "What was approved but held can then begin." : "Requests that are waiting still need a decision.";
  return (
    <Dialog
      title={`Resume ${holds}?`}
      description={`New calls will meet their rules again. ${meanwhile}${limit ? ` The limit "${limit}" will count from zero.` : ""}`}
      trigger={
        <Button size="sm" aria-label={`Resume ${holds}`}>
          <Play aria-hidden /> Resume
        </Button>
      }
    >
      <ActionForm action={resumePause}>
        <input type="hidden" name="id" value={id} />
        <Field label="What was fixed (optional)" hint="It goes in the log.">
          <Input name="reason" maxLength={4000} autoComplete="off" />
        </Field>
        <Submit>Resume</Submit>
      </ActionForm>
    </Dialog>
  );
}

function Line({ pause, mayResume }: { pause: PauseReply; mayResume: boolean }): ReactNode {
  const { holds, then, reason, limit, paused_by, paused_at, agent, agent_version, kind, tenant_id } = pause;
  const filter = Object.entries({ agent, agent_version, kind, tenant_id }).filter(([, value]) => value !== null);
  return (
    <div className="flex items-start gap-2.5 py-2">
      <Pause aria-hidden className="mt-0.5 size-4 shrink-0 text-danger" />
      <p className="min-w-0 flex-1 wrap-anywhere">
        <strong className="text-danger">Paused: {holds}.</strong>{" "}
        {then === "deny" ? "The gate denies each." : "The gate asks a person about each."}{" "}
        {reason && <span className="max-sm:line-clamp-2">{limit ? reason : `“${clipped(reason, 200)}”`} </span>}
        <span className="text-muted">
          {limit ? `Tripped by the limit "${limit}"` : paused_by}, <RelativeTime at={paused_at} />.
        </span>{" "}
        {limit && (
          <Link href={links.actions({ ...Object.fromEntries(filter), read: false })} prefetch={false} className="link">
            See what ran
          </Link>
        )}
      </p>
      {mayResume && <ResumeButton pause={pause} />}
    </div>
  );
}

/** Every page shows the pauses in force. */
export function PauseBanner({ pauses, mayResume }: { pauses: PauseReply[]; mayResume: boolean }): ReactNode {
  const lines = pauses.map((pause) => <Line key={pause.id} pause={pause} mayResume={mayResume} />);
  return (
    <>
      <FollowPauses rendered={pauses.map(({ id }) => id)} />
      {pauses.length > 0 && (
        <section aria-label="Pauses in force" className="border-b bg-danger-soft px-4 text-sm lg:px-8 print:hidden">
          {lines.slice(0, SHOWN_AT_ONCE)}
          {lines.length > SHOWN_AT_ONCE && (
            <details className="pb-2">
              <summary className="link cursor-pointer">{plural(lines.length - SHOWN_AT_ONCE, "more pause")}</summary>
              {lines.slice(SHOWN_AT_ONCE)}
            </details>
          )}
        </section>
      )}
    </>
  );
}
