import { Check, PowerOff } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { CodeBlock } from "@/components/ui/code-block";
import { Field, Input } from "@/components/ui/field";
import { Section } from "@/components/ui/section";
import { plural } from "@/lib/domain/words";
import { stripeStatus } from "@/lib/server/features/finance/stripe";
import { can } from "@/lib/server/platform/caller";
import { saveStripeSecret, turnStripeOff } from "../../actions";

export const metadata: Metadata = { title: "Stripe webhooks" };

export default async function StripePage(): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const { url, enabled, waiting, version } = await stripeStatus(caller);
  const canWork = can(caller, "finance:work");
  const state = (
    <Badge tone={enabled ? "verified" : "neutral"} icon={enabled ? Check : PowerOff}>
      {enabled ? "Secret saved" : "Off"}
    </Badge>
  );
  return (
    <Section
      title="Stripe webhooks"
      description="Confirm, fail and reverse refunds as they happen, without waiting for a statement."
      aside={state}
      className="max-w-2xl"
    >
      <ol className="card divide-y text-sm *:flex *:flex-col *:gap-2 *:p-4">
        <li>
          <p>1. In Stripe, add a webhook endpoint with this address. Stripe must be able to reach it over HTTPS.</p>
          <CodeBlock code={url} label="Copy the address" />
        </li>
        <li>
          <p>2. Have it send these events.</p>
          <CodeBlock code="refund.created, refund.updated, refund.failed" label="Copy the events" />
        </li>
        <li>
          <p>3. Copy the endpoint's signing secret here.{!canWork && " Only finance can."}</p>
          {canWork && (
            <ActionForm action={saveStripeSecret} basedOn={version} resetOnSuccess success="Saved.">
              <Field label="Signing secret" hint="It is stored encrypted, and never shown again.">
                <Input type="password" name="secret" placeholder="whsec_…" autoComplete="off" required />
              </Field>
              <Submit>{enabled ? "Replace the secret" : "Save the secret"}</Submit>
            </ActionForm>
          )}
        </li>
      </ol>
      {waiting > 0 && (
        <p className="mt-3 text-sm text-muted">
          Stripe has told of {plural(waiting, "refund")} that no agent is known to have made. Each is kept for 30 days,
          in case an agent reports it late.
        </p>
      )}
      {enabled && canWork && (
        <ActionForm action={turnStripeOff} basedOn={version} className="mt-4">
          <Submit variant="danger">Turn off and forget the secret</Submit>
        </ActionForm>
      )}
    </Section>
  );
}
