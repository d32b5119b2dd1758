import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { remove } from "@/app/(auth)/second-factor/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { listed } from "@/lib/domain/words";
import { withQuery } from "@/lib/links";
import type { FactorStatus } from "@/lib/server/features/access/second-factor";
import { ProofFields } from "./code-field";

const SETUP = withQuery("/second-factor", { next: "/settings/account" });

/** A person's own second factor, on their account page. */
export function FactorSection({ email, status }: { email: string; status: FactorStatus }): ReactNode {
  const { since, recoveryCodesLeft, requiredBy } = status;
  const description = "A code from an authenticator app, so that your password alone cannot act as you.";
  if (!since) {
    return (
      <Section title="Second factor" description={description}>
        <ButtonLink href={SETUP} prefetch={false}>
          Set up a second factor
        </ButtonLink>
      </Section>
    );
  }
  return (
    <Section title="Second factor" description={description}>
      <div className="card flex flex-col gap-4 p-4">
        <Facts>
          <Fact label="Status">
            <Badge tone="verified" icon={ShieldCheck}>
              On
            </Badge>{" "}
            since <Time at={since} format="date" />
          </Fact>
          <Fact label="Recovery codes">{recoveryCodesLeft} left. Replacing the app gives you new ones.</Fact>
          <Fact label="Required by">
            {requiredBy.length > 0 && `${listed(requiredBy)}, so it cannot be turned off`}
          </Fact>
        </Facts>
        <div className="flex flex-wrap gap-2">
          <ButtonLink href={SETUP} prefetch={false}>
            Replace the app
          </ButtonLink>
          {requiredBy.length === 0 && (
            <Dialog
              title="Turn off your second factor?"
              description="Your password alone will sign you in."
              trigger={<Button variant="danger">Turn off</Button>}
            >
              <ActionForm action={remove}>
                <ProofFields email={email} withCode />
                <Submit variant="danger">Turn it off</Submit>
              </ActionForm>
            </Dialog>
          )}
        </div>
      </div>
    </Section>
  );
}
