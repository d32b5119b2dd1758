"use client";

import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button, type ButtonLook } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Textarea } from "@/components/ui/field";
import { attempt, FormFailure } from "@/components/ui/form-failure";
import type { Consequence } from "@/lib/server/features/finance/revisions";
import { ConsequenceOf } from "./consequence";

type Send<Data> = (form: FormData) => Promise<ActionResult<Data>>;

interface ReasonDialogProps extends ButtonLook {
  /** On the button that opens it. `name` tells that button from others like it. */
  label: string;
  name?: string;
  title: string;
  description: string;
  /** On the button that does it. */
  verb: string;
  action: Send<unknown>;
  fields: Record<string, string>;
  /** The version of what the page shows, unless `preview` works out the consequence and its version. */
  basedOn?: string | number;
  preview?: Send<Consequence>;
}

/** A step that needs a reason, such as taking something back. It shows its consequence first. */
export function ReasonDialog(props: ReasonDialogProps): ReactNode {
  const { label, name, title, description, verb, action, fields, basedOn, preview, ...look } = props;
  const [open, setOpen] = useState(false);
  const [shown, setShown] = useState<ActionResult<Consequence>>();

  async function workOut(): Promise<void> {
    if (!preview) return;
    const form = new FormData();
    for (const [field, value] of Object.entries(fields)) form.set(field, value);
    setShown(await attempt(() => preview(form)));
  }

  async function send(form: FormData): Promise<ActionResult> {
    const result = await action(form);
    if (result.code === "changed_meanwhile") await workOut();
    return result;
  }

  function toggle(opening: boolean): void {
    setOpen(opening);
    setShown(undefined);
    if (opening) workOut();
  }

  const trigger = (
    <Button aria-label={name} {...look}>
      {label}
    </Button>
  );
  return (
    <Dialog title={title} description={description} trigger={trigger} open={open} onOpenChange={toggle}>
      <div role="status" className="mb-3 empty:hidden">
        {preview && !shown && <p className="text-sm text-muted">Working out what would change…</p>}
        {shown?.data && <ConsequenceOf consequence={shown.data} />}
      </div>
      {shown?.error !== undefined && <FormFailure failure={shown} />}
      <ActionForm action={send} basedOn={shown?.data?.version ?? basedOn} onSuccess={() => setOpen(false)}>
        {Object.entries(fields).map(([field, value]) => (
          <input key={field} type="hidden" name={field} value={value} />
        ))}
        <Field label="Reason">
          <Textarea name="reason" required />
        </Field>
        <Submit disabled={preview && !shown?.data}>{verb}</Submit>
      </ActionForm>
    </Dialog>
  );
}
