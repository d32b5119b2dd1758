"use client";

import { type ReactNode, useState } from "react";
import type { ServerAction } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Dialog, DialogClose } from "@/components/ui/dialog";

export function ShownOnce({ secret, advice }: { secret: string; advice: string }): ReactNode {
  return (
    <div role="status" data-unsaved className="flex flex-col gap-3 text-sm">
      <p>{advice}</p>
      <CodeBlock code={secret} label="Copy it" />
    </div>
  );
}

interface SecretDialogProps {
  title: string;
  description?: string;
  trigger: ReactNode;
  /** Returns the secret to show. If it returns none, the dialog closes. */
  action: ServerAction<never, string | undefined>;
  submit: string;
  advice: string;
  children: ReactNode;
}

/** A form whose result, such as a key or a link, is shown once and forgotten when the dialog closes. */
export function SecretDialog({ action, submit, advice, children, ...dialog }: SecretDialogProps): ReactNode {
  const [view, setView] = useState<{ open: boolean; secret?: string }>({ open: false });
  return (
    <Dialog {...dialog} open={view.open} onOpenChange={(open) => setView({ open })}>
      {view.secret ? (
        <>
          <ShownOnce secret={view.secret} advice={advice} />
          <DialogClose asChild>
            <Button variant="primary" className="mt-4">
              Done
            </Button>
          </DialogClose>
        </>
      ) : (
        <ActionForm action={action} onSuccess={(secret) => setView({ open: Boolean(secret), secret })}>
          {children}
          <Submit>{submit}</Submit>
        </ActionForm>
      )}
    </Dialog>
  );
}
