"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { exportContacts } from "@/app/w/[workspace]/incidents/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button, buttonClass } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Anchor } from "@/components/ui/link";
import { here } from "@/components/ui/navigation";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/lib/domain/words";
import { links } from "@/lib/links";

function ContactsForm({ id, customers }: { id: string; customers: number }): ReactNode {
  return (
    <ActionForm
      action={exportContacts}
      onSuccess={({ href }) => window.location.assign(here(href))}
      success={({ href }) => (
        <>
          Logged. If the download has not begun,{" "}
          <Anchor href={href} download className="link">
            fetch it
          </Anchor>{" "}
          within five minutes.
        </>
      )}
    >
      <input type="hidden" name="id" value={id} />
      <Field label="Reason" hint="It goes in the log, beside your name.">
        <Input name="reason" required maxLength={1000} autoComplete="off" />
      </Field>
      <Submit>
        <Download aria-hidden />
        Export {plural(customers, "customer")} with contact details
      </Submit>
    </ActionForm>
  );
}

export function ExportCustomers(props: { id: string; customers: number; mayReveal: boolean }): ReactNode {
  return (
    <>
      <Anchor href={`${links.incident(props.id)}/customers`} download className={buttonClass()}>
        <Download aria-hidden />
        Export customers
      </Anchor>
      <Dialog
        title="Export with contact details"
        description="The file adds the e-mail addresses, phone numbers and addresses in each customer's own conversations. A later erasure cannot reach it, so delete it when you are done."
        trigger={
          <Button>
            <Download aria-hidden />
            With contact details
          </Button>
        }
      >
        {props.mayReveal ? (
          <ContactsForm {...props} />
        ) : (
          <Notice>This needs the evidence grant. An admin can give it under Settings, Members.</Notice>
        )}
      </Dialog>
    </>
  );
}
