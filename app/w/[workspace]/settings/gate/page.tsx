import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Fact, Facts } from "@/components/ui/facts";
import { Field, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { describeGap, gateStatus } from "@/lib/server/runtime/backup/closed-gate";
import { openGateAction } from "./actions";

export const metadata: Metadata = { title: "Gate" };

export default async function GatePage(): Promise<ReactNode> {
  const { open, last_restore: restore } = await gateStatus(await currentCaller("workspace:manage"));
  const [lost, erasures] = restore ? describeGap(restore) : [];
  return (
    <div className="max-w-2xl">
      {open && (
        <Notice title="The gate is open" role="status">
          Agents may begin what policy and approvers allow. It closes only when a backup is restored.
        </Notice>
      )}
      {restore && (
        <Section title="The last restore">
          <Facts>
            <Fact label="Backup made">
              <Time at={restore.backup_at} format="full" />
            </Fact>
            <Fact label="Restored">
              <Time at={restore.restored_at} format="full" />
            </Fact>
            <Fact label="Lost">{lost}</Fact>
            <Fact label="Erasures">{erasures}</Fact>
          </Facts>
        </Section>
      )}
      {!open && (
        <Section
          title="Open the gate"
          description="First ask your providers what ran after the backup, and revoke again any key or person that was revoked since. An agent that retries a forgotten action would run it twice."
        >
          <ActionForm action={openGateAction}>
            <Field label="What did you check?" hint="This goes in the log, with your name.">
              <Textarea name="reason" required maxLength={2000} rows={3} />
            </Field>
            <Submit>Open the gate</Submit>
          </ActionForm>
        </Section>
      )}
    </div>
  );
}
