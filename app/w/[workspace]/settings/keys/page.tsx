import { KeyRound } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { CredentialTable } from "@/components/access/credential-table";
import { SecretDialog } from "@/components/access/secret-dialog";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Choice, Field, Input } from "@/components/ui/field";
import { Section } from "@/components/ui/section";
import { ABILITIES, type Ability } from "@/lib/domain/permissions";
import { listCredentials } from "@/lib/server/features/access/credentials";
import { revokeToken } from "../account/actions";
import { makeKey, revokeKey } from "./actions";

export const metadata: Metadata = { title: "Keys" };

const MEANINGS: Record<Ability, string> = {
  gate: "Ask before acting, and report how it went",
  record: "Send events, transcripts and OTLP traces afterwards",
  read: "Read the masked log through the API",
};

const newKey = (
  <SecretDialog
    title="New key"
    trigger={<Button variant="primary">New key</Button>}
    action={makeKey}
    submit="Make key"
    advice="Copy the key now, and give it to the agent as DEEDBOOK_KEY. It is not shown again."
  >
    <Field label="Name">
      <Input name="name" placeholder="Support agent, production" maxLength={100} required />
    </Field>
    <fieldset>
      <legend className="mb-1 text-sm font-semibold">What it can do</legend>
      {ABILITIES.map((ability) => (
        <Choice
          key={ability}
          name="can[]"
          value={ability}
          label={ability}
          hint={MEANINGS[ability]}
          defaultChecked={ability !== "read"}
        />
      ))}
    </fieldset>
    <Field label="Scopes" hint="With commas between them. The gate denies a tool whose scope the key does not hold.">
      <Input name="scopes" placeholder="refunds:create" />
    </Field>
    <Field
      label="Agent's id"
      hint="Optional. The key can then speak as no other agent, so that limits and rules for one hold."
    >
      <Input name="agent" placeholder="billing-support" maxLength={256} />
    </Field>
  </SecretDialog>
);

export default async function KeysPage(): Promise<ReactNode> {
  const caller = await currentCaller("workspace:manage");
  const [keys, tokens] = await Promise.all([listCredentials(caller, "key"), listCredentials(caller, "token")]);
  return (
    <>
      <Section
        title="Agents' keys"
        description="An agent uses a key to reach this workspace. No key can approve."
        aside={newKey}
      >
        {keys.length > 0 ? (
          <CredentialTable kind="key" credentials={keys} revoke={revokeKey} />
        ) : (
          <EmptyState
            icon={KeyRound}
            title="No keys yet"
            description="Make one for each agent, so that you can revoke it alone."
          />
        )}
      </Section>
      {tokens.length > 0 && (
        <Section title="Members' tokens" description="Each acts as its member. People make their own, under Account.">
          <CredentialTable kind="token" credentials={tokens} revoke={revokeToken} />
        </Section>
      )}
    </>
  );
}
