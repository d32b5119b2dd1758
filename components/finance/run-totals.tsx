import { Check, Copy, EqualNot, FileQuestionMark, Landmark, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Money } from "@/components/ui/money";
import { Table } from "@/components/ui/table";
import { PART_LABELS } from "@/lib/domain/matching/labels";
import { OUTCOMES, type Outcome } from "@/lib/domain/matching/model";
import type { ControlTotal, CurrencyTotals, Summary } from "@/lib/domain/matching/totals";
import { formatCount } from "@/lib/domain/words";
import type { Run } from "@/lib/server/features/finance/runs";
import { CurrencyHeadings } from "./currency-headings";

const LOOKS: Record<Outcome, [LucideIcon, string]> = {
  matched: [Check, "text-verified"],
  duplicate: [Copy, "text-danger"],
  amount_differs: [EqualNot, "text-waiting"],
  only_at_provider: [Landmark, "text-muted"],
  only_in_log: [FileQuestionMark, "text-waiting"],
};

const SUMS = { provider: "Provider", log: "Log", difference: "Difference" } as const;

export function OutcomeTotals({ summary: { counts, totals } }: { summary: Summary }): ReactNode {
  const amounts = (name: Exclude<keyof CurrencyTotals, "currency">, showsZero: boolean): ReactNode =>
    totals.map(({ currency, [name]: minor }) => (
      <td key={currency} className="numeric">
        <Money amount={minor !== 0 || showsZero ? { minor, currency } : null} />
      </td>
    ));
  return (
    <Table label="Result">
      <thead>
        <tr>
          <th>Outcome</th>
          <th className="numeric">Refunds</th>
          <CurrencyHeadings currencies={totals.map(({ currency }) => currency)} />
        </tr>
      </thead>
      <tbody>
        {OUTCOMES.map((outcome) => {
          const [Icon, colour] = LOOKS[outcome];
          return (
            <tr key={outcome}>
              <th scope="row" className="sm:whitespace-nowrap">
                <Icon aria-hidden className={`mr-2 inline size-3.5 ${counts[outcome] > 0 ? colour : "text-muted"}`} />
                {PART_LABELS[outcome]}
              </th>
              <td className="numeric">{formatCount(counts[outcome])}</td>
              {amounts(outcome, false)}
            </tr>
          );
        })}
      </tbody>
      {totals.length > 0 && (
        <tfoot className="bg-sunken">
          {(Object.keys(SUMS) as (keyof typeof SUMS)[]).map((name) => (
            <tr key={name} className={name === "difference" ? "font-semibold" : undefined}>
              <th scope="row" colSpan={2} className="[font-weight:inherit]">
                {SUMS[name]}
              </th>
              {amounts(name, true)}
            </tr>
          ))}
        </tfoot>
      )}
    </Table>
  );
}

/** Accounts for every row of the file, with amounts as the file has them. */
export function ControlTotals({ run: { file, summary } }: { run: Run }): ReactNode {
  const all = [...summary.control, ...file.control];
  const currencies = [...new Set(all.flatMap(({ currency }) => currency ?? []))].sort();
  const sum = (totals: ControlTotal[], name: "rows" | "minor"): number =>
    totals.reduce((sofar, one) => sofar + one[name], 0);

  const line = (label: string, rows: number, totals: ControlTotal[]): ReactNode => (
    <tr key={label}>
      <th scope="row" className="whitespace-nowrap [font-weight:inherit]">
        {label}
      </th>
      <td className="numeric">{formatCount(rows)}</td>
      {currencies.map((currency) => {
        const own = totals.filter((one) => one.currency === currency);
        return (
          <td key={currency} className="numeric">
            <Money amount={own.length > 0 ? { minor: sum(own, "minor"), currency } : null} />
          </td>
        );
      })}
    </tr>
  );

  return (
    <Table label="Control totals">
      <thead>
        <tr>
          <th>Part of the file</th>
          <th className="numeric">Rows</th>
          <CurrencyHeadings currencies={currencies} />
        </tr>
      </thead>
      <tbody>
        {Object.entries(PART_LABELS).map(([part, label]) => {
          const totals = all.filter((one) => one.part === part);
          return totals.length > 0 && line(label, sum(totals, "rows"), totals);
        })}
        {file.unreadableRows > 0 && line("Unreadable", file.unreadableRows, [])}
      </tbody>
      <tfoot className="bg-sunken font-semibold">{line("The whole file", file.rows, all)}</tfoot>
    </Table>
  );
}

export function UnreadableRows({ file }: { file: Run["file"] }): ReactNode {
  return (
    <Table label="Unreadable rows">
      <thead>
        <tr>
          <th className="numeric w-20">Line</th>
          <th>Cause</th>
        </tr>
      </thead>
      <tbody>
        {file.unreadable.map(({ line, cause }) => (
          <tr key={line}>
            <td className="numeric">{line}</td>
            <td>{cause}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
