import type { ReactNode } from "react";
import { Table } from "@/components/ui/table";
import type { CaseBalance } from "@/lib/domain/ledger/case";
import type { Change } from "@/lib/domain/matching/revise";
import { formatMoney } from "@/lib/domain/money";
import { listed, plural } from "@/lib/domain/words";
import type { Consequence } from "@/lib/server/features/finance/revisions";
import type { Money } from "@/sdk/src/contract";

/** What a change does to the total that the log says was paid, as a sentence. */
export function wordChange({ paid, retracted }: Change): string {
  const moves = paid.map(
    ({ minor, currency }) => `${formatMoney({ minor: Math.abs(minor), currency })} ${minor < 0 ? "less" : "more"}`,
  );
  const total =
    moves.length > 0 ? `The books then show ${listed(moves)} paid.` : "The books show no more or less paid.";
  return retracted > 0 ? `${total} It takes back ${plural(retracted, "event")} of a statement.` : total;
}

const payments = (amounts: Money[]): string => amounts.map(formatMoney).join(" + ") || "Nothing";

/** What a step would do to the log, shown before it is taken. */
export function ConsequenceOf({ consequence }: { consequence: Consequence }): ReactNode {
  const { changed, actions } = consequence;
  if (changed === 0) return <p className="text-sm">No payment in the log changes.</p>;
  return (
    <div className="flex flex-col gap-2 text-sm">
      <p className="font-semibold">{wordChange(consequence)}</p>
      <Table label="What changes">
        <thead>
          <tr>
            <th>Action</th>
            <th className="numeric">Paid now</th>
            <th className="numeric">Afterwards</th>
          </tr>
        </thead>
        <tbody>
          {actions.map(({ action, before, after }) => (
            <tr key={action.actionId}>
              <th scope="row" className="min-w-36 wrap-anywhere">
                {action.label}
                {after.length > 1 && after.length > before.length && <b className="block text-danger">Opens a case</b>}
                {before.length > 1 && after.length <= 1 && <span className="block text-muted">Clears its case</span>}
              </th>
              <td className="text-right">{payments(before)}</td>
              <td className="text-right">{payments(after)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
      {changed > actions.length && <p className="text-muted">And {plural(changed - actions.length, "more action")}.</p>}
    </div>
  );
}

/** Where a case's money would be, as a sentence. */
export function wordBalance(balance: Pick<CaseBalance, "currency" | "recovered" | "writtenOff" | "open">): string {
  const money = (minor: number): string => formatMoney({ minor, currency: balance.currency });
  return `The case then has ${money(balance.recovered)} recovered, ${money(balance.writtenOff)} written off and ${money(balance.open)} open.`;
}
