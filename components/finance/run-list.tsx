import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { DEFAULT_ACCOUNT } from "@/lib/domain/ledger/accounts";
import { PART_LABELS } from "@/lib/domain/matching/labels";
import { OUTCOMES } from "@/lib/domain/matching/model";
import { formatCount } from "@/lib/domain/words";
import type { Run } from "@/lib/server/features/finance/runs";
import { financeLinks } from "./links";

const DAYS = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });

export const formatDays = (from: string, to: string): string => DAYS.formatRange(new Date(from), new Date(to));

export function RunList({ runs, names }: { runs: Run[]; names: Map<string, string> }): ReactNode {
  return (
    <Table label="Saved runs">
      <thead>
        <tr>
          <th>Period</th>
          {OUTCOMES.map((outcome) => (
            <th key={outcome} className="numeric">
              {PART_LABELS[outcome]}
            </th>
          ))}
          <th>Last run</th>
        </tr>
      </thead>
      <tbody>
        {runs.map(({ id, account, draft, takenBackSeq, fromDay, toDay, timeZone, file, summary, runAt, runBy }) => (
          <tr key={id}>
            <th scope="row" className="whitespace-nowrap">
              <Link href={financeLinks.run(id)} prefetch={false} className="link mr-2">
                {formatDays(fromDay, toDay)}
              </Link>
              {draft && <Badge dashed>Dry run</Badge>}
              {takenBackSeq !== null && <Badge>Taken back</Badge>}
              {!draft && takenBackSeq === null && summary.suggested > 0 && (
                <Badge tone="waiting">{formatCount(summary.suggested)} to confirm</Badge>
              )}
              <span className="block text-xs text-muted">
                {account !== DEFAULT_ACCOUNT && `${account}: `}
                {file.format}, {timeZone}
              </span>
            </th>
            {OUTCOMES.map((outcome) => (
              <td key={outcome} className={summary.counts[outcome] === 0 ? "numeric text-muted" : "numeric"}>
                {formatCount(summary.counts[outcome])}
              </td>
            ))}
            <td>
              <Time at={runAt} />
              <span className="block text-xs text-muted">{names.get(runBy)}</span>
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
