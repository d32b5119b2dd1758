import type { ReactNode } from "react";
import { Money } from "@/components/ui/money";
import { Time } from "@/components/ui/time";
import type { ShownLine } from "@/lib/server/features/finance/lines";
import { ActionLink } from "./action-link";

/** The headings over `LineSides`. */
export function SideHeadings(): ReactNode {
  return (
    <>
      <th>In the log</th>
      <th className="numeric">Asked for</th>
      <th className="border-l">On the statement</th>
      <th className="numeric">Paid</th>
    </>
  );
}

/** A line's four cells: the agent's action on the left, and the provider's row on the right. */
export function LineSides({ line: { action, log, row } }: { line: ShownLine }): ReactNode {
  return (
    <>
      <td>
        {action && log ? (
          <>
            <ActionLink id={action.actionId} />
            <span className="block text-xs whitespace-nowrap text-muted">
              <Time at={new Date(log.at)} />
              {log.reference && log.reference !== row?.reference && ` · ${log.reference}`}
            </span>
          </>
        ) : (
          <span className="whitespace-nowrap text-muted">No action</span>
        )}
      </td>
      <td className="numeric">
        <Money amount={log?.amount} />
      </td>
      <td className="border-l">
        {row ? (
          <>
            <span className="font-mono text-xs/6 whitespace-nowrap">
              {row.reference ?? row.id.replace(/^reversal:/, "")}
            </span>
            <span className="block text-xs whitespace-nowrap text-muted">
              <Time at={new Date(row.at)} /> · line {row.line}
              {row.seen && " · seen before"}
            </span>
          </>
        ) : (
          <span className="whitespace-nowrap text-muted">No row</span>
        )}
      </td>
      <td className="numeric">
        <Money amount={row?.amount} />
      </td>
    </>
  );
}
