"use client";

import type { ReactNode } from "react";
import { denyRequests } from "@/app/w/[workspace]/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { formatCount, plural } from "@/lib/domain/words";
import type { Brief } from "@/lib/server/features/approvals/inbox";
import { DenialFields } from "./denial-fields";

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
      <ActionForm
        action={denyRequests}
        onSuccess={({ denied, skipped }) =>
          onDone(
            `Denied ${plural(denied, "request")}.${skipped > 0 ? ` ${formatCount(skipped)} could no longer be decided by you.` : ""}`,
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
        <DenialFields />
        <Submit variant="danger" size="lg">
          {verb}
        </Submit>
      </ActionForm>
    </Dialog>
  );
}
