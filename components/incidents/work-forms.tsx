"use client";

import { CircleCheck, Pause, Pencil, RotateCcw } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { addNote, changeStatus, edit, stop, takeBack } from "@/app/w/[workspace]/incidents/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Choice, Field, Input, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import type { IncidentFilter, IncidentStatus, PauseTarget } from "@/lib/domain/incidents/model";
import { pauseWords } from "@/lib/domain/incidents/words";
import { listed, plural } from "@/lib/domain/words";
import { ScopeFields } from "./scope-fields";

export interface Seen {
  id: string;
  version: number;
}

type FormDialogProps = Seen &
  Pick<ComponentProps<typeof Dialog>, "title" | "description" | "trigger" | "children"> &
  Pick<ComponentProps<typeof ActionForm<unknown>>, "action">;

/** A change to an incident, in a dialog that closes when it is made. */
export function FormDialog({ id, version, action, children, ...dialog }: FormDialogProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog {...dialog} open={open} onOpenChange={setOpen}>
      <ActionForm action={action} basedOn={version} onSuccess={() => setOpen(false)}>
        <input type="hidden" name="id" value={id} />
        {children}
      </ActionForm>
    </Dialog>
  );
}

/** It keeps only the fields that its author changed, so that the others follow a colleague's edit. */
function EditedScope({ filter }: { filter: IncidentFilter }): ReactNode {
  const [changes, setChanges] = useState<IncidentFilter>({});
  return (
    <ScopeFields filter={{ ...filter, ...changes }} onChange={(change) => setChanges({ ...changes, ...change })} />
  );
}

export function EditButton({ title, filter, ...seen }: Seen & { title: string; filter: IncidentFilter }): ReactNode {
  const trigger = (
    <Button>
      <Pencil aria-hidden />
      Edit
    </Button>
  );
  return (
    <FormDialog
      {...seen}
      action={edit}
      title="Edit the incident"
      description="Marks are kept, also of what it no longer holds."
      trigger={trigger}
    >
      <Field label="Title">
        <Input name="title" required maxLength={200} defaultValue={title} autoComplete="off" />
      </Field>
      <EditedScope filter={filter} />
      <Submit>Save</Submit>
    </FormDialog>
  );
}

export function StatusButton(props: Seen & { status: IncidentStatus; toReview: number; toTell: number }): ReactNode {
  const { status, toReview, toTell, ...seen } = props;
  const closes = status === "open";
  const verb = closes ? "Close the incident" : "Reopen the incident";
  const left = [
    toReview > 0 && `${plural(toReview, "change")} to review`,
    toTell > 0 && `${plural(toTell, "customer")} to tell`,
  ].filter((part) => part !== false);
  const trigger = (
    <Button variant={closes && left.length === 0 ? "primary" : "secondary"}>
      {closes ? <CircleCheck aria-hidden /> : <RotateCcw aria-hidden />}
      {closes ? "Close" : "Reopen"}
    </Button>
  );
  const description = closes
    ? "It takes in no later change. A pause stays until someone resumes it."
    : "It takes in what has matched its filter since it was closed.";
  return (
    <FormDialog {...seen} action={changeStatus} title={verb} description={description} trigger={trigger}>
      <input type="hidden" name="status" value={closes ? "closed" : "open"} />
      {closes && left.length > 0 && <Notice tone="waiting">It still has {listed(left)}.</Notice>}
      <Field
        label={closes ? "What caused it, and what has changed" : "Why"}
        hint={closes && "The report begins with this."}
      >
        <Textarea name="note" required maxLength={4000} rows={4} />
      </Field>
      <Submit>{verb}</Submit>
    </FormDialog>
  );
}

export function StopButton({ targets, ...seen }: Seen & { targets: PauseTarget[] }): ReactNode {
  const trigger = (
    <Button variant="danger">
      <Pause aria-hidden />
      Pause these changes
    </Button>
  );
  const description =
    "The gate holds them at once, even if they were approved. Calls that go round the gate are not stopped.";
  return (
    <FormDialog {...seen} action={stop} title="Pause these changes" description={description} trigger={trigger}>
      <fieldset>
        <legend className="text-sm font-semibold">Until someone resumes</legend>
        <Choice type="radio" name="then" value="deny" defaultChecked label="Deny each one" />
        <Choice type="radio" name="then" value="require_approval" label="Ask a person about each one" />
      </fieldset>
      <Submit variant="danger" size="lg" className="wrap-anywhere">
        Pause {pauseWords(targets)}
      </Submit>
    </FormDialog>
  );
}

export function NoteForm({ id }: { id: string }): ReactNode {
  return (
    <ActionForm action={addNote} resetOnSuccess className="mt-5 flex flex-col gap-2 print:hidden">
      <input type="hidden" name="id" value={id} />
      <Textarea name="note" aria-label="Note" required maxLength={4000} rows={2} placeholder="What you found, or did" />
      <Submit variant="secondary">Add a note</Submit>
    </ActionForm>
  );
}

export function TakeBackButton({ id, step, what }: { id: string; step: number; what: string }): ReactNode {
  return (
    <ActionForm action={takeBack} className="contents">
      <input type="hidden" name="id" value={id} />
      <input type="hidden" name="step" value={step} />
      <Submit variant="ghost" size="sm" aria-label={`Take back: ${what}`} className="-my-1.5 ml-auto">
        Take back
      </Submit>
    </ActionForm>
  );
}
