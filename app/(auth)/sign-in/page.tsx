import type { Metadata } from "next";
import type { ReactNode } from "react";
import { redirect } from "@/app/redirect";
import { usualMembership } from "@/app/session";
import { SignInForm, SsoButton } from "@/components/access/sign-in-form";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { returnPath } from "@/lib/domain/return-path";
import { hasUsers } from "@/lib/server/features/access/roster";
import { SSO_REFUSALS } from "@/lib/server/features/access/sso";
import { ssoSettings } from "@/lib/server/features/access/sso-settings";
import { config } from "@/lib/server/platform/config";

export const metadata: Metadata = { title: "Sign in" };

const PROBLEMS = new Map(Object.entries(SSO_REFUSALS));

interface Props {
  /** next-auth comes back here with `error` and `callbackUrl`. */
  searchParams: Promise<{ next?: string; callbackUrl?: string; error?: string }>;
}

export default async function SignInPage({ searchParams }: Props): Promise<ReactNode> {
  const query = await searchParams;
  const next = returnPath(query.next ?? query.callbackUrl, config().publicUrl);
  const caller = query.error ? undefined : await usualMembership();
  if (caller) redirect(caller, next);
  const sso = ssoSettings();

  if (!sso && !(await hasUsers())) {
    return (
      <>
        <PageHeader title="Nobody has an account yet" />
        <p>
          Open the one-time link that Deedbook printed when it started. It makes you the first admin. Start it again for
          a new link.
        </p>
      </>
    );
  }
  return (
    <>
      <PageHeader title="Sign in" />
      {query.error && (
        <Notice tone="danger" role="alert" className="mb-4">
          {PROBLEMS.get(query.error) ?? "Signing in did not finish. Try again, or ask the operator to check the log."}
        </Notice>
      )}
      {sso && <SsoButton name={sso.name} next={next} />}
      <SignInForm provider="password" next={next} submit="Sign in">
        <Field label="E-mail address">
          <Input name="email" type="email" autoComplete="username" required autoFocus={!sso} />
        </Field>
        <Field label="Password" hint="Forgotten it? An admin can make you a new link.">
          <Input name="password" type="password" autoComplete="current-password" required />
        </Field>
      </SignInForm>
    </>
  );
}
