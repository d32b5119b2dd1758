import type { Metadata } from "next";
import type { ReactNode } from "react";
import { NewPassword } from "@/components/access/new-password";
import { SignInForm, SsoButton } from "@/components/access/sign-in-form";
import { ButtonLink } from "@/components/ui/button";
import { Choice, Field, Input } from "@/components/ui/field";
import { PageHeader } from "@/components/ui/page-header";
import { findLink, type SignInLink } from "@/lib/server/features/access/links";
import { ssoSettings } from "@/lib/server/features/access/sso-settings";
import { inWorkspace } from "@/lib/workspace-path";

export const metadata: Metadata = { title: "Welcome" };

function wordsFor({ user, workspace, setsPassword }: SignInLink): [title: string, description: string, submit: string] {
  if (!user)
    return ["Welcome to Deedbook", "Make the first account. It will be this install's admin.", "Create account"];
  if (setsPassword) return ["Set your password", `For the workspace ${workspace.name}.`, "Set password and sign in"];
  return [`Join ${workspace.name}`, "You already have an account here. Sign in with it to accept.", "Sign in and join"];
}

/** Opening the link spends nothing, since mail scanners open links too. Sending the form does. */
export default async function WelcomePage({ params }: { params: Promise<{ link: string }> }): Promise<ReactNode> {
  const secret = (await params).link;
  const link = await findLink(secret);
  if (!link) {
    return (
      <>
        <PageHeader
          title="This link no longer works"
          description="It was already used, or it has expired. If you have no password yet, ask an admin for a new link."
        />
        <ButtonLink href="/sign-in" variant="primary" size="lg" className="w-full">
          Go to sign-in
        </ButtonLink>
      </>
    );
  }
  const { user, workspace, setsPassword } = link;
  const [title, description, submit] = wordsFor(link);
  const next = inWorkspace(workspace.name, "/");
  const sso = user && ssoSettings();
  return (
    <>
      <PageHeader title={title} description={description} />
      {sso && <SsoButton name={sso.name} next={next} />}
      <SignInForm provider="link" next={next} submit={submit} needsCode={link.needsCode}>
        <input type="hidden" name="link" value={secret} />
        <Field label="E-mail address">
          <Input
            name="email"
            type="email"
            autoComplete="username"
            defaultValue={user?.email}
            readOnly={Boolean(user)}
            className="read-only:bg-sunken"
            required
          />
        </Field>
        {setsPassword ? (
          <>
            <Field label="Name" hint="Optional. Colleagues see it beside what you decide.">
              <Input name="name" autoComplete="name" defaultValue={user?.name ?? ""} maxLength={100} />
            </Field>
            <NewPassword name="password" label="Password" />
          </>
        ) : (
          <Field
            label="Password"
            hint="If you do not know it, ask the operator of this install for a link that resets it."
          >
            <Input name="password" type="password" autoComplete="current-password" required />
          </Field>
        )}
        {!user && (
          <Choice
            name="approver"
            defaultChecked
            label="Make me an approver too"
            hint="Untick it to keep running Deedbook apart from approving what agents ask for."
          />
        )}
      </SignInForm>
    </>
  );
}
