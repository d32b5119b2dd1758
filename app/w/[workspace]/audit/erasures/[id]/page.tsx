import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { ErasureFacts } from "@/components/privacy/erasure-facts";
import { PrintButton } from "@/components/trace/print";
import { Fact, Facts } from "@/components/ui/facts";
import { PageHeader } from "@/components/ui/page-header";
import { Time } from "@/components/ui/time";
import { erasureInWords, leftInWords, WHAT_STAYS } from "@/lib/domain/erasure";
import { certificateOf } from "@/lib/server/features/privacy/certificate";

export const metadata: Metadata = { title: "Certificate of erasure" };

const NAMED_BY = {
  customer: "A customer id",
  conversation: "A conversation id",
  address: "An e-mail address",
  text: "An id met in text",
  nothing: "",
};

export default async function CertificatePage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const caller = await currentCaller("audit:read");
  const certificate = await certificateOf(caller, (await params).id).catch(orNotFound);
  const {
    erasure_id,
    workspace,
    erased_at,
    matched,
    subject,
    reason,
    requested_by,
    confirmed_by,
    replayed,
    counts,
    event,
  } = certificate;
  return (
    <div className="max-w-3xl">
      <PageHeader title="Certificate of erasure" back={{ href: "/audit/erasures", label: "Erasures" }}>
        <PrintButton />
      </PageHeader>
      <article className="card divide-y *:px-4 *:py-4 sm:*:px-6">
        <p className="text-lg">
          All that was readable of {erasureInWords(counts)} was erased from the workspace {workspace}
          {replayed && ", for the second time, after a backup was restored"}.
        </p>
        <Facts>
          <Fact label="When">
            <Time at={erased_at} format="full" />
          </Fact>
          <Fact label="Named by">
            {NAMED_BY[matched]}, now known only as <span className="font-mono text-xs">{subject}</span>
          </Fact>
          <Fact label="Reason">{reason ?? "Erased or expired"}</Fact>
          <Fact label="Asked by">{requested_by}</Fact>
          <Fact label="Confirmed by">{confirmed_by ?? "No second person: it was done at the command line"}</Fact>
          <ErasureFacts {...certificate} />
          <Fact label="What stays">{WHAT_STAYS}</Fact>
          <Fact label="Also left">{leftInWords(certificate.left)}</Fact>
          <Fact label="What this does not cover">
            Exports and backups made earlier must be deleted by whoever holds them; restoring such a backup here erases
            again. Deleted rows can stay in PostgreSQL's own files until it reuses the space.
          </Fact>
        </Facts>
        <p className="text-xs text-muted wrap-anywhere">
          {erasure_id} is event {event.seq} of the log, with the leaf hash{" "}
          <span className="font-mono">{event.leaf_hash}</span>
        </p>
      </article>
    </div>
  );
}
