import { CircleCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { redirect } from "@/app/redirect";
import { currentCaller } from "@/app/session";
import { CaseStatus } from "@/components/finance/case-status";
import { financeLinks } from "@/components/finance/links";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { ExportLink } from "@/components/ui/export-link";
import { Link } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { Pager } from "@/components/ui/pager";
import { Section } from "@/components/ui/section";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { withQuery } from "@/lib/links";
import { type CaseRow, listCases } from "@/lib/server/features/finance/cases";
import { isRefusal } from "@/lib/server/platform/errors";

export const metadata: Metadata = { title: "Cases" };

function CaseTable({ cases }: { cases: CaseRow[] }): ReactNode {
  return (
    <Table label="Cases">
      <thead>
        <tr>
          <th>Case</th>
          <th>Status</th>
          <th className="numeric">Duplicated</th>
          <th className="numeric">Recovered</th>
          <th className="numeric">Written off</th>
          <th className="numeric">Still open</th>
          <th>Time</th>
        </tr>
      </thead>
      <tbody>
        {cases.map(({ finding, duplicated, recovered, writtenOff, open }) => (
          <tr key={finding.id}>
            <th scope="row" className="min-w-52 wrap-anywhere">
              <Link href={financeLinks.case(finding.id)} prefetch={false} className="link">
                {finding.action.label}
              </Link>
              {!duplicated && <span className="block text-xs text-muted">Sent to finance: {finding.title}</span>}
            </th>
            <td>
              <CaseStatus
                finding={finding}
                money={
                  recovered &&
                  writtenOff &&
                  open && { recovered: recovered.minor, writtenOff: writtenOff.minor, open: open.minor }
                }
              />
            </td>
            {[duplicated, recovered, writtenOff, open].map((amount, place) => (
              <td key={place} className="numeric">
                <Money amount={amount?.minor ? amount : null} />
              </td>
            ))}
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
  const page = await listCases(caller, { all }, { cursor }).catch((error) =>
    isRefusal(error) && cursor ? redirect(caller, "/finance/cases") : Promise.reject(error),
  );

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
      description="Money that went out more than once, and findings that colleagues sent to finance."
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
    </Section>
  );
}
