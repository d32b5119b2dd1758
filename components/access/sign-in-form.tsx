"use client";

import { signIn } from "next-auth/react";
import type { ReactNode } from "react";
import type { ActionResult } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";

interface SignInFormProps {
  provider: "password" | "link";
  /** The path to open afterwards. */
  next: string;
  submit: string;
  children: ReactNode;
}

export function SignInForm({ provider, next, submit, children }: SignInFormProps): ReactNode {
  async function send(form: FormData): Promise<ActionResult> {
    const reply = await signIn(provider, { ...Object.fromEntries(form), callbackUrl: "/", redirect: false }).catch(
      () => {},
    );
    if (!reply?.ok) return { code: "sign_in", error: reply?.error ?? "The server did not answer. Try again." };
    // The browser carries a link's #anchor through the redirect to this page, and it is passed on here.
    location.replace(next + location.hash);
    // Stays busy until the next page has loaded.
    return new Promise(() => {});
  }
  return (
    <ActionForm action={send} className="flex flex-col gap-4 [&_input]:min-h-10">
      {children}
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
