import { Eraser } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { AuditHeader } from "@/components/proof/audit-header";
import { certificateLink } from "@/components/proof/links";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { erasureInWords } from "@/lib/domain/erasure";
import { recentCertificates } from "@/lib/server/features/privacy/certificate";

export const metadata: Metadata = { title: "Erasures" };

const SHOWN = 100;

export default async function ErasuresPage(): Promise<ReactNode> {
  const certificates = await recentCertificates(await currentCaller("audit:read"), SHOWN);
  return (
    <>
      <AuditHeader />
      {certificates.length === 0 ? (
        <EmptyState
          icon={Eraser}
          title="No one has been erased"
          description="An admin erases a customer under Settings, Privacy. Each erasure leaves a certificate here."
        />
      ) : (
        <Table label="Certificates of erasure">
          <thead>
            <tr>
              <th>When</th>
              <th>Erased</th>
              <th>Why</th>
              <th>Asked by</th>
              <th>Confirmed by</th>
            </tr>
          </thead>
          <tbody>
            {certificates.map(({ erasure_id, erased_at, counts, reason, requested_by, confirmed_by }) => (
              <tr key={erasure_id}>
                <td>
                  <Time at={erased_at} />
                </td>
                <td className="min-w-56">
                  <Link href={certificateLink(erasure_id)} prefetch={false} className="link">
                    {erasureInWords(counts)}
                  </Link>
                </td>
                <td className="min-w-48 wrap-anywhere">{reason}</td>
                <td>{requested_by}</td>
                <td>{confirmed_by ?? <span className="text-muted">No one: command line</span>}</td>
              </tr>
            ))}
          </tbody>
        </Table>
      )}
      {certificates.length === SHOWN && (
        <ButtonLink href="/audit?show=removed" className="mt-3">
          Older ones are under Activity
        </ButtonLink>
      )}
    </>
  );
}
