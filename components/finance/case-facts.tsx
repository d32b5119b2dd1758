import { Check, Copy, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { CopyId } from "@/components/ui/copy";
import { Fact, Facts } from "@/components/ui/facts";
import { Money } from "@/components/ui/money";
import { StateBadge } from "@/components/ui/state-badge";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { capitalize, spaced } from "@/lib/domain/words";
import type { Case, CaseAttempt, CaseRefund } from "@/lib/server/features/finance/cases";
import type { Source } from "@/sdk/src/contract";
import { ActionLink } from "./action-link";

const ROLE_BADGES: Record<CaseRefund["role"], ReactNode> = {
  intended: <Badge icon={Check}>Intended</Badge>,
  excess: (
    <Badge tone="danger" icon={Copy}>
      Excess
    </Badge>
  ),
  reversed: <Badge icon={Undo2}>Reversed</Badge>,
};

const SOURCES: Record<Source, string> = {
  gate: "The agent, through the gate",
  reported: "The agent's report",
  person: "A member of staff",
  provider: "The provider",
};

function madeBy({ attempt, actionId }: CaseRefund, attempts: CaseAttempt[]): string {
  if (attempt) return `Attempt ${attempt}`;
  const unknown = attempts.findLast((one) => one.actionId === actionId && one.result === "timeout_unknown");
  return unknown
    ? `Probably attempt ${unknown.number}, which got no answer`
    : "No logged attempt. It may have been made by hand.";
}

export function CaseRefunds({ refunds, attempts }: Pick<Case, "refunds" | "attempts">): ReactNode {
  return (
    <ul className="grid gap-3 sm:grid-cols-2">
      {refunds.map((refund) => (
        <li key={`${refund.actionId} ${refund.reference}`} className="card p-4">
          <div className="mb-3 flex items-center justify-between gap-3">
            <Money amount={refund.amount} className="text-xl font-semibold" />
            {ROLE_BADGES[refund.role]}
          </div>
          <Facts>
            <Fact label="Reference">{refund.reference ? <CopyId id={refund.reference} /> : "None was given"}</Fact>
            <Fact label="Confirmed">
              <Time at={refund.at} />
            </Fact>
            <Fact label="Made by">{madeBy(refund, attempts)}</Fact>
            <Fact label="Known from">{refund.source && SOURCES[refund.source]}</Fact>
            <Fact label="Action">
              <ActionLink id={refund.actionId} />
            </Fact>
          </Facts>
        </li>
      ))}
    </ul>
  );
}

function resultOf({ result, checked }: CaseAttempt): string {
  if (result === "timeout_unknown") return checked ? "No answer, then checked" : "No answer, and never checked";
  return result ? capitalize(spaced(result)) : "Never reported back";
}

export function CaseAttempts({ attempts }: Pick<Case, "attempts">): ReactNode {
  const spansActions = attempts.some(({ actionId }) => actionId !== attempts[0]?.actionId);
  return (
    <Table label="Attempts">
      <thead>
        <tr>
          <th>Attempt</th>
          <th>Began</th>
          <th>Result</th>
          <th>Idempotency key</th>
          <th>Reference</th>
        </tr>
      </thead>
      <tbody className="whitespace-nowrap">
        {attempts.map((attempt) => (
          <tr key={`${attempt.actionId} ${attempt.number}`}>
            <th scope="row">
              {attempt.number} {spansActions && <ActionLink id={attempt.actionId} />}
            </th>
            <td>
              <Time at={attempt.at} format="clock" />
            </td>
            <td>{resultOf(attempt)}</td>
            <td>{attempt.hadKey ? "Sent" : "None"}</td>
            <td className="font-mono text-xs">{attempt.reference}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export function CaseCorrections({ corrections }: Pick<Case, "corrections">): ReactNode {
  return (
    <Table label="Corrections">
      <thead>
        <tr>
          <th>Action</th>
          <th className="numeric">Amount</th>
          <th>State</th>
          <th>Reference</th>
        </tr>
      </thead>
      <tbody>
        {corrections.map(({ actionId, amount, state, references }) => (
          <tr key={actionId}>
            <td>
              <ActionLink id={actionId} />
            </td>
            <td className="numeric">
              <Money amount={amount} />
            </td>
            <td>
              <StateBadge state={state} />
            </td>
            <td className="font-mono text-xs">{references.join(", ")}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
