import type { ReactNode } from "react";
import { askToRelease } from "@/app/w/[workspace]/settings/privacy/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { links } from "@/lib/links";
import type { Hold } from "@/lib/server/features/privacy/holds";

export function HoldList({ holds }: { holds: Hold[] }): ReactNode {
  if (holds.length === 0) return <p className="mb-4 text-sm text-muted">No trace is on hold.</p>;
  return (
    <ul aria-label="Traces on hold" className="card mb-4 divide-y text-sm">
      {holds.map(({ trace_id, reason, placed_by, placed_at }) => (
        <li key={trace_id} className="flex items-center justify-between gap-3 px-3 py-2">
          <div className="min-w-0 wrap-anywhere">
            <Link href={links.trace(trace_id)} prefetch={false} className="link font-mono text-xs">
              {trace_id}
            </Link>{" "}
            {reason}
            <p className="text-xs text-muted">
              {placed_by}, <Time at={placed_at} format="date" />
            </p>
          </div>
          <Dialog
            title={`Release ${trace_id}`}
            description="Retention may then delete its detail and evidence, so a second admin confirms."
            trigger={<Button size="sm">Release</Button>}
          >
            <ActionForm action={askToRelease} success="Asked. Another admin confirms it on the Approvals page.">
              <input type="hidden" name="trace" value={trace_id} />
              <Field label="Reason for the release">
                <Input name="reason" required maxLength={1000} autoComplete="off" />
              </Field>
              <Submit>Ask to release</Submit>
            </ActionForm>
          </Dialog>
        </li>
      ))}
    </ul>
  );
}
