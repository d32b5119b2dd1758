"use client";

import { Flag } from "lucide-react";
import { type ReactNode, useState } from "react";
import { flagTrace } from "@/app/w/[workspace]/review/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Textarea } from "@/components/ui/field";

interface FlagDialogProps {
  /** One of the trace's actions. */
  actionId: string;
  isFlagged?: boolean;
  basedOn: string | number;
}

/** A flag is the verdict Wrong on a trace that nobody sampled. Taking it back calls the trace fine. */
export function FlagDialog({ actionId, isFlagged, basedOn }: FlagDialogProps): ReactNode {
  const [open, setOpen] = useState(false);
  const verb = isFlagged ? "Take the flag back" : "Flag as wrong";
  const trigger = (
    <Button size="sm">
      <Flag aria-hidden />
      {isFlagged ? "Take back" : "Flag"}
    </Button>
  );
  const description = isFlagged
    ? "The trace then counts as reviewed, and fine. The flag stays in the log."
    : "It joins the traces called wrong under Review, and everyone who opens it sees why.";
  return (
    <Dialog title={verb} description={description} trigger={trigger} open={open} onOpenChange={setOpen}>
      <ActionForm action={flagTrace} basedOn={basedOn} onSuccess={() => setOpen(false)}>
        <input type="hidden" name="id" value={actionId} />
        <input type="hidden" name="verdict" value={isFlagged ? "fine" : "wrong"} />
        <Field label={isFlagged ? "Why it is fine after all" : "What is wrong"}>
          <Textarea name="note" required maxLength={4000} />
        </Field>
        <Submit>{verb}</Submit>
      </ActionForm>
    </Dialog>
  );
}
