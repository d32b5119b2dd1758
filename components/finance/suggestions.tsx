"use client";

import { type ReactNode, useState } from "react";
import { confirmClear, confirmTicked } from "@/app/w/[workspace]/finance/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { Money } from "@/components/ui/money";
import { Table } from "@/components/ui/table";
import { sameMoney } from "@/lib/domain/action";
import type { CurrencyTotals, Summary } from "@/lib/domain/matching/totals";
import { formatDuration, listed, plural } from "@/lib/domain/words";
import { isWithin, type Span } from "@/lib/domain/zones";
import type { ShownLine } from "@/lib/server/features/finance/lines";
import type { Money as Amount } from "@/sdk/src/contract";
import { LineSides, SideHeadings } from "./line-sides";
import { PairByHand } from "./pair-by-hand";

type Suggested = ShownLine & Required<Pick<ShownLine, "row" | "log" | "suggestion">>;

const isSuggested = (line: ShownLine): line is Suggested => Boolean(line.row && line.log && line.suggestion);

/** What would be left unmatched on each side, were the ticked pairs confirmed. */
function RunningDifference({
  totals,
  ticked,
  period,
}: {
  totals: CurrencyTotals;
  ticked: Suggested[];
  period: Span;
}): ReactNode {
  const { currency } = totals;
  const share = (amount: Amount | undefined): number => (amount?.currency === currency ? amount.minor : 0);
  let [provider, log] = [totals.only_at_provider, totals.only_in_log];
  for (const line of ticked) {
    if (line.row.reversal) continue;
    provider -= share(line.row.amount);
    if (line.suggestion.logged && isWithin(line.log.at, period)) log -= share(line.log.amount);
  }
  const figure = (label: string, minor: number): ReactNode => (
    <span className="flex justify-between gap-2 whitespace-nowrap">
      <span className="text-muted">{label}</span> <Money amount={{ minor, currency }} className="font-semibold" />
    </span>
  );
  return (
    <p className="col-span-full grid grid-cols-subgrid">
      {figure("Left in the log", log)} {figure("Left on the statement", provider)}{" "}
      {figure("Difference", provider - log)}
    </p>
  );
}

function Reason({ line: { row, log, suggestion } }: { line: Suggested }): ReactNode {
  const { further, logged, clear } = suggestion;
  const alike = [row.paymentKeys.length > 0 ? "payment" : [], sameMoney(row.amount, log.amount) ? "amount" : []].flat();
  return (
    <>
      {row.reversal && <Badge tone="waiting">Reverses it</Badge>}
      {further && <Badge tone="danger">Would be a duplicate</Badge>}
      {!further && !logged && <Badge tone="accent">Settles an unknown</Badge>}
      <span className="block text-xs text-muted">
        Same {listed(alike)}, {formatDuration(Math.abs(row.at - log.at))} apart{!clear && ". Check it."}
      </span>
    </>
  );
}

/** The rows with no rival that a person has unticked, by run. It outlives a change of page, as their choice must. */
const unticked = new Map<string, Set<string>>();

interface SuggestionsProps {
  runId: string;
  lines: ShownLine[];
  summary: Summary;
  period: Span;
  /** Why pairs cannot be confirmed here, if they cannot. */
  whyNot?: string;
}

export function Suggestions({ runId, lines, summary, period, whyNot }: SuggestionsProps): ReactNode {
  const suggested = lines.filter(isSuggested);
  const [choices, setChoices] = useState<Record<string, boolean>>({});
  const except = unticked.get(runId) ?? new Set();
  const nameOf = ({ row, log, suggestion }: Suggested): string => `${row.id} ${log.actionKey} ${suggestion.further}`;
  const isTicked = (line: Suggested): boolean =>
    choices[nameOf(line)] ?? (line.suggestion.clear && !except.has(line.row.id));
  const ticked = suggested.filter(isTicked);
  const pairs = ticked.map(({ row, log, suggestion }) => ({
    rowId: row.id,
    actionKey: log.actionKey,
    further: suggestion.further,
  }));
  const clearHere = suggested.filter(({ suggestion }) => suggestion.clear).length;
  const count = summary.clear - except.size;

  function choose(line: Suggested, isSame: boolean): void {
    if (isSame) except.delete(line.row.id);
    else if (line.suggestion.clear) unticked.set(runId, except.add(line.row.id));
    setChoices({ ...choices, [nameOf(line)]: isSame });
  }

  return (
    <>
      <div className="card top-14 z-10 mb-3 flex flex-wrap items-center justify-between gap-3 px-3 py-2.5 text-sm md:sticky">
        <div
          role="status"
          aria-label="Running difference"
          className="grid gap-x-8 max-md:w-full max-md:gap-y-2 md:grid-cols-[repeat(3,auto)]"
        >
          {summary.totals
            .filter((totals) => totals.only_at_provider + totals.only_in_log > 0)
            .map((totals) => (
              <RunningDifference key={totals.currency} totals={totals} ticked={ticked} period={period} />
            ))}
        </div>
        {whyNot ? (
          <p className="text-muted">{whyNot}</p>
        ) : (
          <div className="flex flex-wrap items-start gap-2">
            {summary.clear > clearHere && count > 0 && (
              <ActionForm action={() => confirmClear({ id: runId, except: [...except], shown: summary.clear })}>
                <Submit variant="secondary">
                  Confirm all {plural(count, "pair")} with no rival
                  {except.size > 0 && `, leaving ${except.size} unticked`}
                </Submit>
              </ActionForm>
            )}
            <ActionForm action={() => confirmTicked({ id: runId, pairs })}>
              <Submit>Confirm {plural(pairs.length, "ticked pair")}</Submit>
            </ActionForm>
          </div>
        )}
      </div>
      <Table label="Suggested pairs">
        <thead>
          <tr>
            <th className="w-10">
              <span className="sr-only">Same refund</span>
            </th>
            <SideHeadings />
            <th colSpan={2} className="border-l">
              Why
            </th>
          </tr>
        </thead>
        <tbody>
          {suggested.map((line) => (
            <tr key={line.row.id}>
              <td>
                <input
                  type="checkbox"
                  className="block size-4"
                  aria-label={`Line ${line.row.line} is ${line.action?.actionId}`}
                  checked={isTicked(line)}
                  onChange={({ target }) => choose(line, target.checked)}
                />
              </td>
              <LineSides line={line} />
              <td className="min-w-44 border-l">
                <Reason line={line} />
              </td>
              <td className="numeric">{!whyNot && <PairByHand runId={runId} row={line.row} />}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </>
  );
}
