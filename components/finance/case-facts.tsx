import { Check, Copy, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { takeCorrectionBack } from "@/app/w/[workspace]/finance/actions";
import { Badge } from "@/components/ui/badge";
import { CopyId } from "@/components/ui/copy";
import { Fact, Facts } from "@/components/ui/facts";
import { Money } from "@/components/ui/money";
import { StateBadge } from "@/components/ui/state-badge";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { CaseBalance } from "@/lib/domain/ledger/case";
import { capitalize, spaced } from "@/lib/domain/words";
import { withoutCorrection } from "@/lib/server/features/finance/case-work";
import { type Case, type CaseAttempt, type CaseRefund, FINANCE_TOOL } from "@/lib/server/features/finance/cases";
import type { Source } from "@/sdk/src/contract";
import { ActionLink } from "./action-link";
import { wordBalance } from "./consequence";
import { ReasonDialog } from "./reason-dialog";
import { Unpair } from "./unpair";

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

const PARTS = {
  duplicated: "Duplicated",
  recovered: "Recovered",
  writtenOff: "Written off",
  open: "Still open",
  owed: "Owed after all",
  beyond: "Came back over and above",
} as const;

export function CaseMoney({ balance }: { balance: CaseBalance }): ReactNode {
  const parts = (Object.keys(PARTS) as (keyof typeof PARTS)[]).filter(
    (part) => balance[part] > 0 || (part !== "owed" && part !== "beyond"),
  );
  return (
    <section aria-label="Where the money is" className="card mb-8 p-4">
      <dl className="grid grid-cols-2 gap-4 sm:grid-cols-4">
        {parts.map((part) => (
          <div key={part}>
            <dt className="text-xs text-muted">{PARTS[part]}</dt>
            <dd className={balance[part] > 0 ? "text-lg font-semibold" : "text-lg text-muted"}>
              <Money amount={{ minor: balance[part], currency: balance.currency }} />
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function CaseRefunds({
  refunds,
  attempts,
  canWork,
}: Pick<Case, "refunds" | "attempts"> & { canWork: boolean }): ReactNode {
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
            <Fact label="Paid">
              <Time at={refund.at} />
            </Fact>
            <Fact label="Made by">{madeBy(refund, attempts)}</Fact>
            <Fact label="Known from">{refund.source && SOURCES[refund.source]}</Fact>
            <Fact label="Action">
              <ActionLink id={refund.actionId} />
            </Fact>
          </Facts>
          {canWork && refund.pair && (
            <div className="mt-3">
              <Unpair {...refund.pair} />
            </div>
          )}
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

function TakeCorrectionBack({
  theCase,
  correction,
}: {
  theCase: Case;
  correction: Case["corrections"][number];
}): ReactNode {
  const without = withoutCorrection(theCase, correction.key);
  const reopens = !theCase.isOpen && without && without.open > 0;
  return (
    <ReasonDialog
      size="sm"
      label="Take back"
      name={`Take back ${correction.references[0]}`}
      title="Take back this correction"
      description={
        reopens
          ? "Its money no longer counts as recovered. The outcome rested on it, so the case opens again."
          : without
            ? wordBalance(without)
            : "Its money no longer counts as recovered."
      }
      verb="Take back the correction"
      action={takeCorrectionBack}
      basedOn={theCase.version}
      fields={{ id: theCase.finding.id, actionId: correction.actionId }}
    />
  );
}

export function CaseCorrections({ theCase, canWork }: { theCase: Case; canWork: boolean }): ReactNode {
  return (
    <Table label="Corrections">
      <thead>
        <tr>
          <th>Action</th>
          <th className="numeric">Amount</th>
          <th>State</th>
          <th colSpan={2}>Reference</th>
        </tr>
      </thead>
      <tbody>
        {theCase.corrections.map((correction) => (
          <tr key={correction.key}>
            <td>
              <ActionLink id={correction.actionId} />
            </td>
            <td className="numeric">
              <Money amount={correction.amount} />
            </td>
            <td>
              <StateBadge state={correction.state} />
            </td>
            <td className="font-mono text-xs">{correction.references.join(", ")}</td>
            <td className="numeric">
              {canWork && correction.tool === FINANCE_TOOL && correction.state !== "reversed" && (
                <TakeCorrectionBack theCase={theCase} correction={correction} />
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
