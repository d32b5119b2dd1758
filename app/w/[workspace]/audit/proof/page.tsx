import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { AuditHeader } from "@/components/proof/audit-header";
import { ExportForm } from "@/components/proof/export-form";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { CodeBlock } from "@/components/ui/code-block";
import { Disclosure } from "@/components/ui/disclosure";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { formatCount, plural } from "@/lib/domain/words";
import { type LogStatus, logStatus } from "@/lib/server/features/proof/status";
import { verifyNow } from "../actions";

export const metadata: Metadata = { title: "Verify and export" };

function Verdict({ failure, verified, size }: LogStatus): ReactNode {
  if (failure) {
    return (
      <Notice tone="danger" title={failure.message}>
        First seen <Time at={failure.since} />. Something other than Deedbook has written to the database. Keep a copy
        of it and of the checkpoints folder, and find out who had access. The alarm ends when the rows are put back, or
        when a backup is restored with <code className="font-mono">deedbook restore</code>.
      </Notice>
    );
  }
  if (verified === 0)
    return <Notice title="Not verified yet">The server starts on it by itself within seconds.</Notice>;
  return (
    <Notice
      tone="verified"
      title={`${verified < size ? `The first ${formatCount(verified)} of ` : "All "}${plural(size, "event")} verified`}
    >
      They match a signed checkpoint that is kept outside the database, and so do their detail and evidence.
    </Notice>
  );
}

export default async function ProofPage(): Promise<ReactNode> {
  const status = await logStatus(await currentCaller("audit:read"));
  const { checkedAt, sweptAt, checkpoint, pastFailure, publicKeys } = status;
  const [key = "", ...earlierKeys] = publicKeys;
  return (
    <>
      <AuditHeader />
      <div className="grid max-w-6xl gap-x-12 lg:grid-cols-2">
        <Section title="The log">
          <div className="flex flex-col gap-3">
            <Verdict {...status} />
            {pastFailure && !status.failure && (
              <Notice tone="waiting" title="It failed verification before">
                From <Time at={pastFailure.since} format="dayAndZone" />: {pastFailure.message}
              </Notice>
            )}
            <Facts>
              <Fact label="New events last checked">{checkedAt && <Time at={checkedAt} format="full" />}</Fact>
              <Fact label="All events last read again">{sweptAt && <Time at={sweptAt} format="full" />}</Fact>
            </Facts>
            <ActionForm action={verifyNow} success="Every event was read again. The result is above.">
              <Submit variant="secondary">Verify everything now</Submit>
            </ActionForm>
          </div>
        </Section>
        <Section
          title="Export"
          description="Events, redacted detail, proofs and the rules then in force. Evidence is never in it."
        >
          <ExportForm />
        </Section>
        <Section
          title="Newest checkpoint"
          description="Keep a copy where this server's operators cannot reach. It pins every event before it."
        >
          {checkpoint ? (
            <CodeBlock code={checkpoint} label="Copy the checkpoint" />
          ) : (
            <p className="text-sm text-muted">None yet.</p>
          )}
        </Section>
        <Section
          title="Check an export offline"
          description="Send the key apart from the file. The check needs no server and no database."
        >
          <CodeBlock code={`deedbook verify FILE --public-key ${key}`} label="Copy the command" />
          {earlierKeys.length > 0 && (
            <Disclosure
              summary={`${plural(earlierKeys.length, "earlier key")}, for exports made before a rotation`}
              className="mt-2"
            >
              <CodeBlock code={earlierKeys.join("\n")} label="Copy the earlier keys" />
            </Disclosure>
          )}
        </Section>
      </div>
    </>
  );
}
