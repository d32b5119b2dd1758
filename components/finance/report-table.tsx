import type { ReactNode } from "react";
import { Money } from "@/components/ui/money";
import { Table } from "@/components/ui/table";
import { plural } from "@/lib/domain/words";
import type { Measure, ReportRow } from "@/lib/server/features/finance/report";
import { CurrencyHeadings } from "./currency-headings";

interface Look {
  label: string;
  meaning: string;
  /** What its count is of. */
  unit: string;
  /** It is a part of what was duplicated. */
  isPart?: true;
}

const LOOKS: Record<Measure, Look> = {
  refunded: { label: "Refunded", meaning: "Agents' refunds that stand, duplicates included", unit: "refund" },
  duplicated: { label: "Duplicated", meaning: "The excess, less cases found not to be duplicates", unit: "case" },
  recovered: { label: "Recovered", meaning: "Came back", unit: "case", isPart: true },
  written_off: {
    label: "Written off",
    meaning: "Including the rest of a partial recovery",
    unit: "case",
    isPart: true,
  },
  closed_otherwise: {
    label: "Closed otherwise",
    meaning: "Closed without saying where the money went",
    unit: "case",
    isPart: true,
  },
  still_open: { label: "Still open", meaning: "Waiting for an outcome", unit: "case", isPart: true },
  repeats_prevented: {
    label: "Repeats the gate prevented",
    meaning: "A second try at a refund that was paid, or a twin that never ran",
    unit: "action",
  },
  denied: { label: "Denied at the gate", meaning: "By a rule or an approver", unit: "action" },
};

export function ReportTable({ rows }: { rows: ReportRow[] }): ReactNode {
  const measures = (Object.keys(LOOKS) as Measure[]).filter(
    (measure) => measure !== "closed_otherwise" || rows.some((row) => row[measure].count > 0),
  );
  return (
    <Table label="Month report">
      <thead>
        <tr>
          <th>Measure</th>
          <CurrencyHeadings currencies={rows.map(({ currency }) => currency)} />
        </tr>
      </thead>
      <tbody>
        {measures.map((measure) => {
          const { label, meaning, unit, isPart } = LOOKS[measure];
          return (
            <tr key={measure}>
              <th scope="row" className={isPart && "pl-8"}>
                <span className={isPart ? "whitespace-nowrap" : "font-semibold"}>{label}</span>
                <span className="block text-xs text-muted max-sm:hidden">{meaning}</span>
              </th>
              {rows.map(({ currency, [measure]: { minor, count } }) => (
                <td key={currency} className={count === 0 ? "numeric text-muted" : "numeric"}>
                  <Money amount={{ minor, currency }} />
                  {count > 0 && <span className="block text-xs text-muted">{plural(count, unit)}</span>}
                </td>
              ))}
            </tr>
          );
        })}
      </tbody>
    </Table>
  );
}
