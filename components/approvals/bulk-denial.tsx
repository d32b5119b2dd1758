"use client";

import type { ReactNode } from "react";
import { denyRequests } from "@/app/w/[workspace]/approvals/actions";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { formatCount, plural } from "@/lib/domain/words";
import type { Brief } from "@/lib/server/features/approvals/inbox";
import { DenialForm } from "./denial-form";

const LISTED = 6;

export function BulkDenial({ requests, onDone }: { requests: Brief[]; onDone(said: string): void }): ReactNode {
  const verb = `Deny ${plural(requests.length, "request")}`;
  return (
    <Dialog
      title={verb}
      trigger={
        <Button variant="danger" size="sm">
          Deny {formatCount(requests.length)}…
        </Button>
      }
    >
      <DenialForm
        verb={verb}
        action={denyRequests}
        onSuccess={({ denied, skipped }) =>
          onDone(
            `Denied ${plural(denied, "request")}.${skipped > 0 ? ` ${formatCount(skipped)} had begun or ended, or were not yours to decide.` : ""}`,
          )
        }
      >
        <ul className="list-disc pl-5 text-sm wrap-anywhere">
          {requests.slice(0, LISTED).map(({ id, consequence }) => (
            <li key={id}>{consequence}</li>
          ))}
          {requests.length > LISTED && <li>and {formatCount(requests.length - LISTED)} more</li>}
        </ul>
        {requests.map(({ id }) => (
          <input key={id} type="hidden" name="ids[]" value={id} />
        ))}
      </DenialForm>
    </Dialog>
  );
}
