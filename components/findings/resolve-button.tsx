"use client";

import { type ReactNode, useState } from "react";
import { resolve } from "@/app/w/[workspace]/findings/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import type { FindingView } from "@/lib/server/features/findings/list";
import { OutcomeFields } from "./outcome-fields";

/** Once the finding is resolved, the same form corrects that. */
export function ResolveButton({
  finding: { id, title, amount, status, version },
}: {
  finding: FindingView;
}): ReactNode {
  const [open, setOpen] = useState(false);
  const correcting = status === "resolved";
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      title={correcting ? "Correct this resolution" : "Resolve this finding"}
      description={correcting ? "The new outcome replaces the earlier one, and its history keeps both." : title}
      trigger={correcting ? <Button>Correct the outcome</Button> : <Button variant="primary">Resolve</Button>}
    >
      <ActionForm action={resolve} basedOn={version} onSuccess={() => setOpen(false)}>
        <input type="hidden" name="id" value={id} />
        <OutcomeFields amount={amount} />
        <Submit>{correcting ? "Record the correction" : "Resolve the finding"}</Submit>
      </ActionForm>
    </Dialog>
  );
}
