"use client";

import { LockOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ServerAction } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Sheet } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";

interface RevealDialogProps<Data> {
  title: string;
  /** The words on both buttons. */
  verb: string;
  action: ServerAction<never, Data>;
  /** The field that says what to open. */
  subject: { name: string; value?: string };
  children: (data: Data) => ReactNode;
}

/** Asks for a reason, shows what was opened, and forgets it on closing: to look again is a new opening. */
export function RevealDialog<Data>({ title, verb, action, subject, children }: RevealDialogProps<Data>): ReactNode {
  const [data, setData] = useState<Data>();
  return (
    <Sheet
      title={title}
      description={data ? "This opening is now in the log." : "Your name and your reason go in the log."}
      onOpenChange={() => setData(undefined)}
      trigger={
        <Button size="sm">
          <LockOpen aria-hidden />
          {verb}
        </Button>
      }
    >
      {data ? (
        <div role="status" className="flex flex-col gap-4">
          {children(data)}
        </div>
      ) : (
        <ActionForm action={action} onSuccess={setData}>
          <input type="hidden" {...subject} />
          <Field label="Reason">
            <Input name="reason" placeholder="Ticket 4812: the customer disputes this" maxLength={1000} required />
          </Field>
          <Submit>{verb}</Submit>
        </ActionForm>
      )}
    </Sheet>
  );
}
