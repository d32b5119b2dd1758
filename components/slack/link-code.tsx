"use client";

import type { ReactNode } from "react";
import { makeLinkCode } from "@/app/w/[workspace]/settings/account/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { CodeBlock } from "@/components/ui/code-block";
import { RefreshEvery } from "@/components/ui/refresh-every";
import { LINK_CODE_MINUTES, LINK_SHORTCUT } from "@/lib/domain/notifications/slack-manifest";

export function LinkCode({ email }: { email: string }): ReactNode {
  const steps = (code: string): ReactNode => (
    <div className="flex max-w-lg flex-col gap-3">
      <CodeBlock code={code} label="Copy the link code" />
      <p className="wrap-anywhere">
        In Slack, press Approve or Deny on any request, or search for the shortcut “{LINK_SHORTCUT}”. Enter {email} and
        this code within {LINK_CODE_MINUTES} minutes.
      </p>
      <p className="font-semibold">Give it to nobody. Whoever enters it can decide in your name.</p>
      <RefreshEvery ms={3000} />
    </div>
  );
  return (
    <ActionForm action={makeLinkCode} success={steps}>
      <Submit variant="secondary">Get a link code</Submit>
    </ActionForm>
  );
}
