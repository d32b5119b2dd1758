"use client";

import type { ReactNode } from "react";
import { openEvidence } from "@/app/w/[workspace]/evidence/actions";
import { CodeBlock } from "@/components/ui/code-block";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import { plural } from "@/lib/domain/words";
import { RevealDialog } from "./reveal-dialog";

/** For holders of the `evidence` grant: an action's full payloads. */
export function RevealEvidence({ actionId }: { actionId: string }): ReactNode {
  return (
    <RevealDialog
      title="Full payloads"
      verb="Open evidence"
      action={openEvidence}
      subject={{ name: "action_id", value: actionId }}
    >
      {({ payloads, removed, next }) => (
        <>
          {removed.length > 0 && (
            <Notice>Retention or an erasure has removed the originals of {plural(removed.length, "event")}.</Notice>
          )}
          {next !== undefined && (
            <Notice>
              This action holds more than can be shown at once. For the rest, call the API's{" "}
              <code>/evidence/reveal</code> with <code>"from": {next}</code>.
            </Notice>
          )}
          {payloads.length + removed.length === 0 && <Notice>No input or output was recorded for this action.</Notice>}
          {payloads.map(({ seq, event_type, occurred_at, ...fields }) => (
            <div key={seq}>
              <h3 className="caption mb-1 flex justify-between gap-3">
                {event_type} <Time at={occurred_at} />
              </h3>
              <CodeBlock code={JSON.stringify(fields, null, 2)} label={`Copy the payload of event ${seq}`} />
            </div>
          ))}
        </>
      )}
    </RevealDialog>
  );
}
