"use client";

import type { ReactNode } from "react";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { signOutAndLeave } from "./sign-out";

export function SignOutButton(): ReactNode {
  return (
    <ActionForm action={async () => ({ data: await signOutAndLeave() })}>
      <Submit variant="secondary" size="sm">
        Sign out
      </Submit>
    </ActionForm>
  );
}
