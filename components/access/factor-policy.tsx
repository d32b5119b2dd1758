import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { askToWaiveFactor, requireFactor } from "@/app/w/[workspace]/settings/members/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { plural } from "@/lib/domain/words";
import type { FactorPolicy } from "@/lib/server/features/access/factor-policy";

interface Props {
  policy: FactorPolicy;
  /** How many members have a password and no second factor. */
  unprotected: number;
}

function Require({ policy: { weakTokens }, unprotected }: Props): ReactNode {
  return (
    <Dialog
      title="Require a second factor?"
      description="Whoever signed in with a password alone must set one up before they see or do anything more here. Agents' keys go on working."
      trigger={<Button>Require a second factor</Button>}
    >
      <ActionForm action={requireFactor} basedOn={weakTokens}>
        {weakTokens > 0 && (
          <Notice tone="waiting">
            It revokes {plural(weakTokens, "API token")} made without a second factor. Scripts will need new ones.
          </Notice>
        )}
        <p className="text-sm">
          {plural(unprotected, "member has", "members have")} none yet. It takes two admins to stop requiring it.
        </p>
        <Submit>Require it</Submit>
      </ActionForm>
    </Dialog>
  );
}

function Waive(): ReactNode {
  return (
    <Dialog
      title="Stop requiring a second factor?"
      description="Another admin must confirm this."
      trigger={<Button size="sm">Stop requiring it</Button>}
    >
      <ActionForm action={askToWaiveFactor} success="Asked. Another admin confirms it on the Approvals page.">
        <Field label="Reason">
          <Input name="reason" required maxLength={1000} autoComplete="off" />
        </Field>
        <Submit variant="danger">Ask to stop</Submit>
      </ActionForm>
    </Dialog>
  );
}

/** Whether the workspace requires a second factor, on the Members page. */
export function FactorPolicySection({ policy, unprotected }: Props): ReactNode {
  return (
    <Section
      title="Second factor"
      description="A code from an authenticator app, besides the password. For company sign-in, require it at your identity provider."
    >
      {policy.required ? (
        <div className="flex flex-wrap items-center gap-3 text-sm">
          <Badge tone="verified" icon={ShieldCheck}>
            Required
          </Badge>
          {unprotected > 0 && <span>{plural(unprotected, "member has", "members have")} yet to set one up.</span>}
          <Waive />
        </div>
      ) : (
        <Require policy={policy} unprotected={unprotected} />
      )}
    </Section>
  );
}
