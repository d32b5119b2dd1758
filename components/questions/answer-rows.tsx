import type { ReactNode } from "react";
import { ActionLink } from "@/components/findings/action-link";
import { Money } from "@/components/ui/money";
import { StateBadge } from "@/components/ui/state-badge";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { QuestionId } from "@/lib/domain/questions";
import { plural } from "@/lib/domain/words";
import type { AnswerRow } from "@/lib/server/features/questions/rows";

const references = ({ references }: AnswerRow): ReactNode => (
  <span className="font-mono text-xs">{references.join(", ") || "–"}</span>
);

/** The one column in which the questions differ. */
const EVIDENCE: Record<QuestionId, [heading: string, cell: (row: AnswerRow) => ReactNode]> = {
  "after-timeout": ["References", references],
  "several-references": ["References", references],
  "changed-hash": [
    "The changed input",
    (row) => (row.state === "superseded" || row.attempts === 0 ? "Was refused" : "Was sent"),
  ],
  "unknown-rate": ["Unknown", (row) => `${row.unknownAttempts} of ${plural(row.attempts, "attempt")}`],
  retries: ["Retries", (row) => `${row.attempts - 1}${row.customerId ? ` for ${row.customerId}` : ""}`],
  "after-expiry": ["References", references],
  "after-denial": ["Denied before it", ({ related }) => related && <ActionLink action={related} />],
};

export function AnswerRows({ id, rows }: { id: QuestionId; rows: AnswerRow[] }): ReactNode {
  const [heading, cell] = EVIDENCE[id];
  return (
    <Table label="The actions behind the answer">
      <thead>
        <tr>
          <th scope="col">Action</th>
          <th scope="col">{heading}</th>
          <th scope="col">State</th>
          <th scope="col">Agent version</th>
          <th scope="col">When</th>
          <th scope="col" className="numeric">
            Amount
          </th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.actionId}>
            <th scope="row" className="min-w-56">
              <ActionLink action={row} />
            </th>
            <td className="min-w-32 wrap-anywhere">{cell(row)}</td>
            <td>
              <StateBadge state={row.state} />
            </td>
            <td className="whitespace-nowrap">{row.release}</td>
            <td className="text-muted">
              <Time at={row.at} />
            </td>
            <td className="numeric">
              <Money amount={row.paid ?? row.amount} />
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
