import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Money } from "@/components/ui/money";
import { Table } from "@/components/ui/table";
import { ENTRY_LABELS } from "@/lib/domain/ledger/figures";
import { sidesOf } from "@/lib/domain/ledger/journal";
import type { Zone } from "@/lib/domain/zones";
import type { EntryView } from "@/lib/server/features/finance/ledger";
import { ActionLink } from "./action-link";

export function EntryTable({ entries, zone }: { entries: EntryView[]; zone: Zone }): ReactNode {
  return (
    <Table label="Entries">
      <thead>
        <tr>
          <th>Entry</th>
          <th className="numeric">Amount</th>
          <th>Day</th>
          <th>Debit and credit</th>
          <th>Action</th>
        </tr>
      </thead>
      <tbody className="whitespace-nowrap">
        {entries.map((entry) => {
          const { id, type, adjusts, at, countsAt, action, reference } = entry;
          const { debit, credit } = sidesOf(entry);
          return (
            <tr key={id}>
              <th scope="row">
                {ENTRY_LABELS[type]} {adjusts && <Badge tone="waiting">Adjustment</Badge>}
                <span className="block font-mono text-xs text-muted">{reference}</span>
              </th>
              <td className="numeric">
                <Money amount={entry} />
              </td>
              <td>
                {zone.dayOf(countsAt.getTime())}
                {adjusts && <span className="block text-xs text-muted">for {zone.dayOf(at.getTime())}</span>}
              </td>
              <td className="text-xs">
                {debit}
                <span className="block pl-3 text-muted">{credit}</span>
              </td>
              <td>{action && <ActionLink id={action.actionId} />}</td>
            </tr>
          );
        })}
      </tbody>
    </Table>
  );
}
