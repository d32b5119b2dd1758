import { CircleCheck } from "lucide-react";
import type { Metadata } from "next";
import Link from "next/link";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { CaseStatus } from "@/components/finance/case-status";
import { financeLinks } from "@/components/finance/links";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { ExportLink } from "@/components/ui/export-link";
import { Money } from "@/components/ui/money";
import { Pager } from "@/components/ui/pager";
import { Section } from "@/components/ui/section";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { plural } from "@/lib/domain/words";
import { withQuery } from "@/lib/links";
import { CASES } from "@/lib/server/features/finance/cases";
import { countFindings, type FindingView, listFindings } from "@/lib/server/features/findings/list";
import { isRefusal } from "@/lib/server/platform/errors";

export const metadata: Metadata = { title: "Cases" };

function CaseTable({ cases }: { cases: FindingView[] }): ReactNode {
  return (
    <Table label="Cases">
      <thead>
        <tr>
          <th>Duplicate of</th>
          <th className="numeric">Excess</th>
          <th>Status</th>
          <th>References</th>
          <th>Time</th>
        </tr>
      </thead>
      <tbody>
        {cases.map((finding) => (
          <tr key={finding.id}>
            <th scope="row" className="min-w-52 wrap-anywhere">
              <Link href={financeLinks.case(finding.id)} prefetch={false} className="link">
                {finding.action.label}
              </Link>
            </th>
            <td className="numeric">
              <Money amount={finding.amount} />
            </td>
            <td>
              <CaseStatus finding={finding} />
            </td>
            <td className="max-w-80 truncate font-mono text-xs text-muted">
              {[...(finding.related?.references ?? []), ...finding.action.references].join(", ")}
            </td>
            <td>
              <Time at={finding.action.at} />
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export default async function CasesPage(props: {
  searchParams: Promise<{ show?: string; cursor?: string }>;
}): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const { show, cursor } = await props.searchParams;
  const all = show === "all";
  const [page, referred] = await Promise.all([
    listFindings(caller, { ...CASES, status: all ? undefined : "open" }, { cursor }),
    countFindings(caller, { finance: true, status: "open" }),
  ]).catch((error) => (isRefusal(error) && cursor ? redirect("/finance/cases") : Promise.reject(error)));
  const others = referred.reduce((sum, { kind, count }) => sum + (kind === CASES.kind ? 0 : count), 0);

  const aside = (
    <>
      <ButtonLink href={all ? "/finance/cases" : "/finance/cases?show=all"}>
        {all ? "Show open only" : "Show closed too"}
      </ButtonLink>
      <ExportLink href="/finance/cases/export" />
    </>
  );
  return (
    <Section
      title={all ? "All cases" : "Open cases"}
      description="Each is money that went out more than once."
      aside={aside}
    >
      {page.items.length > 0 ? (
        <CaseTable cases={page.items} />
      ) : (
        <EmptyState
          icon={CircleCheck}
          title={all ? "No cases" : "No open cases"}
          description="One opens when the log, a statement or a webhook shows a refund that was paid twice."
        />
      )}
      <Pager
        cursor={cursor}
        nextCursor={page.next_cursor}
        hrefOf={(next) => withQuery("/finance/cases", { show, cursor: next })}
      />
      {others > 0 && (
        <p className="mt-3 text-sm text-muted">
          Colleagues have also sent finance{" "}
          <Link href="/findings?finance=true" className="link">
            {plural(others, "other finding")}
          </Link>
          .
        </p>
      )}
    </Section>
  );
}
