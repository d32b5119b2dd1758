"use client";

import { getProviders, signIn } from "next-auth/react";
import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { CODE_NEEDED } from "@/lib/domain/sign-in";
import { CodeField } from "./code-field";

interface SignInFormProps {
  provider: "password" | "link";
  /** The path to open afterwards. */
  next: string;
  submit: string;
  /** The account is known to have a second factor. Otherwise the form learns so from its first try. */
  needsCode?: boolean;
  children: ReactNode;
}

export function SignInForm({ provider, next, submit, needsCode, children }: SignInFormProps): ReactNode {
  const [askedForCode, setAskedForCode] = useState(false);
  async function send(form: FormData): Promise<ActionResult> {
    // Without an answer to this, next-auth would leave the page for its own error page.
    if (!(await getProviders())) throw new Error("The server did not answer.");
    const reply = await signIn(provider, { ...Object.fromEntries(form), callbackUrl: "/", redirect: false });
    if (reply?.error === CODE_NEEDED && !askedForCode) return { data: setAskedForCode(true) };
    if (!reply?.ok) return { code: "sign_in", error: reply?.error ?? "The server did not answer. Try again." };
    // The browser carries a link's #anchor through the redirect to this page, and it is passed on here.
    location.replace(next + location.hash);
    // Stays busy until the next page has loaded.
    return new Promise(() => {});
  }
  return (
    <ActionForm action={send} className="flex flex-col gap-4 [&_input:not([type=checkbox])]:min-h-10">
      {children}
      {(needsCode || askedForCode) && <CodeField autoFocus={askedForCode} />}
      <Submit size="lg" className="w-full">
        {submit}
      </Submit>
    </ActionForm>
  );
}

export function SsoButton({ name, next }: { name: string; next: string }): ReactNode {
  return (
    <>
      <Button size="lg" className="w-full" onClick={() => signIn("sso", { callbackUrl: next })}>
        Continue with {name}
      </Button>
      <p className="my-4 flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t after:flex-1 after:border-t">
        or with a password
      </p>
    </>
  );
}
