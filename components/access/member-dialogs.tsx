"use client";

import { type ReactNode, useState } from "react";
import { disable, editMember, invite, makeLink } from "@/app/w/[workspace]/settings/members/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import type { Member } from "@/lib/server/features/access/roster";
import { AccessFields } from "./access-fields";
import { SecretDialog, ShownOnce } from "./secret-dialog";

const PASS_IT_ON = "Send them this link yourself. It works once, for a week, and is not shown again.";

export function InviteDialog(): ReactNode {
  return (
    <SecretDialog
      title="Add a member"
      trigger={<Button variant="primary">Add a member</Button>}
      action={invite}
      submit="Add and make a link"
      advice={PASS_IT_ON}
    >
      <Field label="E-mail address">
        <Input name="email" type="email" autoComplete="off" required />
      </Field>
      <AccessFields />
    </SecretDialog>
  );
}

const REQUESTED = (
  <Notice tone="waiting">Asked. Nothing changes until another admin confirms it under Approvals.</Notice>
);

export function MemberDialog({ member, isSelf }: { member: Member; isSelf: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  const [link, setLink] = useState<string>();
  const disabled = member.status === "disabled";
  const verb = disabled ? "Restore" : "Manage";
  const who = <input type="hidden" name="email" value={member.email} />;

  function toggle(next: boolean): void {
    setOpen(next);
    setLink(undefined);
  }

  function body(): ReactNode {
    if (link) return <ShownOnce secret={link} advice={PASS_IT_ON} />;
    if (disabled) {
      return (
        <ActionForm action={invite} onSuccess={setLink}>
          {who}
          <AccessFields access={member} />
          <Submit>Restore access</Submit>
        </ActionForm>
      );
    }
    return (
      <>
        {member.fromSso ? (
          <Notice>Their groups at your identity provider set their access, each time that they sign in.</Notice>
        ) : (
          <ActionForm
            action={editMember}
            basedOn={member.version}
            success={REQUESTED}
            onSuccess={(outcome) => toggle(outcome === "requested")}
          >
            {who}
            <AccessFields access={member} />
            {isSelf && (
              <Field label="Reason" hint="Needed if you add to your own access, which a second admin must confirm.">
                <Input name="reason" maxLength={500} />
              </Field>
            )}
            <Submit>Save access</Submit>
          </ActionForm>
        )}
        {!isSelf && (
          <div className="mt-5 flex flex-wrap justify-between gap-3 border-t pt-4">
            <ActionForm action={makeLink} onSuccess={setLink}>
              {who}
              <Submit variant="secondary">Make a new sign-in link</Submit>
            </ActionForm>
            <ActionForm action={disable} onSuccess={() => toggle(false)}>
              {who}
              <Submit variant="danger">Disable and revoke tokens</Submit>
            </ActionForm>
          </div>
        )}
      </>
    );
  }

  return (
    <Dialog
      title={member.name ?? member.email}
      description={member.name && member.email}
      trigger={
        <Button size="sm" aria-label={`${verb} ${member.email}`}>
          {verb}
        </Button>
      }
      open={open}
      onOpenChange={toggle}
    >
      {body()}
    </Dialog>
  );
}
