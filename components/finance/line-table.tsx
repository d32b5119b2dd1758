import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import { MATCHED_BY_LABELS } from "@/lib/domain/matching/labels";
import type { ShownLine } from "@/lib/server/features/finance/lines";
import { LineSides, SideHeadings } from "./line-sides";
import { financeLinks } from "./links";
import { PairByHand } from "./pair-by-hand";
import { Unpair } from "./unpair";

interface LineTableProps {
  runId: string;
  lines: ShownLine[];
  canPair: boolean;
}

function Tie({ runId, line, canPair }: Omit<LineTableProps, "lines"> & { line: ShownLine }): ReactNode {
  const { by, isNews, caseId, row, outcome, suggestion } = line;
  if (!by) {
    const isOpen = canPair && row && outcome !== "outside_period";
    return suggestion ? "Only suggested" : isOpen && <PairByHand runId={runId} row={row} />;
  }
  return (
    <>
      {MATCHED_BY_LABELS[by]} {isNews && <Badge tone="accent">From the statement</Badge>}
      {caseId && (
        <Link href={financeLinks.case(caseId)} prefetch={false} className="link ml-3">
          The case
        </Link>
      )}
      {canPair && row && by !== "reference" && (
        <span className="ml-3">
          <Unpair runId={runId} rowId={row.id} line={row.line} />
        </span>
      )}
    </>
  );
}

export function LineTable({ runId, lines, canPair }: LineTableProps): ReactNode {
  return (
    <Table label="Refunds">
      <thead>
        <tr>
          <SideHeadings />
          <th className="border-l">Tied by</th>
        </tr>
      </thead>
      <tbody>
        {lines.map((line) => (
          <tr key={line.place}>
            <LineSides line={line} />
            <td className="border-l whitespace-nowrap text-muted">
              <Tie runId={runId} line={line} canPair={canPair} />
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
