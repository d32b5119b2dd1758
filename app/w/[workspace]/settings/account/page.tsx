import { KeyRound } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller, signedIn } from "@/app/session";
import { CredentialTable } from "@/components/access/credential-table";
import { FactorSection } from "@/components/access/factor-section";
import { NewPassword } from "@/components/access/new-password";
import { SecretDialog } from "@/components/access/secret-dialog";
import { OwnLinkSection } from "@/components/slack/own-link";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Fact, Facts } from "@/components/ui/facts";
import { Field, Input } from "@/components/ui/field";
import { Section } from "@/components/ui/section";
import { listCredentials } from "@/lib/server/features/access/credentials";
import { factorStatus } from "@/lib/server/features/access/second-factor";
import { ownLink } from "@/lib/server/features/notifications/slack/links";
import { makeToken, revokeToken, setPassword } from "./actions";

export const metadata: Metadata = { title: "Account" };

const newToken = (
  <SecretDialog
    title="New token"
    trigger={<Button>New token</Button>}
    action={makeToken}
    submit="Make token"
    advice="Copy the token now. It is not shown again. Whoever holds it acts as you, so never give it to an agent."
  >
    <Field label="Name">
      <Input name="name" placeholder="Monthly report script" maxLength={100} required />
    </Field>
  </SecretDialog>
);

export default async function AccountPage(): Promise<ReactNode> {
  const caller = await currentCaller();
  const session = await signedIn();
  const tokens = (await listCredentials(caller, "token")).filter(({ email }) => email === caller.email);
  const slack = await ownLink(caller);
  return (
    <>
      <Section title="You">
        <Facts className="card p-4">
          <Fact label="Name">{session?.name}</Fact>
          <Fact label="E-mail address">{caller.email}</Fact>
          <Fact label={`Access in ${caller.workspace.name}`}>{caller.holds.join(", ")}</Fact>
          <Fact label="Approver groups">{caller.groups.join(", ")}</Fact>
        </Facts>
      </Section>
      {slack && <OwnLinkSection email={caller.email} own={slack} />}
      <Section
        title="Your API tokens"
        description="A token has your roles and grants in this workspace."
        aside={newToken}
      >
        {tokens.length > 0 ? (
          <CredentialTable kind="token" credentials={tokens} revoke={revokeToken} />
        ) : (
          <EmptyState icon={KeyRound} title="No tokens" description="Make one to call the API from your own scripts." />
        )}
      </Section>
      {session?.hasPassword && <FactorSection email={caller.email} status={await factorStatus(caller.id)} />}
      {session?.hasPassword && (
        <Section
          title="Password"
          description="Changing it signs you out everywhere, here too, and ends your tokens, sign-in links and links to Slack."
        >
          <ActionForm action={setPassword} className="flex max-w-xs flex-col gap-3">
            <input type="hidden" autoComplete="username" value={caller.email} />
            <Field label="Present password">
              <Input name="current" type="password" autoComplete="current-password" required />
            </Field>
            <NewPassword name="next" label="New password" />
            <Submit variant="secondary">Change password</Submit>
          </ActionForm>
        </Section>
      )}
    </>
  );
}
